// The piles as a diagram, seen from player A's seat.

import { cardFace } from "./cards.js";
import { el, fill } from "./dom.js";
import { pileName } from "./report.js";

function place(game, pile, { onPile, fouled, hinted }) {
  const note = (fouled.includes(pile.name) && "✕ back") || (hinted.includes(pile.name) && "▲ move");
  const states = [pile.covered && "covered", fouled.includes(pile.name) ? "fouled" : note && "hinted"];
  const face = cardFace(pile.card, pile.state);
  const label = `${pileName(game, pile.name)}: ${face.getAttribute("aria-label")}`;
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
    el("small", {}, note || (pile.covered ? "covered" : pile.name.replace(/. payoff/, "pay-off"))),
  );
}

/** Draw `piles` (a view's) in a <div class="diagram">. `fouled` and `hinted` are pile names. */
export function drawDiagram(node, game, piles, { onPile, fouled = [], hinted = [] } = {}) {
  const focused = node.querySelector(":focus")?.dataset.pile;
  const rows = ["B", "C", "A"].map((owner) => {
    const row = piles.filter((pile) => pile.name[0] === owner).sort((a, b) => (a.name < b.name ? -1 : 1));
    if (owner === "B") row.reverse();
    const places = row.map((pile) => place(game, pile, { onPile, fouled, hinted }));
    return el("div", { class: "piles", "data-player": owner !== "C" && owner }, places);
  });
  fill(node, rows);
  if (focused) node.querySelector(`[data-pile="${focused}"]`)?.focus();
}
