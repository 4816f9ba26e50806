// The players' counts, the diagram of the piles, and the list of verdicts.

import { isSilenced, verdictRow } from "../calls.js";
import { openPile, openVerdict } from "../corrections.js";
import { diagramRows, drawDiagram } from "../diagram.js";
import { byId, el, fill } from "../dom.js";
import { counts, pilesToShow, showing } from "../piles.js";
import { seatBadge } from "../players.js";
import { playerName, playersOf } from "../report.js";
import { winnerOf } from "./standing.js";

// The review page has the rest.
const LISTED = 80;

let drawnPiles = "";
let rows = new Map();

function scoreLine(game, player) {
  const { turn, rounds_won, prompts } = game.standing;
  const won = rounds_won[player] ?? 0;
  const rounds = game.description.rounds ? [[won, won === 1 ? "round" : "rounds"]] : [];
  const note =
    (winnerOf(game) === player && "★ Winner") ||
    (turn === player ? `▶\ufe0e ${prompts[player] ?? "To play"}` : prompts[player]);
  return el(
    "div",
    { id: `score-${player}`, class: "score", "data-player": player },
    seatBadge(player),
    el("p", { class: "name" }, el("span", {}, playerName(game, player)), note && el("small", {}, note)),
    [...counts(game, player), ...rounds].map(([number, label]) =>
      el("p", { class: "figure" }, el("b", {}, String(number)), el("small", {}, label)),
    ),
  );
}

export function drawScores(game) {
  const { round, stock, piles } = game.standing;
  const { rounds } = game.description;
  const players = playersOf(game);
  byId("board").classList.toggle("party", players.length > 2);
  fill(
    byId("scores"),
    players.map((player) => scoreLine(game, player)),
  );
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
    diagramRows(game, piles).map(([, row]) =>
      row.map(({ name, state, card, covered, needs }) => [name, state, card, covered, needs]),
    ),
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
  byId("undo").title = game.undo ?? "";
  byId("redo").hidden = !game.redo;
  byId("redo").title = game.redo ?? "";
}
