// What the dashboard and the overlay make of how the game stands.

import { isSilenced } from "../calls.js";
import { fouledPiles } from "../piles.js";

const CALLS = ["illegal", "late", "stall", "slap", "pile_won", "round_over", "game_over"];

export const isCall = (game, verdict) => CALLS.includes(verdict.kind) && !isSilenced(game, verdict);

/** The call to show large. A slap says more than the result that follows from it. */
export function latestCall(game) {
  const calls = game.verdicts.filter((verdict) => isCall(game, verdict));
  const standing = calls.filter((verdict) => !verdict.withdrawn);
  const [before, last] = [standing.at(-2), standing.at(-1)];
  const newest = calls.at(-1);
  // A call that took a withdrawn one's place may be timed a little earlier.
  if (newest?.withdrawn && !(last?.t > newest.t - 1)) return newest;
  const endsBySlap =
    ["pile_won", "round_over"].includes(last?.kind) && before?.kind === "slap" && last.t - before.t < 1;
  return endsBySlap ? before : last;
}

export const winnerOf = ({ result }) => result.winner;

export const isOver = ({ result }) => result.how !== "unfinished";

export const isStalled = (game) => game.standing.stalled && !game.info.settings.silenced.includes("stall");

/** The cards that should go back, each with the call that says so. */
export function disputes(game) {
  return game.standing.disputes
    .map((dispute) => ({
      ...dispute,
      verdict: game.verdicts.findLast(({ id }) => id === dispute.verdict_id),
    }))
    .filter(({ verdict }) => verdict && !isSilenced(game, verdict));
}

/** The piles to pick out, for `drawMarks` and `drawDiagram`. `foul` is the call on show, if it is one. */
export function highlights(game, piles = [], foul = undefined) {
  const plays = game.standing.legal_moves.filter((move) => move.target[0] === "C");
  const moves = plays.length ? plays : game.standing.legal_moves;
  const source = (move) => (/^[A-G]/.test(move.source) ? move.source : `${move.player} ${move.source}`);
  const back = disputes(game).map((dispute) => dispute.pile);
  return {
    back,
    fouled: [...back, ...(foul ? fouledPiles(foul, piles) : [])],
    hinted: game.info.settings.hints && !game.standing.stalled ? moves.map(source) : [],
  };
}
