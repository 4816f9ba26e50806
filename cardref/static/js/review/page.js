// The review page: one saved game, at one moment.

import { api, hideToken } from "../api.js";
import { headline, isRoutine, kindOf, sign, verdictRow } from "../calls.js";
import { cardText } from "../cards.js";
import { openAddMove, openCounts, openPile, openVerdict, redo, undo } from "../corrections.js";
import { drawDiagram } from "../diagram.js";
import { byId, clock, el, fill, onKeys, reporting } from "../dom.js";
import { drawMarks } from "../marks.js";
import { counts, fouledPiles, pilesToShow } from "../piles.js";
import { gamePath, playerName, playersOf } from "../report.js";
import { exportVideo, openExports, openKeys, openRules } from "./dialogs.js";
import { lastAtOrBefore, Player, SPEEDS } from "./player.js";
import { loadVideo } from "./source.js";
import { showAssumed, showSummary, withResult } from "./summary.js";
import { isMarked, timeline } from "./timeline.js";

const CAPTION_SECONDS = 2.5;
const MOST_CAPTIONS = 2;
const JUMP_SECONDS = 2;
// For this long after a foul's card lands, the camera may still list the card under it.
const UNREAD_SECONDS = 0.3;
// Verdicts' times are rounded to a millisecond, and frames' are not.
const SAME_MOMENT_SECONDS = 0.003;

let game;
let views = [];
let standings = [];
let player;
let line;
let listed = [];
let marked = [];
let gaps = [];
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
  const shown = withResult(report);
  game = shown;
  marked = game.verdicts.filter(isMarked);
  document.title = `${game.info.title} · cardref`;
  byId("title").textContent = game.info.title;
  for (const step of ["undo", "redo"]) {
    byId(step).hidden = !game[step];
    byId(step).title = game[step] ?? "";
  }
  listVerdicts();
  const [summary, charts, corrected, stood] = await Promise.all([
    api("GET", `${gamePath(game)}/summary`),
    fetch(`${gamePath(game)}/charts`).then((response) => (response.ok ? response.text() : "")),
    api("GET", `${gamePath(game)}/corrected-views`),
    api("GET", `${gamePath(game)}/standings`),
  ]);
  if (game !== shown) return;
  [views, standings] = [corrected, stood];
  gaps = summary.unjudged.filter(({ start, end }) => end > start);
  showAssumed(byId("assumed"), game, summary, showGame);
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

function showPlayers(standing, view, t) {
  const lines = playersOf(game).map((seat) => {
    const notes = standing ? notesOn(seat, standing, t) : [];
    const held = view?.held.filter(({ player, card }) => player === seat && card) ?? [];
    if (held.length) notes.push(`holds ${held.map(({ card }) => cardText(card)).join(" ")}`);
    const name = el("b", {}, playerName(game, seat));
    return el("p", { id: `held-${seat}`, class: "held", "data-player": seat }, name, notes.join(" · "));
  });
  // Two face each other across the piles. More are listed under them.
  fill(byId("far-players"), lines.length === 2 && lines.pop());
  fill(byId("near-players"), lines);
  byId("near-players").classList.toggle("party", lines.length > 1);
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

  const calls = marked.slice(
    ...[t - CAPTION_SECONDS, t].map((until) => lastAtOrBefore(marked, until, (call) => call.t) + 1),
  );
  const shown = calls.slice(-MOST_CAPTIONS);
  const latest = gaps[lastAtOrBefore(gaps, t, ({ start }) => start)];
  const gap = latest?.end > t && latest;
  whenChanged("captions", [gap, ...shown], () =>
    fill(byId("captions"), shown.map(caption), gap && gapCaption(gap)),
  );

  const view = views[lastAtOrBefore(views, t, (each) => each.t)];
  const fouls = calls.filter(({ kind }) => kind === "illegal");
  const standing = standingNow();
  const hasBegun = standings[0]?.t <= t;
  const landing = fouls.findLast((foul) => foul.card && t - foul.t < UNREAD_SECONDS);
  whenChanged("piles", [view, game, standing, hasBegun, landing, ...fouls], () => {
    const piles = pilesToShow(game, standing, view?.piles ?? []).map((pile) =>
      pile.name === landing?.pile ? { ...pile, state: "face_up", card: landing.card } : pile,
    );
    const fouled = fouls.flatMap((foul) => fouledPiles(foul, piles));
    const onPile = (pile) => openPile(game, pile, player.t, showGame);
    drawMarks(byId("marks"), view && { ...view, piles }, { fouled, held: true });
    showPlayers(hasBegun && standing, view, t);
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

function gapCaption({ reason }) {
  const words = el("span", {}, el("b", {}, "Not judged"), reason);
  return el("p", { "data-tone": "quiet" }, sign({ kind: "unsure" }), words);
}

function showCurrent(current) {
  const list = byId("verdicts");
  const row = list.children[listed.indexOf(current)];
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "true");

  const verdict = chosen ?? current;
  const isCall = verdict && !verdict.declared;
  const button = (id, label, disabled, action) =>
    el(
      "button",
      { id, type: "button", class: "small", disabled, onclick: () => action(game, verdict, showGame) },
      label,
    );
  fill(
    byId("chosen"),
    button("evidence", ["Evidence and corrections", el("kbd", {}, "E")], !isCall, openVerdict),
    button("clip", "Save a clip", !isCall || verdict.withdrawn || !game.info.video, exportVideo),
  );
  // scrollIntoView would scroll the page as well.
  const isInView =
    row &&
    row.offsetTop >= list.scrollTop &&
    row.offsetTop + row.offsetHeight <= list.scrollTop + list.clientHeight;
  if (row && !isInView) list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
}

function nextCall(way) {
  if (marked.includes(chosen)) choose(marked[marked.indexOf(chosen) + way]);
  else choose(way > 0 ? marked.find(({ t }) => t > player.t) : marked.findLast(({ t }) => t < player.t));
}

/** A player may have been renamed, or a result declared, on another page. */
const catchUp = reporting(async () => {
  const [before, report] = [game, await api("GET", gamePath(game))];
  if (game === before && JSON.stringify(withResult(report)) !== JSON.stringify(game)) await showGame(report);
});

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
    undo: () => game.undo && undo(game, showGame),
    redo: () => game.redo && redo(game, showGame),
    rules: () => openRules(game, showGame),
    export: () => openExports(game),
    "add-move": () => openAddMove(game, player.t, showGame),
    counts: () => openCounts(game, standingNow(), Math.max(player.t, standings[0]?.t ?? 0), showGame),
    "every-play": listVerdicts,
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
  addEventListener("focus", catchUp);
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
    r: clicks.redo,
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
