// The library page: saved games, and videos on their way to becoming one.

import { api, hideToken } from "../api.js";
import { ask } from "../asking.js";
import { cardFace } from "../cards.js";
import { openDeclare, openEnterGame } from "../club/results.js";
import { asSentence, byId, clock, el, field, fill, openDialog, reporting, select, toast } from "../dom.js";
import { gameForm } from "../game-form.js";
import { sendFile, showProgress, sizeText } from "./transfers.js";

const BUSY_POLL_MS = 400;
const IDLE_POLL_MS = 5000;
const MAX_TITLE_LENGTH = 120;

const button = (label, onclick, kind = "small") =>
  el("button", { type: "button", class: kind, onclick }, label);

let choices;
let listing;
let shownGames;
let timer;
let uploads = 0;
const reviewRows = new Map();

async function refresh() {
  clearTimeout(timer);
  try {
    listing = await api("GET", "/api/games");
    showReviews(listing.reviews);
    showGames();
  } finally {
    const isBusy = listing?.reviews.some((job) => job.state !== "failed");
    clearTimeout(timer);
    timer = setTimeout(() => refresh().catch(() => {}), isBusy ? BUSY_POLL_MS : IDLE_POLL_MS);
  }
}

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
  const remove = button("Delete", () => openDelete({ info: { id, title } }));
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

const startAgain = (info, settings) => api("POST", `/api/games/${info.id}/review`, settings);

/** `game` is the one to suggest. */
function openReviewAgain(info, game = info.settings.game) {
  const rules = game === info.settings.game ? info.settings.rules : {};
  const form = reviewForm({ ...info.settings, game, rules });
  const what = el(
    "p",
    { class: "muted" },
    `The video of “${info.title}” is read afresh, into a new saved game.`,
  );
  openForm("Review it again", [what, form.nodes], "Start the review", "primary", () =>
    startAgain(info, { ...info.settings, ...form.read() }),
  );
}

function gameRow(entry) {
  const { info } = entry;
  const { settings } = info;
  const { names, game } = settings;
  const isBareResult = !info.live && !info.video && info.end === 0;
  const facts = [
    choices.games.find(({ name }) => name === game)?.title ?? game,
    info.live ? "live" : info.video ? "reviewed" : "entered",
    settings.best_of > 1 && `best of ${settings.best_of}`,
    new Date(info.played).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    !isBareResult && clock(info.end - info.start),
    !isBareResult && sizeText(entry.disk_bytes),
    !info.finished && (entry.in_use ? "in progress" : "unfinished"),
  ];
  const player = (seat) => el("b", { "data-player": seat }, names[seat]);
  return el(
    "li",
    { class: "panel", "data-game": info.id },
    el(
      "div",
      {},
      el("h3", {}, isBareResult ? info.title : el("a", { href: `/review?game=${info.id}` }, info.title)),
      el("p", { class: "outcome" }, entry.outcome),
      el(
        "p",
        { class: "muted" },
        player("A"),
        " against ",
        player("B"),
        ` · ${facts.filter(Boolean).join(" · ")}`,
      ),
    ),
    el(
      "div",
      { class: "row" },
      !info.finished && !entry.in_use && button("Resume", () => resume(info), "small primary"),
      info.video && !entry.in_use && button("Review again", () => openReviewAgain(info)),
      button("Result", () => openDeclare(info, refresh)),
      button("Rename", () => openRename(info)),
      button("Delete", () => openDelete(entry)),
    ),
  );
}

function openForm(title, content, label, kind, action) {
  const onsubmit = reporting(async (event) => {
    event.preventDefault();
    await action();
    dialog.close();
    await refresh();
  });
  const dialog = openDialog(
    title,
    el("form", { class: "stack", onsubmit }, content, el("button", { class: kind }, label)),
  );
}

function openRename(info) {
  const title = el("input", {
    value: info.title,
    required: true,
    maxlength: MAX_TITLE_LENGTH,
    autofocus: true,
  });
  const save = () => api("PATCH", `/api/games/${info.id}`, { title: title.value });
  openForm("Rename the game", field("Title", title), "Save", "primary", save);
  title.select();
}

function openDelete({ info, keeps_video: keepsVideo }) {
  const copy = info.live
    ? "So does its recording."
    : "So does cardref's copy of the video; your own file stays.";
  const video = keepsVideo ? copy : info.video && "Your video stays where it is.";
  const warning = el("p", {}, `“${info.title}” goes for good, with its calls and corrections. `, video);
  openForm("Delete this game?", warning, "Delete for good", "danger", () =>
    api("DELETE", `/api/games/${info.id}`),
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
  const retry = onRetry && button("Review as another game", onRetry, "small primary");
  const buttons = el("div", { class: "row" }, retry, cancel);
  const node = el("li", { class: "panel" }, el("div", {}, el("h3", {}, title), status, bar), buttons);
  byId("work").append(node);
  return {
    remove: () => node.remove(),
    show(text, share, hasFailed = false) {
      if (status.textContent !== asSentence(text)) status.textContent = asSentence(text);
      if (retry) retry.hidden = !hasFailed;
      status.className = hasFailed ? "error" : "muted";
      cancel.textContent = hasFailed ? "Dismiss" : "Cancel";
      bar.hidden = hasFailed;
      showProgress(bar, share);
    },
  };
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
      openReviewAgain(info, choices.games.find(({ name }) => name !== info.settings.game).name);
    };
    if (!reviewRows.has(job.id)) reviewRows.set(job.id, workRow(job.title, cancel, retry));
    const text = job.problem ?? (job.state === "waiting" ? "Waiting for its turn" : "Refereeing");
    reviewRows.get(job.id).show(text, job.progress, job.state === "failed");
  }
}

async function upload(file, settings) {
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
    await sendFile(
      "POST",
      `/api/uploads/video?${query}`,
      file,
      (share) => row.show("Copying", share),
      stop.signal,
    );
    await refresh();
    row.remove();
  } catch (error) {
    row.show(error.message, null, true);
  } finally {
    uploads -= 1;
  }
}

function reviewForm(settings) {
  const form = gameForm(choices, settings);
  const decks = select(
    "deck",
    [["", "An ordinary deck"], ...choices.decks.map((name) => [name, name])],
    settings.deck,
  );
  return {
    nodes: [form.node, choices.decks.length > 0 && field("Deck", decks)],
    read: () => ({ ...form.read(), deck: decks.value || null }),
  };
}

const importRecord = reporting(async (file) => {
  const query = new URLSearchParams({ name: file.name });
  await api("POST", `/api/uploads/record?${query}`, file).catch((error) => {
    throw new Error(`${file.name}: ${error.message}`);
  });
  await refresh();
});

function openReview(chosen) {
  const isRecord = (file) => /\.game$/i.test(file.name);
  for (const record of chosen.filter(isRecord)) importRecord(record);
  const files = chosen.filter((file) => !isRecord(file));
  if (!files.length || !listing || document.querySelector("dialog[open]")) return;
  const last = listing.games[0]?.info.settings ?? { game: choices.games[0].name };
  const form = reviewForm({ ...last, swap_sides: false });
  const what = el("p", { class: "muted" }, files.length > 1 ? `${files.length} videos` : files[0].name);
  openForm("Review a game", [what, form.nodes], "Start the review", "primary", () => {
    for (const file of files) upload(file, form.read());
  });
}

function acceptFiles() {
  const input = byId("files");
  byId("choose").onclick = () => input.click();
  input.onchange = () => {
    openReview([...input.files]);
    input.value = "";
  };
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      byId("drop").classList.toggle("over", type === "dragover");
      if (type === "drop") openReview([...event.dataTransfer.files]);
    });
  }
  addEventListener("beforeunload", (event) => uploads > 0 && event.preventDefault());
}

hideToken();
fill(
  byId("fan"),
  ["9C", "TD", "JS", "QH"].map((card) => cardFace(card)),
);
try {
  choices = await api("GET", "/api/choices");
  await refresh();
  acceptFiles();
  byId("enter").onclick = () => openEnterGame(choices, refresh, listing.games[0]?.info.settings);
} catch (error) {
  byId("problem").textContent = error.message;
}
