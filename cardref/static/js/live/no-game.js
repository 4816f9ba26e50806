// "No game": the cards on the table are shown, and nothing is refereed.

import { api } from "../api.js";
import { cardFace } from "../cards.js";
import { byId, el, fill, reporting } from "../dom.js";

export const NO_GAME = "No game: just show the cards";

let drawn = "";

export const toggleNoGame = reporting(({ status }) =>
  api("PATCH", "/api/live", { no_game: !status.no_game }),
);

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function drawNoGame(table) {
  const { status, view } = table;
  document.body.classList.toggle("no-game", status.no_game);
  byId("seen").hidden = !status.no_game;
  if (!status.no_game) return;
  byId("referee-again").onclick = () => toggleNoGame(table);
  const piles = view?.piles ?? [];
  const tally = `${counted(piles.length, "pile")} and ${counted(view?.hands.length ?? 0, "hand")} in view`;
  const gist = JSON.stringify([tally, piles.map(({ state, card, covered }) => [state, card, covered])]);
  if (gist === drawn) return;
  drawn = gist;
  byId("seen-tally").textContent = tally;
  fill(
    byId("seen-cards"),
    piles.map(({ card, state, covered }) =>
      el("li", { class: covered ? "covered" : "" }, cardFace(card, state)),
    ),
  );
}
