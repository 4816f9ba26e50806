// The camera's picture with its marks.

import { el, svg } from "../dom.js";
import { drawMarks } from "../marks.js";

const WHOLE_PICTURE = [0, 0, 1, 1];

/** Draw the part of a picture that `crop` (left, top, right, bottom, as fractions) keeps. */
export function paint(canvas, bitmap, [x0, y0, x1, y1] = WHOLE_PICTURE) {
  const [width, height] = [(x1 - x0) * bitmap.width, (y1 - y0) * bitmap.height].map(Math.round);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d").drawImage(bitmap, -Math.round(x0 * bitmap.width), -Math.round(y0 * bitmap.height));
}

/** Puts a picture and marks at the back of `node`, a <div class="stage">. */
export function createStage(node) {
  const canvas = el("canvas", { role: "img", "aria-label": "The live picture" });
  const marks = svg("svg", { class: "marks", "aria-hidden": "true" });
  node.prepend(canvas, marks);
  let drawn = "";
  return {
    marks,
    showPicture: (bitmap, crop) => paint(canvas, bitmap, crop ?? WHOLE_PICTURE),
    showMarks(view, options, crop) {
      const gist = JSON.stringify([view?.size, view?.piles, options, crop]);
      if (gist === drawn) return;
      drawn = gist;
      drawMarks(marks, view, options);
      if (!view || !crop) return;
      const [x0, y0, x1, y1] = crop.map((fraction, n) => fraction * view.size[n % 2]);
      marks.setAttribute("viewBox", `${x0} ${y0} ${x1 - x0} ${y1 - y0}`);
    },
  };
}
