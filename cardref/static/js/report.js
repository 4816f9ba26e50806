// A game as pages hold it: the API's report, kept up to date.

/** The game after a "game" or a "changes" message. Its verdicts are in time order. */
export function applyReport(game, report) {
  if (report.type === "game") return report;
  const verdicts = new Map(game.verdicts.map((verdict) => [verdict.id, verdict]));
  for (const id of report.removed) verdicts.delete(id);
  for (const verdict of report.verdicts) verdicts.set(verdict.id, verdict);
  return { ...report, type: "game", verdicts: [...verdicts.values()].sort((a, b) => a.t - b.t) };
}

export const gamePath = (game) => `/api/games/${game.info.id}`;

/** The seats in play, clockwise: A, B, and then D to G, since C is the centre. */
export const playersOf = (game) => Object.keys(game.info.settings.names);

export const playerName = (game, player) => game.info.settings.names[player];

/** "C1" is "centre pile 1", and "A3" is "Ann's pile 3". */
export function pileName(game, pile) {
  const [, owner, rest] = pile.match(/^(?:([A-G]) ?)?(.+)$/);
  if (owner === "C") return `centre pile ${rest}`;
  const name = { payoff: "pay-off pile", spit: "spit cards", hand: "hand" }[rest] ?? `pile ${rest}`;
  return owner ? `${playerName(game, owner)}'s ${name}` : name;
}

/** The id of the event whose photo finish shows this slap, if there is one. */
export function finishOf(game, verdict) {
  return verdict.kind === "slap" ? verdict.events.find((id) => game.finishes.includes(id)) : undefined;
}
