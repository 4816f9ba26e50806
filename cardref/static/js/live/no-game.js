// "No game": the cards on the table are shown, and only a race of hands is settled.

import { api } from "../api.js";
import { cardFace } from "../cards.js";
import { byId, el, fill, reporting } from "../dom.js";
import { finishAt } from "../finish.js";
import { SEATS } from "../players.js";

export const NO_GAME = "No game: just show the cards";

// Whoever reaches in is racing, so the game's names would be guesses.
const NAMELESS = {
  info: { settings: { names: Object.fromEntries(SEATS.map((seat) => [seat, `Hand ${seat}`])) } },
};

let drawn = "";
let drawnRace;

export const toggleNoGame = reporting(({ status }) =>
  api("PATCH", "/api/live", { no_game: !status.no_game }),
);

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function drawRace(race) {
  if (race?.id === drawnRace) return;
  drawnRace = race?.id;
  const node = byId("race");
  const close = () => {
    node.hidden = true;
    fill(node);
  };
  byId("first").textContent = race?.sentence ?? "";
  if (!race) return close();
  const back = el("button", { type: "button", class: "small", onclick: close }, "Back to the table");
  node.hidden = false;
  fill(
    node,
    el("div", { class: "dialog-head" }, el("h2", {}, "Photo finish"), back),
    finishAt("/api/live/race", NAMELESS, race),
  );
}

export function drawNoGame(table) {
  const { status, view } = table;
  document.body.classList.toggle("no-game", status.no_game);
  byId("seen").hidden = !status.no_game;
  drawRace(status.race);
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
