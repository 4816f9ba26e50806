// The score of the match that the game in play belongs to.

import { api } from "../api.js";
import { el, fill } from "../dom.js";
import { gamePath } from "../report.js";

let asked = "";

function words({ best_of: bestOf, scoring, names, score, winner }) {
  const name = (seat) => el("span", { "data-player": seat }, names[seat]);
  const terms = scoring === "cards" ? `cards, over ${bestOf} games` : `best of ${bestOf}`;
  const note = winner ? `★ ${names[winner]} wins the match` : terms;
  return [name("A"), el("b", {}, `${score.A}–${score.B}`), name("B"), el("small", {}, note)];
}

/** The server is asked only when something has happened that could change the score. */
export async function drawMatch(node, game) {
  const { info, standing } = game;
  const gist = JSON.stringify([info.id, info.settings, info.declared, standing.game_over && standing]);
  if (gist === asked) return;
  asked = gist;
  try {
    const match = info.settings.best_of > 1 && (await api("GET", `${gamePath(game)}/match`));
    if (gist !== asked) return;
    node.hidden = !match;
    fill(node, match && words(match));
  } catch {
    // The game's next change asks again.
    asked = "";
  }
}
