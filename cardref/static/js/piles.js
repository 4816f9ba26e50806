// The piles as people should see them: what the camera reads, put right by what the referee knows.

import { RANKS } from "./cards.js";

const STATES = { down: "face_down", empty: "empty" };

/** A pile that shows `top`: a card, "down" or "empty". */
export const showing = (pile, top) => ({
  ...pile,
  state: STATES[top] ?? "face_up",
  card: STATES[top] ? null : top,
});

/** A view's piles. On a stack that is built upwards, `needs` and a wild card's `standsFor` are ranks. */
export function pilesToShow(game, standing, piles) {
  const { builds, wild } = game.description;
  const isWild = (card) => card === "JK" || wild.includes(RANKS.indexOf(card[0]) + 1);
  return piles.map((seen) => {
    const { top, needs } = standing?.piles[seen.name] ?? {};
    // Once a round is over the cards are gathered up, and the referee no longer follows them.
    const isFollowed = top && (!standing.round_over || (seen.state === "face_up" && !STATES[top]));
    const pile = game.corrections > 0 && isFollowed ? showing(seen, top) : seen;
    if (!builds || !needs?.length || top !== (pile.card ?? pile.state)) return pile;
    return { ...pile, needs: RANKS[needs[0] - 1], standsFor: isWild(top) && RANKS[needs[0] - 2] };
  });
}

/** The names of the piles to mark for a foul: where its card landed, or lies, or all of the player's. */
export function fouledPiles(foul, piles) {
  const own = piles.filter(({ name }) => name[0] === foul.player);
  const candidates = [
    piles.filter(({ name }) => name === foul.pile),
    own.filter(({ card }) => card && card === foul.card),
  ];
  return (candidates.find((each) => each.length) ?? own).map(({ name }) => name);
}

/** What each player holds for the next round, if the one in play at the time `t` is over and was counted. */
export function roundResult(game, standing, t = Infinity) {
  const isResult = (verdict) => verdict.kind === "round_over" && !verdict.withdrawn && verdict.t <= t + 0.001;
  return standing?.round_over ? game.verdicts.findLast(isResult) : undefined;
}

/** [number, label] pairs. The first is the count that decides the game. */
export function counts(game, player, standing = game.standing, t = Infinity) {
  const totals = roundResult(game, standing, t)?.cards;
  if (totals) return [[totals[player], "cards"]];
  const held = standing?.counts[player] ?? {};
  return Object.entries(game.description.counts).map(([name, label]) => [held[name] ?? "–", label]);
}
