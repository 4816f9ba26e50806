// Drop in a clip, and see the photo finish of each race in it.

import { hideToken } from "../api.js";
import { asSentence, byId, clock, el, fill } from "../dom.js";
import { finishParts } from "../finish.js";
import { onFiles } from "./dropping.js";
import { sendFile, showProgress } from "./transfers.js";

const NO_RACE =
  "No two hands were seen to race to one spot. Film from above, with both wrists in the picture.";

let asking = new AbortController();

async function racePanel({ verdict, names, finish }) {
  const parts = await finishParts({ info: { settings: { names } } }, verdict, finish);
  return el(
    "section",
    { class: "panel stack" },
    el(
      "div",
      { class: "row" },
      el("h2", {}, verdict.sentence),
      el("span", { class: "muted" }, clock(verdict.t)),
    ),
    el("div", { class: "finish" }, parts),
  );
}

async function settle(file) {
  if (!file) return;
  asking.abort();
  asking = new AbortController();
  const { signal } = asking;
  const show = (content) => signal.aborted || fill(byId("races"), content);
  const bar = el("progress", { "aria-label": "Watching" });
  show(el("div", { class: "panel stack" }, el("p", {}, `Watching ${file.name}…`), bar));
  const query = new URLSearchParams({ name: file.name });
  if (byId("slowed").value) query.set("slowed", byId("slowed").value);
  try {
    const progress = (share) => showProgress(bar, share < 1 ? share : null);
    const races = await sendFile("POST", `/api/uploads/races?${query}`, file, progress, signal);
    show(races?.length ? await Promise.all(races.map(racePanel)) : el("p", { class: "panel" }, NO_RACE));
  } catch (error) {
    show(el("p", { class: "panel error", role: "alert" }, asSentence(error.message)));
  }
}

hideToken();
let chosen = null;
onFiles(([file]) => {
  chosen = file;
  settle(file);
});
byId("slowed").onchange = () => settle(chosen);
