// The review page's own dialogs: exports, house rules and keys.

import { api } from "../api.js";
import { ask } from "../asking.js";
import { el, openDialog, reporting } from "../dom.js";
import { gameForm } from "../game-form.js";
import { saveHighlight } from "../highlights.js";
import { gamePath } from "../report.js";
import { download } from "./transfers.js";

const DOCUMENTS = [
  ["html", "Report", "One HTML file with the summary, charts and evidence"],
  ["csv", "Spreadsheet", "Every verdict, as CSV"],
  ["jsonl", "JSON Lines", "Every verdict, for scripts"],
  ["game", "Game record", "What happened on the table, for “cardref judge”"],
];
const KEYS = [
  ["Space", "Play or pause"],
  [", and .", "One frame back or on"],
  ["← and →", "Two seconds back or on"],
  ["[ and ]", "Slower or faster"],
  ["P and N", "Previous or next call"],
  ["E", "Evidence for the chosen call, and corrections"],
  ["M", "Hide or show the marks"],
  ["U and R", "Undo the last change, or redo it"],
];

/** Make and download the annotated video or, given a verdict, a clip of it. */
export const exportVideo = reporting(async (game, verdict) => {
  const job = await api("POST", `${gamePath(game)}/export/video`, { verdict: verdict?.id });
  await download(job, verdict ? "Making the clip" : "Making the video");
});

export function openExports(game) {
  const words = (name, description) => [el("b", {}, name), el("span", { class: "muted" }, description)];
  const film = (make, label, disabled) => {
    const onclick = () => {
      dialog.close();
      make(game);
    };
    return el("button", { type: "button", disabled, onclick }, label);
  };
  const reel = words("Highlights", "A short reel: close slaps, the longest run, fouls and the win");
  const video = words("Annotated video", "MP4 with the calls drawn on, and its sound");
  const links = DOCUMENTS.map(([form, name, description]) =>
    el(
      "a",
      { class: "button", href: `${gamePath(game)}/export/${form}`, download: true },
      words(name, description),
    ),
  );
  const dialog = openDialog("Export", [
    el(
      "div",
      { class: "exports" },
      film(saveHighlight, reel, false),
      film(exportVideo, video, !game.info.video),
      links,
    ),
    el("p", { class: "muted" }, "For a short clip, choose a verdict and then “Save a clip”."),
  ]);
}

/** Each change is judged at once, from the saved log. */
export const openRules = reporting(async (game, onReport) => {
  // Another page may have changed them since this one was loaded.
  const { settings } = (await api("GET", gamePath(game))).info;
  const maySwap = () =>
    ask("Were the names the wrong way round?", "Each name gets the other's plays, fouls and result.", {
      yes: "Yes: swap them",
    });
  const form = gameForm(await api("GET", "/api/choices"), settings, { fixedGame: true, maySwap });
  form.node.querySelector("details")?.setAttribute("open", "");
  const outcome = el("p", { class: "muted", role: "status" }, "The game is judged again as you change them.");
  let saving = Promise.resolve();
  let saved = JSON.stringify(form.read());

  const save = reporting(async () => {
    const chosen = form.read();
    if (JSON.stringify(chosen) === saved) return;
    const report = await api("PUT", `${gamePath(game)}/settings`, { ...settings, ...chosen, assumed: [] });
    saved = JSON.stringify(chosen);
    const fouls = report.verdicts.filter(({ kind, withdrawn }) => kind === "illegal" && !withdrawn).length;
    outcome.textContent = `Judged again. Fouls called: ${fouls}.`;
    onReport(report);
  });
  const dialog = openDialog("Rules and names", [form.node, outcome]);
  for (const type of ["change", "close"]) {
    dialog.addEventListener(type, () => {
      saving = saving.then(save);
    });
  }
});

export function openKeys() {
  const rows = KEYS.map(([keys, action]) => [el("dt", {}, keys), el("dd", {}, action)]);
  openDialog("Keys", el("dl", { class: "keys" }, rows));
}
