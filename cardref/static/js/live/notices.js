// What the players should know about the camera and the connection.

import { api } from "../api.js";
import { byId, el, fill, reporting } from "../dom.js";
import { newGame } from "./changing.js";
import { isOwner } from "./connection.js";
import { NO_GAME, toggleNoGame } from "./no-game.js";
import { openPhone } from "./sharing.js";
import { isOver } from "./standing.js";

let drawn = "";
// The games' house rules in words. Without them, Setup still shows what was assumed.
let known = null;
export const rulesLoaded = api("GET", "/api/choices").then(
  (choices) => (known = choices),
  () => {},
);

/** A terminal's backticks, as quotation marks. */
export const forPages = (text) => text.replace(/`([^`]*)`/g, "“$1”");

const button = (label, onclick, kind = "") =>
  el("button", { type: "button", class: `small ${kind}`, onclick }, label);
const notice = (text, ...buttons) => el("p", { class: "notice" }, el("span", {}, forPages(text)), buttons);

const resume = reporting(({ id }) => api("POST", "/api/live/game", { resume: id }));
const decline = reporting(() => api("DELETE", "/api/live/resumable"));
const recognise = reporting(() => api("POST", "/api/live/recognise"));
const confirm = reporting(() => api("PATCH", "/api/live/settings", { assumed: [] }));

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

function otherGame({ status, game }) {
  const titles = Object.values(status.other_games);
  if (!titles.length || status.recognises) return undefined;
  const shown = titles.length > 1 ? "a slapping game" : titles[0];
  return notice(
    `This looks like ${shown}, not ${game.description.title}, so nothing is judged.`,
    button(`Referee ${shown}`, recognise, "primary owners"),
  );
}

/** Asked once play has begun, since a deal in the making can look like another game. */
function guesses(table, openSetup) {
  const { game } = table;
  const { assumed, rules } = game.info.settings;
  if (!assumed.length || !game.verdicts.length || !known) return undefined;
  const { house_rules: houseRules } = known.games.find(({ name }) => name === game.info.settings.game);
  const guessed = houseRules
    .filter(({ name }) => assumed.includes(name))
    .map(({ name, values }) => values[rules[name]].toLowerCase());
  const details = guessed.length ? ` (${guessed.join("; ")})` : "";
  return notice(
    `Is this ${game.description.title}${details}? Some fouls wait for your answer.`,
    button("Yes", confirm, "primary owners"),
    button("No, change it", openSetup, "owners"),
  );
}

function lostCounts({ game }, recount) {
  const { counts, why_uncounted: why } = game.standing;
  // Counting cannot bring the others back, such as a hidden hand's.
  const areLost = Object.values(counts).some((each) => each[game.description.recounted] === null);
  if (!areLost || !why || !game.verdicts.length || isOver(game)) return undefined;
  return notice(why, button("Give the counts", recount, "primary"));
}

const hasEnded = (standing) => standing.round_over || standing.game_over || standing.awaiting_slap;

function notices(table, sender, { openSetup, recount }) {
  const { status, game, view, online } = table;
  const guests = !isOwner(table) && el("span", {}, "After 12 hours a phone needs a new code.");
  if (!online) return [notice("cardref is not answering. This page reconnects by itself.", guests)];
  const wantsBrowser =
    isOwner(table) && game.info.settings.camera === "browser" && !status.size && !sender.isSending;
  const hasNoCamera = status.state === "trouble" && !status.size && !status.is_file;
  const phone = hasNoCamera && button("Use a phone", () => openPhone(), "primary owners");
  const ending = status.is_sample
    ? `That was a sample game of ${game.description.title}. To referee your own table, run “cardref watch”.`
    : game.standing.game_over
      ? "The game is over."
      : "The video has ended.";
  const justShow = button(NO_GAME, () => toggleNoGame(table));
  // After a round, nobody needs telling that the next has yet to be dealt.
  const isNeedless = (topic) => topic === "other-game" || (topic === "no-table" && hasEnded(game.standing));
  const advice = view?.advice.filter(({ topic }) => !isNeedless(topic) && !otherGame(table)) ?? [];
  return [
    sender.problem && notice(sender.problem),
    wantsBrowser
      ? notice("Which camera is over the table?", cameraButtons(sender))
      : status.problems.map((text, index) => notice(text, index === 0 && phone)),
    status.state === "live" &&
      !status.paused &&
      advice.slice(0, 2).map(({ topic, message }) => notice(message, topic === "no-table" && justShow)),
    !status.no_game && [otherGame(table), guesses(table, openSetup) ?? lostCounts(table, recount)],
    isOwner(table) &&
      status.resumable &&
      notice(
        `${status.resumable.title} was left unfinished.`,
        button("Resume it", () => resume(status.resumable), "primary"),
        button("No, that game is over", decline),
      ),
    (status.state === "ended" || isOver(game)) &&
      notice(
        ending,
        button(status.is_file ? "Play it again" : "New game", () => newGame(table), "primary"),
        el("a", { class: "button small owners", href: `/review?game=${game.info.id}` }, "Review it"),
      ),
  ];
}

export function drawNotices(table, sender, actions) {
  const nodes = notices(table, sender, actions).flat().filter(Boolean);
  const gist = table.game.info.id + nodes.map((node) => node.textContent).join();
  if (gist !== drawn) fill(byId("notices"), nodes);
  drawn = gist;
}
