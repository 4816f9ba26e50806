// The players' counts, the diagram of the piles, and the list of verdicts.

import { isSilenced, verdictRow } from "../calls.js";
import { openPile, openVerdict } from "../corrections.js";
import { drawDiagram } from "../diagram.js";
import { byId, el, fill } from "../dom.js";
import { counts, pilesToShow, showing } from "../piles.js";
import { playerName } from "../report.js";

// The review page has the rest.
const LISTED = 80;

let drawnPiles = "";
let rows = new Map();

export function drawScores(game) {
  const { turn, round, rounds_won, stock, winner, prompts, piles } = game.standing;
  const { rounds } = game.description;
  for (const player of ["A", "B"]) {
    const figures = [...counts(game, player), ...(rounds ? [[rounds_won[player] ?? 0, "rounds"]] : [])];
    const note =
      (winner === player && "★ Winner") ||
      (turn === player ? `▶\ufe0e ${prompts[player] ?? "To play"}` : prompts[player]);
    fill(
      byId(`score-${player}`),
      el("b", { class: "seat" }, player),
      el("p", { class: "name" }, el("span", {}, playerName(game, player)), note && el("small", {}, note)),
      figures.map(([number, label]) =>
        el("p", { class: "figure" }, el("b", {}, String(number)), el("small", {}, label)),
      ),
    );
  }
  const inCentre = Object.entries(piles)
    .filter(([name]) => name[0] === "C")
    .map(([, pile]) => pile.count);
  const [label, number] = (rounds && ["Round", round]) ||
    (game.description.stock && ["Stock", stock]) || [
      "Centre",
      inCentre.includes(null) ? null : inCentre.reduce((sum, count) => sum + count, 0),
    ];
  fill(byId("round"), el("small", {}, label), el("b", {}, String(number ?? "–")));
}

/** Before the camera has found any piles, and for a resumed game, these are what the referee last knew. */
export function pilesNow({ game, view }) {
  const unknown = game.verdicts.length ? null : "empty";
  const known = ([name, { top }]) => showing({ name, covered: false }, top ?? unknown);
  const piles = view?.piles.length ? view.piles : Object.entries(game.standing.piles).map(known);
  return pilesToShow(game, game.standing, piles);
}

export function drawPiles(table, piles, options, now) {
  const { game } = table;
  const gist = JSON.stringify([
    piles.map(({ name, state, card, covered, needs }) => [name, state, card, covered, needs]),
    options,
    game.info.settings.names,
  ]);
  if (gist === drawnPiles) return;
  drawnPiles = gist;
  drawDiagram(byId("diagram"), game, piles, {
    ...options,
    onPile: (pile) => openPile(table.game, pile, now()),
  });
}

export function drawLog(table) {
  const { game } = table;
  const listed = game.verdicts
    .filter((verdict) => !isSilenced(game, verdict))
    .slice(-LISTED)
    .reverse();
  const row = (verdict) => rows.get(verdict) ?? verdictRow(verdict, () => openVerdict(table.game, verdict));
  rows = new Map(listed.map((verdict) => [verdict, row(verdict)]));
  const list = byId("verdicts");
  const focused = list.querySelector(":focus");
  fill(list, [...rows.values()]);
  focused?.focus({ preventScroll: true });
  byId("undo").disabled = game.corrections === 0;
}
