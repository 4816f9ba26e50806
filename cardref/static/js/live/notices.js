// What the players should know about the camera and the connection.

import { api } from "../api.js";
import { byId, el, fill, reporting } from "../dom.js";
import { newGame } from "./changing.js";
import { NO_GAME, toggleNoGame } from "./no-game.js";
import { openPhone } from "./sharing.js";

let drawn = "";

const button = (label, onclick, kind = "") =>
  el("button", { type: "button", class: `small ${kind}`, onclick }, label);
const notice = (text, ...buttons) => el("p", { class: "notice" }, el("span", {}, text), buttons);

const resume = reporting(({ id }) => api("POST", "/api/live/game", { resume: id }));
const decline = reporting(() => api("DELETE", "/api/live/resumable"));

export function drawStatus({ game, status, online }) {
  const state = !online ? "offline" : status.paused ? "paused" : status.state;
  const word = {
    offline: "Offline",
    paused: "Paused",
    starting: "Starting",
    live: status.is_file ? "Playing" : "Live",
    trouble: "No picture",
    ended: "Ended",
  }[state];
  const mode = status.size && `${status.size.join("×")}${status.rate ? `, ${status.rate} fps` : ""}`;
  const details = [
    status.is_sample ? `A sample game of ${game.description.title}` : status.source,
    mode,
    status.recording && "recording",
  ]
    .filter(Boolean)
    .join(" · ");
  const node = byId("status");
  if (node.dataset.state !== state) fill(node, el("b", {}, word), el("span", { "aria-live": "off" }));
  node.dataset.state = state;
  node.lastChild.textContent = details;
}

/** The buttons that give cardref a picture when it is waiting for a browser's camera. */
export function cameraButtons(sender) {
  return [
    button("Use this device's camera", sender.start, "primary"),
    button("Use a phone", () => openPhone()),
  ];
}

function notices(table, sender) {
  const { status, game, view, online } = table;
  if (!online) return [notice("cardref is not answering. This page reconnects by itself.")];
  const wantsBrowser = game.info.settings.camera === "browser" && !status.size && !sender.isSending;
  const hasNoCamera = status.state === "trouble" && !status.size && !status.is_file;
  const phone = hasNoCamera && button("Use a phone", () => openPhone(), "primary");
  const ending = status.is_sample
    ? `That was a sample game of ${game.description.title}. To referee your own table, run “cardref watch”.`
    : game.standing.game_over
      ? "The game is over."
      : "The video has ended.";
  const justShow = button(NO_GAME, () => toggleNoGame(table));
  const isOver = status.state === "ended" || game.standing.game_over || game.info.declared !== null;
  return [
    sender.problem && notice(sender.problem),
    wantsBrowser
      ? notice("Which camera is over the table?", cameraButtons(sender))
      : status.problems.map((text, index) => notice(text, index === 0 && phone)),
    status.state === "live" &&
      !status.paused &&
      view?.advice.slice(0, 2).map(({ topic, message }) => notice(message, topic === "no-table" && justShow)),
    status.resumable &&
      notice(
        `${status.resumable.title} was left unfinished.`,
        button("Resume it", () => resume(status.resumable), "primary"),
        button("No, that game is over", decline),
      ),
    isOver &&
      notice(
        ending,
        button(status.is_file ? "Play it again" : "New game", () => newGame(table), "primary"),
        el("a", { class: "button small", href: `/review?game=${game.info.id}` }, "Review it"),
      ),
  ];
}

export function drawNotices(table, sender) {
  const nodes = notices(table, sender).flat().filter(Boolean);
  const gist = table.game.info.id + nodes.map((node) => node.textContent).join();
  if (gist !== drawn) fill(byId("notices"), nodes);
  drawn = gist;
}
