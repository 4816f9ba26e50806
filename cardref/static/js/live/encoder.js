// Turns pictures into messages for cardref: video where the browser can encode it, and else JPEGs.

const FORMATS = [
  { tag: "h264", config: { codec: "avc1.42e02a", avc: { format: "annexb" } } },
  { tag: "vp80", config: { codec: "vp8" } },
];
const BEST_BITRATE = 10e6;
const [WORST_JPEG, BEST_JPEG] = [0.2, 0.85];
// cardref can start decoding only at a key frame.
const KEY_FRAME_SECONDS = 2;
// An encoder that has given nothing for this many pictures never will.
const MOST_UNANSWERED = 90;
const MOST_QUEUED = 3;

const sizeOf = (picture) => [
  picture.displayWidth ?? picture.videoWidth,
  picture.displayHeight ?? picture.videoHeight,
];

const hasStartCode = (bytes) => /^0,0,(1,|0,1$)/.test(bytes.subarray(0, 4).join());

/** The capture time in seconds, a label, and room for `length` bytes. */
function envelope(t, label, length) {
  const message = new Uint8Array(8 + label.length + length);
  new DataView(message.buffer).setFloat64(0, t, true);
  message.set(new TextEncoder().encode(label), 8);
  return [message, message.subarray(8 + label.length)];
}

/** `onMessage` gets each message's bytes, in order. `onError` is called only when JPEG fails too. */
export function createEncoder(onMessage, onError) {
  const canvas = document.createElement("canvas");
  const formats = window.VideoEncoder ? [...FORMATS] : [];
  let video = null;
  let configured = "";
  let keyedAt = -Infinity;
  let unanswered = 0;
  let jpegsQueued = 0;
  let lastJpeg = Promise.resolve();

  /** Drawing turns a phone's picture upright, and an encoder needs even sides. */
  function drawn(picture) {
    const [width, height] = sizeOf(picture).map((side) => side - (side % 2));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.getContext("2d", { alpha: false }).drawImage(picture, 0, 0);
    return canvas;
  }

  function restart() {
    if (video && video.state !== "closed") video.close();
    [video, configured] = [null, ""];
  }

  function tryNextFormat() {
    formats.shift();
    unanswered = 0;
    restart();
  }

  function takeChunk(chunk) {
    const label = formats[0].tag + (chunk.type === "key" ? "K" : "D");
    const [message, room] = envelope(chunk.timestamp / 1e6, label, chunk.byteLength);
    chunk.copyTo(room);
    // WebKitGTK accepts a request for Annex B, and then ignores it.
    if (label === "h264K" && !hasStartCode(room)) return tryNextFormat();
    unanswered = 0;
    onMessage(message);
  }

  function encodeVideo(picture, t, { quality, rate }) {
    const isPlain = picture instanceof VideoFrame && !picture.rotation && !picture.flip;
    const frame = new VideoFrame(isPlain ? picture : drawn(picture), { timestamp: Math.round(t * 1e6) });
    try {
      const [width, height] = sizeOf(frame);
      const config = { width, height, bitrate: Math.round(BEST_BITRATE * quality), framerate: rate };
      if (!video) {
        const own = new VideoEncoder({ output: takeChunk, error: () => video === own && tryNextFormat() });
        [video, keyedAt] = [own, -Infinity];
      }
      if (configured !== JSON.stringify(config)) {
        video.configure({ ...formats[0].config, ...config, latencyMode: "realtime" });
        configured = JSON.stringify(config);
      }
      const keyFrame = Math.abs(t - keyedAt) >= KEY_FRAME_SECONDS;
      if (keyFrame) keyedAt = t;
      video.encode(frame, { keyFrame });
    } finally {
      frame.close();
    }
  }

  function encodeJpeg(picture, t, { quality }) {
    const level = WORST_JPEG + (BEST_JPEG - WORST_JPEG) * quality;
    const made = new Promise((resolve) => drawn(picture).toBlob(resolve, "image/jpeg", level));
    jpegsQueued++;
    lastJpeg = lastJpeg
      .then(async () => {
        const jpeg = new Uint8Array(await (await made).arrayBuffer());
        const [message, room] = envelope(t, "", jpeg.length);
        room.set(jpeg);
        onMessage(message);
      })
      .catch(onError)
      .finally(() => jpegsQueued--);
  }

  /** Returns false if it is too busy. `picture` is a VideoFrame or a video element, and stays the caller's. */
  function encode(picture, t, pace) {
    if (formats.length && ++unanswered > MOST_UNANSWERED) tryNextFormat();
    if ((video?.encodeQueueSize ?? jpegsQueued) >= MOST_QUEUED) return false;
    if (!formats.length) encodeJpeg(picture, t, pace);
    else {
      try {
        encodeVideo(picture, t, pace);
      } catch {
        tryNextFormat();
      }
    }
    return true;
  }

  return { encode, restart };
}
