// The transparent overlay for OBS. It never shows an error: when cardref is away, it is simply clear.

import { headline, kindOf, sign } from "../calls.js";
import { drawMatch } from "../club/match.js";
import { byId, el, fill } from "../dom.js";
import { photoFinish } from "../finish.js";
import { centreOf, drawMarks } from "../marks.js";
import { counts, pilesToShow } from "../piles.js";
import { finishOf, playerName, playersOf } from "../report.js";
import { followFrames, followTable } from "./connection.js";
import { DEFAULTS, readOptions } from "./overlay-options.js";
import { createSound } from "./sound.js";
import { paint } from "./stage.js";
import { highlights, isCall, isStalled, latestCall, winnerOf } from "./standing.js";

const CALL_MS = 5000;
// Once through in slow motion, and the rest on its last frame.
const REPLAY_MS = 7000;
const SAMPLE_CALL = { kind: "illegal", player: "A", sentence: "A call will look like this." };

const options = readOptions(new URLSearchParams(location.search));
const table = followTable(draw, { delayMs: options.delay });
const sound = options.sound && createSound(table, { isSpeaker: () => true });
let calledAt = -Infinity;
// What was seen in the frame that is on show.
let pictured = null;

function scoreBug(game, player) {
  const [[number, label] = ["", ""]] = counts(game, player);
  const rounds = game.standing.rounds_won[player];
  const prompt = game.standing.prompts[player];
  const mark = (winnerOf(game) === player && "★ ") || (game.standing.turn === player && "▶\ufe0e ");
  return el(
    "div",
    { id: `score-${player}`, class: "score-bug", "data-player": player },
    el("span", { class: "name" }, mark, playerName(game, player)),
    el("b", {}, String(number)),
    el("small", {}, label, rounds > 0 && ` · ${rounds} won`, prompt && ` · ${prompt}`),
  );
}

function drawScores(game) {
  const players = playersOf(game);
  document.body.classList.toggle("party", players.length > 2);
  fill(
    byId("scores"),
    players.map((player) => scoreBug(game, player)),
  );
}

function drawCall(game) {
  const call = options.preview ? SAMPLE_CALL : latestCall(game);
  const isRecent = options.preview || performance.now() - calledAt < CALL_MS;
  const node = byId("call");
  node.hidden = !call || !(call.kind === "stall" ? isStalled(game) : isRecent);
  if (node.hidden) return;
  const centre =
    table.view?.piles.filter((pile) => pile.name[0] === "C").flatMap((pile) => pile.outline) ?? [];
  const leansRight = centre.length > 0 && centreOf(centre)[0] > table.view.size[0] / 2;
  node.classList.toggle("left", leansRight !== options.flip);
  node.dataset.tone = call.withdrawn ? "quiet" : kindOf(call).tone;
  const title = el("h2", {}, sign(call), call.withdrawn ? "Withdrawn" : headline(game, call));
  fill(node, title, el("p", {}, call.withdrawn ? el("s", {}, call.sentence) : call.sentence));
}

let replayed = "";
let replayTimer;

/** Only for a slap that has just been called: a page that is reloaded does not show an old one again. */
function drawReplay(game, fresh) {
  const slap = fresh.findLast(
    (verdict) => !verdict.withdrawn && isCall(game, verdict) && finishOf(game, verdict),
  );
  // One that is settled meanwhile gives the players' word.
  const key = slap && `${game.info.id} ${finishOf(game, slap)} ${slap.player}`;
  if (!slap || key === replayed) return;
  replayed = key;
  const node = byId("replay");
  fill(node, photoFinish(game, slap));
  node.hidden = false;
  clearTimeout(replayTimer);
  replayTimer = setTimeout(() => {
    node.hidden = true;
    fill(node);
  }, REPLAY_MS);
}

let shownCall = "";
let drawnMarks = "";

function drawPiles() {
  const { game, status } = table;
  const view = options.picture ? pictured : table.view;
  if (!game || options.calls) return;
  const isCurrent = status?.state === "live" && !status.paused;
  const shown = isCurrent && view && { ...view, piles: pilesToShow(game, game.standing, view.piles) };
  // Hints are for the players, and a stream could spoil their game.
  const how = { fouled: highlights(game).fouled, flip: options.flip, held: options.held };
  const gist = JSON.stringify([shown?.size, shown?.piles, options.held && shown?.held, how]);
  if (gist !== drawnMarks) drawMarks(byId("marks"), shown, how);
  drawnMarks = gist;
}

function draw(part, fresh = []) {
  const { game, status, online } = table;
  byId("graphics").hidden = !online;
  byId("picture").hidden = !online || !options.picture;
  document.body.classList.toggle("no-game", status?.no_game ?? false);
  if (part === "game") {
    const call = latestCall(game);
    const key = `${call?.id} ${call?.player}`;
    // A call that is overruled or settled while the table waits is news too.
    if (fresh.some((verdict) => isCall(game, verdict)) || (online && key !== shownCall)) {
      calledAt = performance.now();
      setTimeout(() => drawCall(table.game), CALL_MS + 20);
    }
    shownCall = key;
    drawCall(game);
    if (sound) sound.announce(fresh);
  }
  if (part === "game" && !options.calls) {
    drawScores(game);
    drawMatch(byId("match"), game);
    if (options.replay) drawReplay(game, fresh);
  }
  drawPiles();
}

function showFrame(bitmap, view) {
  paint(byId("picture"), bitmap);
  pictured = view;
  drawPiles();
}

function dress({ style, dataset, classList }) {
  const [red, green, blue] = options.colour.match(/../g).map((pair) => Number.parseInt(pair, 16));
  style.setProperty("--panel", `#${options.colour}e6`);
  style.setProperty("--size", options.size / 100);
  classList.toggle("light", 0.3 * red + 0.59 * green + 0.11 * blue > 140);
  classList.toggle("tinted", options.colour !== DEFAULTS.colour);
  dataset.place = options.place;
}

dress(document.body);
byId("picture").classList.toggle("flipped", options.flip);
if (options.picture) followFrames(showFrame, { delay: options.delay, held: options.held });
