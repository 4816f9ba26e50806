// The library page: saved games, and videos on their way to becoming one.

import { api, hideToken, inTurn } from "../api.js";
import { ask } from "../asking.js";
import { cardFace } from "../cards.js";
import { openDeclare, openEditGame, openEnterGame } from "../club/results.js";
import { asSentence, byId, clock, el, fill, noDialog, reporting, toast } from "../dom.js";
import { onFiles } from "./dropping.js";
import { openAssumed, openDelete, openRetitle, openReviewAgain, openUpload, startAgain } from "./forms.js";
import { sendFile, showProgress, sizeText } from "./transfers.js";

const BUSY_POLL_MS = 400;
const IDLE_POLL_MS = 5000;

const button = (label, onclick, kind = "small") =>
  el("button", { type: "button", class: kind, onclick }, label);

let choices;
let listing;
let shownGames;
let timer;
let uploads = 0;
const reviewRows = new Map();
// The games whose videos were uploaded from this page, until their reviews end.
const awaited = new Set();

const refresh = inTurn(async () => {
  clearTimeout(timer);
  try {
    // This answer may be too old to know of an upload that ends meanwhile.
    const uploaded = [...awaited];
    listing = await api("GET", "/api/games");
    showReviews(listing.reviews);
    showGames();
    uploaded.forEach(askWhatWasAssumed);
  } finally {
    const isBusy = listing?.reviews.some((job) => job.state !== "failed");
    timer = setTimeout(() => refresh().catch(() => {}), isBusy ? BUSY_POLL_MS : IDLE_POLL_MS);
  }
});

function showGames() {
  const inReview = new Set(listing.reviews.map((job) => job.game));
  const games = listing.games.filter(({ info }) => !inReview.has(info.id));
  byId("full").hidden = !listing.disk_full;
  byId("disk").textContent = `${sizeText(listing.disk_bytes)} on disk`;
  byId("limit").textContent = `MP4, MOV, MKV, WebM or AVI, up to ${sizeText(listing.max_upload_bytes)}`;
  byId("nothing").hidden = games.length + listing.damaged.length > 0;
  // Drawing the same list again would take the keyboard's focus away.
  const gist = JSON.stringify([games, listing.damaged]);
  if (gist === shownGames) return;
  shownGames = gist;
  fill(byId("games"), games.map(gameRow), listing.damaged.map(damagedRow));
}

function damagedRow(id) {
  const title = `Game ${id}`;
  const advice = el(
    "p",
    { class: "error" },
    "It is damaged. Delete it, or restore the data folder from a backup.",
  );
  const remove = button("Delete", () => openDelete({ info: { id, title } }, refresh));
  return el("li", { class: "panel", "data-game": id }, el("div", {}, el("h3", {}, title), advice), remove);
}

const resume = reporting(async (info) => {
  if (!info.live) return startAgain(info, info.settings).then(refresh);
  const question =
    "The referee goes on from where it stopped. A game that it is following now is left unfinished.";
  const isBusy = listing.games.some((entry) => entry.in_use && entry.info.live);
  if (isBusy && !(await ask("Leave the game in play?", question, { yes: "Resume this one" }))) return;
  location.assign((await api("POST", `/api/games/${info.id}/resume`)).page);
});

const titleOf = (game) => choices.games.find(({ name }) => name === game)?.title ?? game;

/** "Ann against Bob", or "Ann, Bob and Cy". */
function whoPlayed(names) {
  const seats = Object.keys(names);
  const joint = (n) => (seats.length === 2 ? " against " : n === seats.length - 1 ? " and " : ", ");
  return seats.map((seat, n) => [n > 0 && joint(n), el("b", { "data-player": seat }, names[seat])]);
}

const fact = (text) => [" · ", el("span", { class: "fact" }, text)];

function gameRow(entry) {
  const { info } = entry;
  const { settings } = info;
  const { names, game } = settings;
  const isBareResult = entry.entered;
  const isGuess = info.finished && !info.live && !entry.counted_as && settings.assumed.length > 0;
  const facts = [
    titleOf(game) + (settings.assumed.includes("game") ? " (assumed)" : ""),
    info.live ? "live" : info.video ? "reviewed" : isBareResult ? "entered" : "imported",
    settings.best_of > 1 && `best of ${settings.best_of}`,
    new Date(info.played).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    !isBareResult && clock(info.end - info.start),
    !isBareResult && sizeText(entry.disk_bytes),
    !info.finished && (entry.in_use ? "in progress" : "unfinished"),
  ];
  const counted = listing.games.find((other) => other.info.id === entry.counted_as);
  return el(
    "li",
    { class: "panel", "data-game": info.id },
    el(
      "div",
      {},
      el("h3", {}, isBareResult ? info.title : el("a", { href: `/review?game=${info.id}` }, info.title)),
      el("p", { class: "outcome" }, entry.outcome),
      el("p", { class: "muted" }, whoPlayed(names), facts.filter(Boolean).map(fact)),
      counted &&
        el(
          "p",
          { class: "muted" },
          `Another review of this game, “${counted.info.title}”, counts in its place.`,
        ),
    ),
    el(
      "div",
      { class: "row" },
      !info.finished && !entry.in_use && button("Resume", () => resume(info), "small primary"),
      isGuess && button("Confirm the rules", () => openAssumed(choices, info, refresh), "small primary"),
      info.video && !entry.in_use && button("Review again", () => openReviewAgain(choices, info, refresh)),
      isBareResult
        ? button("Edit", () => openEditGame(choices, info, refresh))
        : button("Result", () => openDeclare(info, refresh)),
      button("Rename", () => openRetitle(info, refresh)),
      button("Delete", () => openDelete(entry, refresh)),
    ),
  );
}

/** A row with a progress bar and a button that cancels, or dismisses a failure. */
function workRow(title, onCancel, onRetry) {
  const status = el("p", { role: "status" });
  const bar = el("progress", { "aria-label": title });
  const cancel = button("Cancel", async () => {
    const wasRunning = !bar.hidden;
    await onCancel();
    if (wasRunning) toast(`The review of “${title}” was cancelled.`);
  });
  const retry = onRetry && button("", onRetry, "small primary");
  const buttons = el("div", { class: "row" }, retry, cancel);
  const node = el("li", { class: "panel" }, el("div", {}, el("h3", {}, title), status, bar), buttons);
  byId("work").append(node);
  return {
    remove: () => node.remove(),
    show(text, share, hasFailed = false, offer = "another game") {
      if (status.textContent !== asSentence(text)) status.textContent = asSentence(text);
      if (retry) Object.assign(retry, { hidden: !hasFailed, textContent: `Review as ${offer}` });
      status.className = hasFailed ? "error" : "muted";
      cancel.textContent = hasFailed ? "Dismiss" : "Cancel";
      bar.hidden = hasFailed;
      showProgress(bar, share);
    },
  };
}

/** Once a review has ended, and only then unasked. */
function askWhatWasAssumed(game) {
  if (listing.reviews.some((job) => job.game === game)) return;
  awaited.delete(game);
  const info = listing.games.find((entry) => entry.info.id === game)?.info;
  if (!info?.finished || !info.settings.assumed.length || document.querySelector("dialog[open]")) return;
  openAssumed(choices, info, refresh);
}

function showReviews(jobs) {
  for (const [id, row] of reviewRows) {
    if (jobs.some((job) => job.id === id)) continue;
    row.remove();
    reviewRows.delete(id);
  }
  for (const job of jobs) {
    const cancel = reporting(() => api("DELETE", `/api/jobs/${job.id}`).then(refresh));
    const retry = () => {
      const { info } = listing.games.find((entry) => entry.info.id === job.game);
      const { games } = listing.reviews.find(({ id }) => id === job.id);
      openReviewAgain(choices, info, refresh, games[0] ?? null);
    };
    if (!reviewRows.has(job.id)) reviewRows.set(job.id, workRow(job.title, cancel, retry));
    const text = job.problem ?? (job.state === "waiting" ? "Waiting for its turn" : "Refereeing");
    const offer = job.games.length === 1 ? titleOf(job.games[0]) : undefined;
    reviewRows.get(job.id).show(text, job.progress, job.state === "failed", offer);
  }
}

async function upload(file, settings, slowed) {
  const stop = new AbortController();
  const row = workRow(file.name, () => {
    stop.abort();
    row.remove();
  });
  uploads += 1;
  try {
    if (file.size > listing.max_upload_bytes) {
      throw new Error(`The limit is ${sizeText(listing.max_upload_bytes)}. “cardref review” takes any size.`);
    }
    row.show("Copying", 0);
    const query = new URLSearchParams({ name: file.name, settings: JSON.stringify(settings) });
    if (slowed) query.set("slowed", slowed);
    const job = await sendFile(
      "POST",
      `/api/uploads/video?${query}`,
      file,
      (share) => row.show("Copying", share),
      stop.signal,
    );
    if (job) awaited.add(job.game);
    await refresh();
    row.remove();
  } catch (error) {
    row.show(error.message, null, true);
  } finally {
    uploads -= 1;
  }
}

const importRecord = reporting(async (file) => {
  const query = new URLSearchParams({ name: file.name });
  await api("POST", `/api/uploads/record?${query}`, file).catch((error) => {
    throw new Error(`${file.name}: ${error.message}`);
  });
  await refresh();
});

/** Videos that come while the page is loading, or is asking something else, wait for their turn. */
const review = inTurn(async (files) => {
  await loaded;
  await noDialog();
  openUpload(choices, files, listing.games[0]?.info.settings, upload);
});

function take(files) {
  const isRecord = (file) => /\.game$/i.test(file.name);
  for (const record of files.filter(isRecord)) loaded.then(() => importRecord(record));
  if (!files.every(isRecord)) reporting(review)(files.filter((file) => !isRecord(file)));
}

async function load() {
  choices = await api("GET", "/api/choices");
  await refresh();
}

hideToken();
fill(
  byId("fan"),
  ["9C", "TD", "JS", "QH"].map((card) => cardFace(card)),
);
const loaded = load();
loaded.catch((error) => (byId("problem").textContent = error.message));
onFiles(take);
byId("enter").onclick = reporting(() => loaded.then(() => openEnterGame(choices, refresh)));
addEventListener("beforeunload", (event) => uploads > 0 && event.preventDefault());
