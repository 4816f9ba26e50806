// Nothing ends or rewrites the game in play without asking.

import { api } from "../api.js";
import { ask } from "../asking.js";
import { reporting } from "../dom.js";
import { playersOf } from "../report.js";
import { isOver } from "./standing.js";

const KEPT = "It stays among the saved games.";

const hasBegun = (game) => game.verdicts.length > 0 || game.info.declared !== null;
const isInPlay = ({ game, status }) => hasBegun(game) && !isOver(game) && status.state !== "ended";

export const newGame = reporting(async (table) => {
  const answers = { yes: "End it and start a new game" };
  if (isInPlay(table) && !(await ask("End this game?", `It is not over yet. ${KEPT}`, answers))) return;
  await api("POST", "/api/live/game", {});
});

/** Resolves to "new" or "same": the game that `chosen` settings are meant for. Undefined if neither. */
export function whichGame(table, chosen) {
  const { game } = table;
  const { names, rules, best_of: bestOf, game: name } = game.info.settings;
  if (!hasBegun(game)) return "same";
  const players = playersOf(game);
  if (chosen.game !== name || Object.keys(chosen.names).length !== players.length) {
    const answers = { new: chosen.game === name ? "End it and deal again" : "End it and change game" };
    return isInPlay(table) ? ask("End this game?", `It is not over yet. ${KEPT}`, answers) : "new";
  }
  const typed = (seat) => chosen.names[seat].trim() || seat;
  const played = `${new Intl.ListFormat("en-GB").format(Object.values(names))} played this game.`;
  if (typed("A") === names.B && typed("B") === names.A && names.A !== names.B) {
    return ask("Have the players changed sides?", `${played} Its plays and fouls belong to their seats.`, {
      new: "Yes: start a new game",
      same: "No: the names were the wrong way round",
    });
  }
  // Naming a seat that had no name takes nobody's record.
  if (players.some((seat) => names[seat] !== seat && typed(seat) !== names[seat])) {
    return ask("Are these new players?", `${played} If you start a new one, it stays under their names.`, {
      new: "Yes: start a new game",
      same: "No: correct the names in this game",
    });
  }
  const differs = Object.keys(rules).some((rule) => rules[rule] !== chosen.rules[rule]);
  if (!isInPlay(table) && (differs || bestOf !== chosen.best_of)) {
    return ask("Which game are these rules for?", "This game is over.", {
      new: "A new game",
      same: "Judge this one again",
    });
  }
  return "same";
}
