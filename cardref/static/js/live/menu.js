// All that is not needed in the middle of play.

import { openDeclare } from "../club/results.js";
import { el, openDialog } from "../dom.js";
import { newGame } from "./changing.js";
import { isOwner } from "./connection.js";
import { NO_GAME, toggleNoGame } from "./no-game.js";
import { openPhone } from "./sharing.js";

export function openMenu(table, actions) {
  const item = (label, act) => {
    const onclick = () => {
      dialog.close();
      act();
    };
    return el("button", { type: "button", onclick }, label);
  };
  const link = (label, href) => el("a", { class: "button", href, target: "_blank" }, label);
  const countdown = actions.find(({ key }) => key === "r");
  const items = [
    item(table.status.is_file ? "Play it again" : "New game", () => newGame(table)),
    item("Declare a winner or a forfeit", () => openDeclare(table.game.info)),
    item(table.status.no_game ? "Referee the game" : NO_GAME, () => toggleNoGame(table)),
    countdown && item(countdown.does, countdown.act),
    isOwner(table) && [
      item("Join with a phone", () => openPhone()),
      link("Stream or video call", "/stream"),
      link("Review this game", `/review?game=${table.game.info.id}`),
      link("Saved games", "/library"),
      link("Standings", "/standings"),
    ],
  ];
  const keys = actions.map(({ key, does }) => el("li", {}, el("kbd", {}, key.toUpperCase()), does));
  const dialog = openDialog("More", [el("div", { class: "menu" }, items), el("ul", { class: "keys" }, keys)]);
}
