// How verdicts are worded, coloured and listed.

import { cardFace } from "./cards.js";
import { clock, el } from "./dom.js";
import { playerName } from "./report.js";

// Each has a sign as well as a colour.
const KINDS = {
  illegal: { word: "Foul", sign: "✕", tone: "foul" },
  stall: { word: "Stall", sign: "‖", tone: "stall" },
  slap: { word: "Slap", sign: "★", tone: "slap" },
  pile_won: { word: "Pile won", sign: "★", tone: "result" },
  round_over: { word: "Round over", sign: "■", tone: "result" },
  game_over: { word: "Game over", sign: "■", tone: "result" },
  late: { word: "Too late", sign: "↩\ufe0e", tone: "quiet" },
  take_back: { word: "Taken back", sign: "↩\ufe0e", tone: "quiet" },
  unsure: { word: "Unsure", sign: "?", tone: "quiet" },
  resync: { word: "Caught up", sign: "↻", tone: "quiet" },
  play: { word: "Play", sign: "✓", tone: "quiet" },
  discard: { word: "Discard", sign: "✓", tone: "quiet" },
  spit: { word: "Spit", sign: "✓", tone: "quiet" },
};

/** { word, sign, tone }. Put the tone in a data-tone attribute to get its colour as --tone. */
export function kindOf(verdict) {
  return KINDS[verdict.kind] ?? { word: verdict.kind, sign: "•", tone: "quiet" };
}

export const isRoutine = (verdict) => ["play", "discard", "spit"].includes(verdict.kind);

export const isTooClose = (verdict) => verdict.kind === "slap" && !verdict.player && !verdict.withdrawn;

export function isSilenced(game, verdict) {
  const { silenced } = game.info.settings;
  return silenced.includes(verdict.kind) || silenced.includes(verdict.rule);
}

/** A few words, to be read from across the room. */
export function headline(game, verdict) {
  const name = verdict.player && playerName(game, verdict.player);
  switch (verdict.kind) {
    case "illegal":
    case "late":
      return `${kindOf(verdict).word}, ${name}`;
    case "slap":
      if (verdict.settled) return `Settled: ${name}'s slap`;
      if (name) return `${name}'s slap`;
      // One hand may have slapped alone, under a finish that was only guessed.
      return verdict.margin_ms == null && game.info.settings.assumed.includes("finish")
        ? "Whose slap?"
        : "Too close to call";
    case "pile_won":
      return `${name}'s pile`;
    case "game_over":
      return name ? `${name} wins` : "A draw";
    default:
      return kindOf(verdict).word;
  }
}

export function sign(verdict) {
  return el("span", { class: "sign", "aria-hidden": "true" }, kindOf(verdict).sign);
}

/** One line of an <ol class="verdicts">. */
export function verdictRow(verdict, onclick) {
  const { word, tone } = kindOf(verdict);
  const words = el(
    "span",
    { class: "words" },
    !isRoutine(verdict) && el("b", {}, verdict.withdrawn ? "Withdrawn" : word),
    " ",
    el(verdict.withdrawn ? "s" : "span", {}, verdict.sentence),
  );
  return el(
    "li",
    { "data-id": verdict.id, "data-kind": verdict.kind, "data-tone": verdict.withdrawn ? "quiet" : tone },
    el(
      "button",
      { type: "button", class: isRoutine(verdict) || verdict.withdrawn ? "routine" : "", onclick },
      el("time", {}, clock(verdict.t)),
      verdict.card && isRoutine(verdict) ? cardFace(verdict.card) : sign(verdict),
      words,
    ),
  );
}
