// The transparent overlay for OBS. It never shows an error: when cardref is away, it is simply clear.

import { headline, kindOf, sign } from "../calls.js";
import { drawMatch } from "../club/match.js";
import { byId, el, fill } from "../dom.js";
import { photoFinish } from "../finish.js";
import { centreOf, drawMarks } from "../marks.js";
import { counts, pilesToShow } from "../piles.js";
import { finishOf, playerName } from "../report.js";
import { followPictures, followTable } from "./connection.js";
import { paint } from "./stage.js";
import { highlights, isCall, isStalled, latestCall } from "./standing.js";

const CALL_MS = 5000;
// Once through in slow motion, and the rest on its last frame.
const REPLAY_MS = 7000;
const LONGEST_DELAY_MS = 30000;

const query = new URLSearchParams(location.search);
const isOn = (name) => query.has(name) && !["0", "false", "off"].includes(query.get(name));
const delayMs = Math.min(Math.max(Number(query.get("delay")) || 0, 0), LONGEST_DELAY_MS);
const table = followTable(draw, { delayMs });
let calledAt = -Infinity;

function drawScore(game, player) {
  const [[number, label] = ["", ""]] = counts(game, player);
  const rounds = game.standing.rounds_won[player];
  const prompt = game.standing.prompts[player];
  fill(
    byId(`score-${player}`),
    el("span", { class: "name" }, game.standing.turn === player && "▶\ufe0e ", playerName(game, player)),
    el("b", {}, String(number)),
    el("small", {}, label, rounds > 0 && ` · ${rounds} won`, prompt && ` · ${prompt}`),
  );
}

function drawCall(game) {
  const call = latestCall(game);
  const isRecent = performance.now() - calledAt < CALL_MS;
  const node = byId("call");
  node.hidden = !call || !(call.kind === "stall" ? isStalled(game) : isRecent);
  if (node.hidden) return;
  const centre =
    table.view?.piles.filter((pile) => pile.name[0] === "C").flatMap((pile) => pile.outline) ?? [];
  const leansRight = centre.length > 0 && centreOf(centre)[0] > table.view.size[0] / 2;
  node.classList.toggle("left", leansRight !== isOn("flip"));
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
  const key = slap && `${game.info.id} ${finishOf(game, slap)}`;
  if (!slap || key === replayed || (query.has("replay") && !isOn("replay"))) return;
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

function draw(part, fresh = []) {
  const { game, view, status, online } = table;
  byId("graphics").hidden = !online;
  byId("picture").hidden = !online || !isOn("picture");
  document.body.classList.toggle("no-game", status?.no_game ?? false);
  if (!game) return;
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
  }
  if (isOn("calls")) return;
  if (part === "game") {
    for (const player of ["A", "B"]) drawScore(game, player);
    drawMatch(byId("match"), game);
    drawReplay(game, fresh);
  }
  const isCurrent = status?.state === "live" && !status.paused;
  // Hints are for the players, and a stream could spoil their game.
  const shown = isCurrent && view && { ...view, piles: pilesToShow(game, game.standing, view.piles) };
  drawMarks(byId("marks"), shown, { fouled: highlights(game).fouled, flip: isOn("flip") });
}

async function showPicture(jpeg) {
  const bitmap = await createImageBitmap(jpeg);
  paint(byId("picture"), bitmap);
  bitmap.close();
}

byId("picture").classList.toggle("flipped", isOn("flip"));
if (isOn("picture"))
  followPictures((jpeg) => (delayMs ? setTimeout(showPicture, delayMs, jpeg) : showPicture(jpeg)), "large");
