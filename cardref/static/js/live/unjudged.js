// The stretches of the game in play that could not be judged.

import { api } from "../api.js";
import { byId, clock, el, openDialog } from "../dom.js";
import { gamePath } from "../report.js";

// The account goes through the whole game, so it is not asked for often.
const EVERY_MS = 15000;

function openList(stretches) {
  const line = ({ start, end, reason }) =>
    el("li", {}, el("b", {}, `${clock(start)} to ${clock(end)}`), `: ${reason}`);
  openDialog("Not judged", [
    el("p", {}, "Plays and fouls may have been missed at these times. Add a move puts one in."),
    el("ul", {}, stretches.map(line)),
  ]);
}

/** Returns a function to call with each change of the game. */
export function followUnjudged(table) {
  const button = byId("unjudged");
  let asked = "";

  async function ask() {
    const { game } = table;
    if (!game || !table.online || document.hidden) return;
    // The next round asks again.
    const stretches = await api("GET", `${gamePath(game)}/unjudged`).catch(() => null);
    if (!stretches || game.info.id !== table.game.info.id) return;
    // While the cards are dealt there is nothing to judge.
    const inPlay = stretches.filter(({ end }) => end > (game.verdicts[0]?.t ?? Infinity));
    button.hidden = !inPlay.length;
    button.textContent = `${inPlay.length} ${inPlay.length > 1 ? "stretches" : "stretch"} could not be judged`;
    button.onclick = () => openList(inPlay);
  }

  setInterval(ask, EVERY_MS);
  return () => {
    const { info, verdicts } = table.game;
    const doubts = verdicts.filter(({ kind }) => ["unsure", "resync"].includes(kind));
    const gist = `${info.id} ${doubts.length}`;
    if (!table.online || gist === asked) return;
    asked = gist;
    ask();
  };
}
