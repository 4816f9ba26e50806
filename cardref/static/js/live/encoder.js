// A worker that turns pictures into messages for cardref. On a page's own thread, browsers encode only when idle.

const QUALITY = 0.85;
const canvas = new OffscreenCanvas(1, 1);
const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
let previous = Promise.resolve();

async function encode({ picture, t }) {
  const [width, height] = [picture.displayWidth ?? picture.width, picture.displayHeight ?? picture.height];
  try {
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.drawImage(picture, 0, 0);
  } finally {
    picture.close();
  }
  const stamp = new DataView(new ArrayBuffer(8));
  stamp.setFloat64(0, t, true);
  return new Blob([
    stamp,
    await canvas.convertToBlob({ type: "image/jpeg", quality: QUALITY }),
  ]).arrayBuffer();
}

// One after another, so that frames keep their order.
self.onmessage = ({ data }) => {
  previous = previous
    .then(() => encode(data))
    .then(
      (message) => postMessage(message, [message]),
      () => postMessage(null),
    );
};
