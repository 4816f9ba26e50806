// Sends this device's camera to cardref: each frame as its capture time and a JPEG.

import { socketUrl } from "../api.js";
import { el } from "../dom.js";

const WANTED = {
  facingMode: { ideal: "environment" },
  width: { ideal: 1920 },
  height: { ideal: 1080 },
  frameRate: { ideal: 60 },
};
// With this many frames on their way, newer ones are dropped, so that a slow network adds no lag.
const MOST_IN_FLIGHT = 3;
const RETRY_MS = 1000;
const REPLACED = 4000;
const WAS_SENDING = "cardref-was-sending";

const PROBLEMS = {
  NotAllowedError: "The camera was denied. Allow it with the icon beside the address bar, then try again.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "The camera is busy. Close any program using it, then try again.",
};

/** Calls `onFrame(picture, seconds)` for each frame that is `wanted`. The callee closes the picture. */
async function readFrames(track, video, wanted, onFrame) {
  if (window.MediaStreamTrackProcessor) {
    // Unlike a video element, this keeps going while the tab is out of sight.
    const reader = new window.MediaStreamTrackProcessor({ track }).readable.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      if (wanted()) onFrame(next.value, next.value.timestamp / 1e6);
      else next.value.close();
    }
    return;
  }
  while (track.readyState === "live") {
    const [now, about] = await new Promise((resolve) =>
      video.requestVideoFrameCallback((...args) => resolve(args)),
    );
    if (wanted()) onFrame(await createImageBitmap(video), (about.captureTime ?? now) / 1000);
  }
}

/** `onChange` is called when `isSending` or `problem` changes. `video` shows the camera. */
export function createSender(onChange, video = el("video", { playsinline: true })) {
  const sender = { isSending: false, problem: "", start, stop, follow };
  let track = null;
  let socket = null;
  let encoder = null;
  let encoding = 0;
  let unanswered = 0;
  let wasWanted = false;

  function report(isSending, problem = "") {
    Object.assign(sender, { isSending, problem });
    onChange();
  }

  function connect() {
    const own = new WebSocket(socketUrl("/api/live/camera"));
    socket = own;
    unanswered = 0;
    own.onopen = () => report(true);
    own.onmessage = () => unanswered--;
    own.onclose = ({ code, reason }) => {
      if (socket !== own) return;
      if (code === REPLACED) return stop(reason);
      report(true, "cardref is not answering. Trying again.");
      setTimeout(() => socket === own && connect(), RETRY_MS);
    };
  }

  function send({ data }) {
    encoding--;
    if (!data || socket?.readyState !== WebSocket.OPEN) return;
    unanswered++;
    socket.send(data);
  }

  async function open() {
    const stream = await navigator.mediaDevices.getUserMedia({ video: WANTED });
    if (!sender.isSending || track?.readyState === "live") return stream.getTracks()[0].stop();
    [track] = stream.getVideoTracks();
    track.onended = reopen;
    Object.assign(video, { srcObject: stream, muted: true });
    video.play().catch(() => null);
    const wanted = () =>
      socket?.readyState === WebSocket.OPEN && encoding < 2 && encoding + unanswered < MOST_IN_FLIGHT;
    readFrames(track, video, wanted, (picture, t) => {
      encoding++;
      encoder.postMessage({ picture, t }, [picture]);
    });
  }

  /** The camera was unplugged, or the phone took it away for a call. */
  async function reopen() {
    if (!sender.isSending) return;
    try {
      await open();
      report(sender.isSending);
    } catch {
      report(true, "The camera has stopped. Waiting for it to come back.");
      setTimeout(reopen, RETRY_MS);
    }
  }

  async function start() {
    if (sender.isSending) return;
    if (!navigator.mediaDevices)
      return report(false, "A browser shares its camera only over HTTPS. Use the phone's QR code.");
    encoder ??= Object.assign(new Worker(new URL("./encoder.js", import.meta.url)), { onmessage: send });
    report(true);
    try {
      await open();
    } catch (error) {
      return stop(PROBLEMS[error.name] ?? `The camera cannot start: ${error.message}`);
    }
    if (!sender.isSending) return;
    sessionStorage.setItem(WAS_SENDING, "yes");
    connect();
  }

  function stop(problem = "") {
    const own = socket;
    socket = null;
    own?.close();
    track?.stop();
    sessionStorage.removeItem(WAS_SENDING);
    report(false, problem);
  }

  /** Let go of the camera when cardref takes another, and carry on after this tab is reloaded. */
  function follow(isWanted) {
    if (isWanted && !wasWanted && sessionStorage.getItem(WAS_SENDING)) start();
    if (!isWanted && wasWanted) stop();
    wasWanted = isWanted;
  }

  return sender;
}
