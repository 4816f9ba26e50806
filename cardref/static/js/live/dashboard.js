// The live dashboard.

import { api, hideToken } from "../api.js";
import { isTooClose } from "../calls.js";
import { drawMatch } from "../club/match.js";
import {
  canOverrule,
  openAddMove,
  openCounts,
  openVerdict,
  overrule,
  redo,
  settleSlap,
  undo,
} from "../corrections.js";
import { byId, onKeys, reporting } from "../dom.js";
import { SEATS } from "../players.js";
import { playerName, playersOf } from "../report.js";
import { drawLog, drawPiles, drawScores, pilesNow } from "./board.js";
import { drawCall, drawTakeover, pressingFoul, shownCall } from "./call-panel.js";
import { followPictures, followTable, isOwner } from "./connection.js";
import { createCountdown, hasSpits } from "./countdown.js";
import { openMenu } from "./menu.js";
import { drawNoGame, NO_GAME, toggleNoGame } from "./no-game.js";
import { drawNotices, drawStatus, rulesLoaded } from "./notices.js";
import { createSender } from "./sender.js";
import { createSetup } from "./setup.js";
import { createSound } from "./sound.js";
import { createStage } from "./stage.js";
import { highlights, isStalled } from "./standing.js";
import { followUnjudged } from "./unjudged.js";
import { keepAwake } from "./wake.js";

hideToken();
keepAwake();

const table = followTable(onChange);
const stage = createStage(byId("stage"));
const sound = createSound(table, { onReady: () => table.send("can-speak") });
const countdown = createCountdown(sound, draw);
const sender = createSender(draw);
const setup = createSetup(table, sender);
const checkUnjudged = followUnjudged(table);
let wasAskedToSetUp = false;
let picture = null;

const now = () => Math.max(table.view?.t ?? 0, table.game.info.end);
const flip = reporting((switches) => api("PATCH", "/api/live", switches));

function onChange(part, fresh) {
  const { game, status } = table;
  if (part === "game") {
    sound.announce(fresh);
    const stalls = fresh.some((verdict) => verdict.kind === "stall" && !verdict.withdrawn);
    if (stalls && game.info.settings.countdown && isStalled(game) && !game.standing.awaiting_slap)
      countdown.start();
    else if (fresh.length) countdown.stop();
    drawScores(game);
    drawMatch(byId("match"), game);
    drawLog(table);
    drawTakeover(game);
    showPicture();
    sender.follow(game.info.settings.camera === "browser");
  }
  if (game && part !== "view") checkUnjudged();
  if (part === "status" && (status.paused || status.no_game)) countdown.stop();
  if (part === "online" && table.online && sound.isReady()) table.send("can-speak");
  if (part === "status" && (status.muted || !status.speaker)) sound.hush();
  if (part === "status" && status.needs_setup && isOwner(table) && !wasAskedToSetUp) {
    wasAskedToSetUp = true;
    openSetup();
  }
  draw();
}

function draw() {
  const { game, status, view } = table;
  if (!game || !status) return;
  drawCall(game, view, now());
  const piles = pilesNow(table);
  const marked = highlights(game, piles, pressingFoul(game, now()));
  if (!status.no_game) drawPiles(table, piles, marked, now);
  drawNoGame(table);
  drawStatus(table);
  drawNotices(table, sender, { openSetup, recount });
  document.body.classList.toggle("guest", !isOwner(table));
  const isCurrent = view?.piles.length && (status.is_file || !status.paused);
  stage.showMarks(isCurrent ? { ...view, piles } : null, marked, game.info.settings.crop);
  setup.draw();

  const signal = (status.paused && "Paused") || countdown.word || (isStalled(game) && "Stall");
  byId("signal").hidden = !signal;
  byId("signal").textContent = signal || "";
  byId("stage").classList.toggle("stalled", isStalled(game));
  byId("pause").firstChild.textContent = status.paused ? "Resume" : "Pause";
  byId("sound").firstChild.textContent = status.muted ? "Unmute" : status.speaker ? "Mute" : "Sound here";
  byId("sound").classList.toggle("primary", !status.muted && !sound.isReady());
}

function showPicture() {
  if (!picture) return;
  stage.showPicture(picture, table.game?.info.settings.crop);
  setup.showPicture(picture);
}

async function openSetup() {
  await setup.open();
  showPicture();
}

function recount() {
  openCounts(table.game, table.game.standing, now());
}

function toggleSound() {
  const { muted, speaker } = table.status;
  if (muted || speaker) flip({ muted: !muted });
  if (!speaker) table.send("speak-here");
}

/** An action on the call that is on show, if it `applies` to that call. */
const onCall = (applies, act) => () => {
  const call = shownCall(table.game, now());
  if (call && applies(call)) act(table.game, call);
};

const ACTIONS = [
  { key: "p", id: "pause", does: "Pause or resume", act: () => flip({ paused: !table.status.paused }) },
  { key: "m", id: "sound", does: "Mute or unmute", act: toggleSound },
  { key: "o", does: "Overrule the call", act: onCall(canOverrule, overrule) },
  { key: "e", does: "See the call's evidence", act: onCall(() => true, openVerdict) },
  ...SEATS.map((seat, n) => ({
    key: String(n + 1),
    get does() {
      return `Give a close slap to ${playerName(table.game, seat)}`;
    },
    applies: () => playersOf(table.game).includes(seat),
    act: onCall(isTooClose, (game, call) => settleSlap(game, call, seat)),
  })),
  { key: "a", id: "add-move", does: "Add a missed move", act: () => openAddMove(table.game, now()) },
  { key: "c", id: "counts", does: "Correct the counts", act: recount },
  { key: "u", id: "undo", does: "Undo the last change", act: () => undo(table.game) },
  { key: "y", id: "redo", does: "Redo it", act: () => redo(table.game) },
  {
    key: "r",
    does: "Count down to a spit",
    applies: () => hasSpits(table.game.description) && !table.status.paused,
    act: () => countdown.start(true),
  },
  { key: "n", does: NO_GAME, act: () => toggleNoGame(table) },
  { key: "s", id: "setup", does: "Setup", applies: () => isOwner(table), act: openSetup },
  { key: "?", id: "more", does: "This menu", act: () => openMenu(table, ACTIONS.filter(isOffered)) },
];

const isOffered = ({ applies }) => table.status && (applies?.() ?? true);
const whenOffered = (action) => () => isOffered(action) && action.act();
onKeys(Object.fromEntries(ACTIONS.map((action) => [action.key, whenOffered(action)])));
for (const action of ACTIONS) if (action.id) byId(action.id).onclick = whenOffered(action);

rulesLoaded.then(draw);
followPictures(async (jpeg) => {
  const next = await createImageBitmap(jpeg);
  picture?.close();
  picture = next;
  showPicture();
});
