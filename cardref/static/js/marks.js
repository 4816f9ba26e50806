// Marks on the piles, drawn over the picture. Only piles are labelled, never a card in someone's hand.

import { cardText, isRed, rankText } from "./cards.js";
import { fill, svg } from "./dom.js";

export function centreOf(points) {
  return [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
}

function tag(text, kind, [x, y], height) {
  const width = height * (0.5 + 0.48 * [...text.replace("\ufe0e", "")].length);
  return svg(
    "g",
    { class: `tag ${kind}`, transform: `translate(${x} ${y})` },
    svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: height / 4 }),
    svg("text", { "font-size": height * 0.72 }, text),
  );
}

const shortName = (name) =>
  name[0] === "C" ? `centre ${name[1]}` : name.slice(1).trim().replace("payoff", "pay-off");

function mark(pile, points, { named, fouled, hinted }) {
  const sides = [1, 3].map((n) => Math.hypot(points[n][0] - points[0][0], points[n][1] - points[0][1]));
  const height = Math.min(...sides) * 0.36;
  const [x] = centreOf(points);
  const ys = points.map((point) => point[1]);
  const isRead = pile.state === "face_up" && pile.card && !pile.covered;
  const states = [pile.state, pile.covered && "covered", fouled && "fouled", hinted && "hinted"];
  return svg(
    "g",
    { class: ["mark", ...states.filter(Boolean)].join(" "), "data-pile": pile.name },
    svg("polygon", { points: points.join(" ") }),
    pile.state === "face_up" &&
      !pile.card &&
      !pile.covered &&
      tag("?", "black", [x, Math.max(...ys)], height),
    isRead &&
      tag(
        cardText(pile.card) + (pile.standsFor ? `=${rankText(pile.standsFor)}` : ""),
        isRed(pile.card) ? "red" : "black",
        [x, Math.max(...ys)],
        height,
      ),
    named && tag(shortName(pile.name), "name", [x, Math.min(...ys)], height * 0.85),
    !named && fouled && tag("✕", "foul", [x, Math.min(...ys)], height),
  );
}

/**
 * Draw a view in an <svg class="marks">. It is fitted as `object-fit: contain` fits the picture beneath.
 * `fouled` and `hinted` are pile names; `named` adds each pile's name; `flip` mirrors left and right.
 */
export function drawMarks(node, view, { fouled = [], hinted = [], named = false, flip = false } = {}) {
  if (!view) return fill(node);
  node.setAttribute("viewBox", `0 0 ${view.size.join(" ")}`);
  const marks = view.piles.map((pile) => {
    const points = pile.outline.map(([x, y]) => [flip ? view.size[0] - x : x, y]);
    return mark(pile, points, {
      named,
      fouled: fouled.includes(pile.name),
      hinted: hinted.includes(pile.name),
    });
  });
  fill(node, marks);
}
