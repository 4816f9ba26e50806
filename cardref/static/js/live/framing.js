// Setup's live picture, on which a pile can be dragged and the table cropped.

import { api } from "../api.js";
import { el, fill, reporting, svg } from "../dom.js";
import { centreOf } from "../marks.js";
import { createStage } from "./stage.js";

const HINTS = {
  piles: "Drag a pile if it is marked in the wrong place.",
  crop: "Drag across the picture. Leave room for the players' hands.",
};

/**
 * `onCrop` is given the new crop, or null for the whole picture.
 * The result's `onTap` is given each tap, in fractions of the picture, and says whether it has used it.
 */
export function createFraming(table, onCrop) {
  const screen = el("div", { class: "stage framing" });
  const stage = createStage(screen);
  const shade = svg("path", { class: "shade" });
  const cropLayer = svg("svg", { class: "marks", "aria-hidden": "true" }, shade);
  const hint = el("span", { class: "muted" });
  const cropButton = el(
    "button",
    { type: "button", class: "small", onclick: () => setCropping(!isCropping) },
    "Crop to the table",
  );
  const wholeButton = el(
    "button",
    { type: "button", class: "small", onclick: () => onCrop(null) },
    "Whole picture",
  );
  let isCropping = false;
  let isDragging = false;
  screen.append(cropLayer);

  function setCropping(cropping) {
    isCropping = cropping;
    cropButton.ariaPressed = String(cropping);
    screen.classList.toggle("cropping", cropping);
    fill(hint, HINTS[cropping ? "crop" : "piles"]);
  }

  function pointOf(event) {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      stage.marks.getScreenCTM().inverse(),
    );
    return [point.x, point.y].map((value, axis) => Math.min(Math.max(value, 0), table.view.size[axis]));
  }

  function shadeOutside(crop) {
    const [width, height] = table.view.size;
    const [x0, y0, x1, y1] = (crop ?? []).map((fraction, n) => fraction * table.view.size[n % 2]);
    cropLayer.setAttribute("viewBox", `0 0 ${width} ${height}`);
    shade.setAttribute("d", crop ? `M0 0H${width}V${height}H0zM${x0} ${y0}H${x1}V${y1}H${x0}z` : "");
  }

  function cropDrag(from) {
    const cropTo = (to) =>
      [Math.min, Math.max].flatMap((end) =>
        [0, 1].map((axis) => end(from[axis], to[axis]) / table.view.size[axis]),
      );
    return {
      move: (to) => shadeOutside(cropTo(to)),
      drop(to) {
        setCropping(false);
        onCrop(cropTo(to));
      },
    };
  }

  function pileDrag(mark, from) {
    const pile = table.view.piles.find(({ name }) => name === mark.dataset.pile);
    const centre = centreOf(pile.outline);
    return {
      move: (to) => mark.setAttribute("transform", `translate(${to[0] - from[0]} ${to[1] - from[1]})`),
      drop: reporting(async (to) => {
        const [x, y] = centre.map((value, axis) => Math.max(value + to[axis] - from[axis], 0));
        if (Math.hypot(to[0] - from[0], to[1] - from[1]) > 3)
          await api("POST", "/api/live/piles", { pile: pile.name, x, y });
        mark.removeAttribute("transform");
      }),
    };
  }

  screen.onpointerdown = (event) => {
    const mark = event.target.closest(".mark");
    if (!table.view) return;
    if (!isCropping && framing.onTap(pointOf(event).map((at, axis) => at / table.view.size[axis]))) return;
    if (!(isCropping || mark)) return;
    const drag = isCropping ? cropDrag(pointOf(event)) : pileDrag(mark, pointOf(event));
    isDragging = true;
    screen.setPointerCapture(event.pointerId);
    screen.onpointermove = (moved) => drag.move(pointOf(moved));
    screen.onpointerup = (lifted) => drag.drop(pointOf(lifted));
    screen.onlostpointercapture = () => {
      isDragging = false;
      screen.onpointermove = screen.onpointerup = null;
    };
  };

  function draw() {
    const { crop } = table.game.info.settings;
    wholeButton.hidden = !crop;
    cropButton.disabled = !table.view;
    if (isDragging) return;
    stage.showMarks(table.view, { named: true });
    if (table.view) shadeOutside(crop);
  }

  setCropping(false);
  const tools = el("div", { class: "row" }, cropButton, wholeButton, hint);
  const framing = {
    nodes: [screen, tools],
    screen,
    draw,
    showPicture: stage.showPicture,
    onTap: () => false,
  };
  return framing;
}
