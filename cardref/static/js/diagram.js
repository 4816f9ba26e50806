// The piles as a diagram, seen from player A's seat.

import { cardFace, rankName, rankText } from "./cards.js";
import { el, fill } from "./dom.js";
import { centreOf } from "./marks.js";
import { pileName, playersOf } from "./report.js";

/** What fits under a card. Each row is its player's, so a number is enough. */
function caption({ name, needs, covered }) {
  if (needs) return `needs ${rankText(needs)}`;
  if (covered) return "covered";
  return name[0] === "C"
    ? "centre"
    : name.slice(1).replace(/^\d/, "pile $&").replace(" payoff", "pay-off").trim();
}

function place(game, pile, { onPile, fouled, hinted, back }) {
  const foul = back.includes(pile.name) ? "✕ back" : "✕ foul";
  const note = (fouled.includes(pile.name) && foul) || (hinted.includes(pile.name) && "▲ move");
  const states = [pile.covered && "covered", fouled.includes(pile.name) ? "fouled" : note && "hinted"];
  const face = cardFace(pile.card, pile.state);
  const label = [
    `${pileName(game, pile.name)}: ${face.getAttribute("aria-label")}`,
    pile.standsFor && ` as ${rankName(pile.standsFor)}`,
    pile.needs && `, needs ${rankName(pile.needs)}`,
  ]
    .filter(Boolean)
    .join("");
  return el(
    "button",
    {
      type: "button",
      class: ["place", ...states.filter(Boolean)].join(" "),
      "data-pile": pile.name,
      "aria-label": pile.covered ? `${label}, under a hand` : label,
      onclick: () => onPile?.(pile),
    },
    face,
    pile.standsFor && el("b", { class: "stands-for" }, `=${rankText(pile.standsFor)}`),
    el("small", {}, note || caption(pile)),
  );
}

const PICTURED = { "#": "face_down", _: "empty" };

/** A game's deal, from the `presentation` that GET /api/choices gives it. */
export function layoutPicture({ picture, summary }) {
  const spot = (mark, n) =>
    mark === "." ? el("span", { class: "gap" }) : cardFace(mark + "SHCD"[n % 4], PICTURED[mark]);
  const rows = picture.map((row) => el("div", {}, row.split(" ").map(spot)));
  return el(
    "figure",
    { class: "layout" },
    el("div", { "aria-hidden": "true" }, rows),
    el("figcaption", {}, summary),
  );
}

/** A player's piles from their left. The numbered ones go by number, and a pay-off pile by where it lies. */
function rowOf(owner, piles) {
  const row = piles.filter(({ name }) => name[0] === owner).sort((a, b) => (a.name < b.name ? -1 : 1));
  const numbered = row.filter(({ name, outline }) => /\d/.test(name) && outline);
  if (numbered.length < 2) return row;
  const [left, right] = [numbered[0], numbered.at(-1)].map(({ outline }) => centreOf(outline));
  const distance = ({ outline }, end) => Math.hypot(...centreOf(outline).map((at, axis) => at - end[axis]));
  const liesRight = (pile) =>
    !numbered.includes(pile) && Boolean(pile.outline) && distance(pile, right) < distance(pile, left);
  return [...row.filter((pile) => !liesRight(pile)), ...row.filter(liesRight)];
}

/** [owner, piles] for each row of the diagram, from the top. With three or more players, none is left empty. */
export function diagramRows(game, piles) {
  const [first, ...others] = playersOf(game);
  const rows = [
    ...others.map((owner) => [owner, rowOf(owner, piles).reverse()]),
    ...["C", first].map((owner) => [owner, rowOf(owner, piles)]),
  ];
  return others.length > 1 ? rows.filter(([, row]) => row.length) : rows;
}

/** Draw `piles` (a view's) in a <div class="diagram">. `fouled`, `hinted` and `back` are pile names. */
export function drawDiagram(node, game, piles, { onPile, fouled = [], hinted = [], back = [] } = {}) {
  const focused = node.querySelector(":focus")?.dataset.pile;
  const rows = diagramRows(game, piles).map(([owner, row]) => {
    const places = row.map((pile) => place(game, pile, { onPile, fouled, hinted, back }));
    return el("div", { class: "piles", "data-player": owner !== "C" && owner }, places);
  });
  fill(node, rows);
  if (focused) node.querySelector(`[data-pile="${focused}"]`)?.focus();
}
