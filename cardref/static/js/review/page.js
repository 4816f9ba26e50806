// The review page: one saved game, at one moment.

import { api, hideToken } from "../api.js";
import { headline, isRoutine, kindOf, sign, verdictRow } from "../calls.js";
import { openAddMove, openCounts, openPile, openVerdict, undo } from "../corrections.js";
import { drawDiagram } from "../diagram.js";
import { byId, clock, el, fill, onKeys, reporting } from "../dom.js";
import { drawMarks } from "../marks.js";
import { counts, fouledPiles, pilesToShow } from "../piles.js";
import { gamePath, playerName } from "../report.js";
import { exportVideo, openExports, openKeys, openRules } from "./dialogs.js";
import { lastAtOrBefore, Player, SPEEDS } from "./player.js";
import { loadVideo } from "./source.js";
import { showSummary } from "./summary.js";
import { isMarked, timeline } from "./timeline.js";

const CAPTION_SECONDS = 2.5;
const MOST_CAPTIONS = 2;
const JUMP_SECONDS = 2;
// Verdicts' times are rounded to a millisecond, and frames' are not.
const SAME_MOMENT_SECONDS = 0.003;

let game;
let views = [];
let standings = [];
let player;
let line;
let listed = [];
let chosen;
const drawn = new Map();

/** Draw a part only when what it shows has changed, as this is asked on every frame. */
function whenChanged(part, shows, draw) {
  const before = drawn.get(part);
  if (before?.length === shows.length && before.every((each, n) => each === shows[n])) return;
  drawn.set(part, shows);
  draw();
}

const showGame = reporting(async (report) => {
  game = report;
  document.title = `${game.info.title} · cardref`;
  byId("title").textContent = game.info.title;
  byId("undo").hidden = game.corrections === 0;
  listVerdicts();
  const [summary, charts, corrected, stood] = await Promise.all([
    api("GET", `${gamePath(game)}/summary`),
    fetch(`${gamePath(game)}/charts`).then((response) => (response.ok ? response.text() : "")),
    api("GET", `${gamePath(game)}/corrected-views`),
    api("GET", `${gamePath(game)}/standings`),
  ]);
  if (game !== report) return;
  [views, standings] = [corrected, stood];
  line.show(game, summary.unjudged);
  showSummary(byId("summary"), summary, (t) => jumpTo(t));
  // The server builds this from elements, so names in it are text; and the page's policy runs no inline script.
  byId("charts").innerHTML = charts;
  showMoment();
});

function listVerdicts() {
  listed = game.verdicts.filter((verdict) => byId("every-play").checked || !isRoutine(verdict));
  const rows = listed.map((verdict) => verdictRow(verdict, () => choose(verdict)));
  fill(byId("verdicts"), rows.length ? rows : el("li", { class: "muted" }, "Nothing was called."));
  chosen = game.verdicts.find(({ id }) => id === chosen?.id);
  showMoment();
}

function jumpTo(t) {
  player.pause();
  player.seek(t);
  byId("video").scrollIntoView({ block: "nearest", behavior: "smooth" });
}

function choose(verdict) {
  if (!verdict) return;
  // After a click on a call, Space should play it rather than jump to it again.
  if (document.activeElement.matches(":hover:not(:focus-visible)")) document.activeElement.blur();
  chosen = verdict;
  jumpTo(verdict.t);
}

const now = () => player.t + SAME_MOMENT_SECONDS;
const standingNow = () =>
  standings[
    Math.max(
      lastAtOrBefore(standings, now(), (each) => each.t),
      0,
    )
  ]?.standing;

function notesOn(seat, standing, t) {
  const figures = counts(game, seat, standing, t).map(([number, label]) => `${number} ${label}`);
  const dealt = !standing.round_over && standing.counts[seat]?.dealt;
  const notes = [dealt && `dealt ${dealt}`, standing.turn === seat && "to play next", standing.prompts[seat]];
  return [...figures, ...notes.filter(Boolean)];
}

function showCounts(standing, t) {
  for (const seat of ["A", "B"]) {
    const notes = standing ? notesOn(seat, standing, t) : [];
    fill(byId(`held-${seat}`), el("b", {}, playerName(game, seat)), notes.join(" · "));
  }
}

function showMoment() {
  const t = now();
  if (player.playing || (chosen && Math.abs(chosen.t - t) > CAPTION_SECONDS)) chosen = undefined;
  line.moveTo(player.t);
  // A call is shown on the frame after it, which may fall in the next tenth of a second.
  const isAtChosen = chosen && chosen.t <= t && player.t - chosen.t < player.frameSeconds;
  byId("frame").textContent = player.hasVideo ? `frame ${player.frame}` : "";
  byId("clock").textContent = `${clock(isAtChosen ? chosen.t : player.t)} / ${clock(player.end)}`;
  whenChanged("transport", [player.playing, player.speed], () => {
    byId("play").textContent = player.playing ? "Pause" : "Play";
    fill(byId("speed"), `Speed ${player.speed}×`, el("kbd", {}, "[ ]"));
  });

  const calls = game.verdicts.filter((call) => isMarked(call) && call.t <= t && t - call.t < CAPTION_SECONDS);
  const shown = calls.slice(-MOST_CAPTIONS);
  whenChanged("captions", shown, () => fill(byId("captions"), shown.map(caption)));

  const view = views[lastAtOrBefore(views, t, (each) => each.t)];
  const fouls = calls.filter(({ kind }) => kind === "illegal");
  const standing = standingNow();
  const hasBegun = standings[0]?.t <= t;
  whenChanged("piles", [view, game, standing, hasBegun, ...fouls], () => {
    const piles = pilesToShow(game, standing, view?.piles ?? []);
    const fouled = fouls.flatMap((foul) => fouledPiles(foul, piles));
    const onPile = (pile) => openPile(game, pile, player.t, showGame);
    drawMarks(byId("marks"), view && { ...view, piles }, { fouled });
    showCounts(hasBegun && standing, t);
    if (piles.length) drawDiagram(byId("diagram"), game, piles, { onPile, fouled });
    else fill(byId("diagram"), el("p", { class: "muted" }, "No piles are in view."));
  });

  const current = listed.includes(chosen) ? chosen : listed[lastAtOrBefore(listed, t, (each) => each.t)];
  whenChanged("current", [listed, current, chosen], () => showCurrent(current));
}

function caption(verdict) {
  const words = el("span", {}, el("b", {}, headline(game, verdict)), verdict.sentence);
  return el("p", { "data-tone": kindOf(verdict).tone }, sign(verdict), words);
}

function showCurrent(current) {
  const list = byId("verdicts");
  const row = list.children[listed.indexOf(current)];
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "true");

  const verdict = chosen ?? current;
  const button = (id, label, disabled, action) =>
    el(
      "button",
      { id, type: "button", class: "small", disabled, onclick: () => action(game, verdict, showGame) },
      label,
    );
  fill(
    byId("chosen"),
    button("evidence", ["Evidence and corrections", el("kbd", {}, "E")], !verdict, openVerdict),
    button("clip", "Save a clip", !verdict || verdict.withdrawn || !game.info.video, exportVideo),
  );
  // scrollIntoView would scroll the page as well.
  const isInView =
    row &&
    row.offsetTop >= list.scrollTop &&
    row.offsetTop + row.offsetHeight <= list.scrollTop + list.clientHeight;
  if (row && !isInView) list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
}

function nextCall(way) {
  const calls = game.verdicts.filter(isMarked);
  if (calls.includes(chosen)) choose(calls[calls.indexOf(chosen) + way]);
  else choose(way > 0 ? calls.find(({ t }) => t > player.t) : calls.findLast(({ t }) => t < player.t));
}

function listen() {
  const changeSpeed = (way) => player.setSpeed(SPEEDS[SPEEDS.indexOf(player.speed) + way] ?? player.speed);
  const clicks = {
    play: () => player.toggle(),
    video: () => player.toggle(),
    back: () => player.step(-1),
    forward: () => player.step(1),
    speed: () => player.setSpeed(SPEEDS.at(SPEEDS.indexOf(player.speed) - 1)),
    "next-call": () => nextCall(1),
    keys: openKeys,
    undo: () => game.corrections > 0 && undo(game, showGame),
    rules: () => openRules(game, showGame),
    export: () => openExports(game),
    "add-move": () => openAddMove(game, player.t, showGame),
    counts: () => openCounts(game, standingNow(), Math.max(player.t, standings[0]?.t ?? 0), showGame),
    "every-play": listVerdicts,
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
  // Shortcuts rest while an input has the focus.
  byId("every-play").addEventListener("click", (event) => event.pointerType && event.target.blur());
  onKeys({
    " ": clicks.play,
    ",": clicks.back,
    ".": clicks.forward,
    ArrowLeft: () => player.seek(player.t - JUMP_SECONDS),
    ArrowRight: () => player.seek(player.t + JUMP_SECONDS),
    "[": () => changeSpeed(-1),
    "]": () => changeSpeed(1),
    p: () => nextCall(-1),
    n: clicks["next-call"],
    e: () => byId("evidence").click(),
    m: () => byId("captions").parentElement.classList.toggle("bare"),
    u: clicks.undo,
    "?": openKeys,
  });
}

async function open(id) {
  if (!/^\d+$/.test(id ?? "")) throw new Error("Choose one of the saved games.");
  game = await api("GET", `/api/games/${id}`);
  player = new Player(byId("video"), game.info.start, game.info.end, showMoment);
  line = timeline(byId("timeline"), game.info, { onSeek: (t) => player.seek(t), onVerdict: choose });
  byId("review").hidden = byId("actions").hidden = false;
  listen();
  await Promise.all([showGame(game), loadVideo(id, player, byId("notice"))]);
}

hideToken();
await open(new URLSearchParams(location.search).get("game")).catch((error) => {
  byId("problem").textContent = error.message;
});
