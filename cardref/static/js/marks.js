// Marks on the piles, drawn over the picture. Cards in someone's hand are labelled only when asked for.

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

function tagHeight([corner, next, , last]) {
  return 0.36 * Math.min(...[next, last].map(([x, y]) => Math.hypot(x - corner[0], y - corner[1])));
}

function mark(pile, points, { named, fouled, hinted }) {
  const height = tagHeight(points);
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

function heldMark({ card, player }, points) {
  const [x, y] = centreOf(points);
  return svg(
    "g",
    { class: "held", "data-player": player },
    svg("polygon", { points: points.join(" ") }),
    card && tag(cardText(card), isRed(card) ? "red" : "black", [x, y], tagHeight(points) * 0.7),
  );
}

/**
 * Draw a view in an <svg class="marks">. It is fitted as `object-fit: contain` fits the picture beneath.
 * `fouled` and `hinted` are pile names; `named` adds each pile's name; `flip` mirrors left and right;
 * `held` marks the cards in the players' hands too.
 */
export function drawMarks(node, view, { fouled = [], hinted = [], named, flip, held } = {}) {
  if (!view) return fill(node);
  node.setAttribute("viewBox", `0 0 ${view.size.join(" ")}`);
  const pointsOf = ({ outline }) => outline.map(([x, y]) => [flip ? view.size[0] - x : x, y]);
  const marks = view.piles.map((pile) =>
    mark(pile, pointsOf(pile), {
      named,
      fouled: fouled.includes(pile.name),
      hinted: hinted.includes(pile.name),
    }),
  );
  fill(node, marks, held && view.held?.map((each) => heldMark(each, pointsOf(each))));
}
