// The latest call in large type, and what takes the picture's place when play stops.

import { headline, isTooClose, kindOf, sign } from "../calls.js";
import { cardFace, cardName } from "../cards.js";
import { canOverrule, contenders, openVerdict, overrule, settleButtons } from "../corrections.js";
import { byId, clock, el, fill } from "../dom.js";
import { photoFinish } from "../finish.js";
import { saveFinishButton } from "../highlights.js";
import { finishOf, pileName, playerName } from "../report.js";
import { disputes, isStalled, latestCall } from "./standing.js";

// A call that needs nothing done stays bright for a while, and then dim for a while longer.
const BRIGHT_SECONDS = 6;
const LINGER_SECONDS = 30;
// In a game of turns, once play has gone on, the players need the panel back sooner.
const PASSED_SECONDS = 3;

const drawn = new Map();
let dismissed = null;

/** Redraw a node only when its subject changes, so that focus, replays and screen readers are left alone. */
function redraw(node, subject, draw) {
  const gist = JSON.stringify(subject);
  if (drawn.get(node) !== gist) fill(node, draw());
  drawn.set(node, gist);
}

const playsSince = (game, call) =>
  game.verdicts.filter(
    ({ kind, t, withdrawn }) => ["play", "spit"].includes(kind) && t > call.t && !withdrawn,
  );

function isPressing(game, call, now) {
  const { round_over, game_over, awaiting_slap, turn } = game.standing;
  if (call.withdrawn) return false;
  if (call.kind === "stall") return isStalled(game);
  const isLatest = playsSince(game, call).length === 0;
  if (!["illegal", "late"].includes(call.kind)) {
    // Where play goes on after a slap, it is on show until the next card.
    return round_over || game_over || awaiting_slap || (Boolean(turn) && isLatest);
  }
  const isTakenBack = game.verdicts.findLast(({ kind }) => kind === "take_back")?.t > call.t;
  const seconds = turn && !isLatest ? PASSED_SECONDS : BRIGHT_SECONDS;
  return disputes(game).some(({ verdict }) => verdict === call) || (now - call.t < seconds && !isTakenBack);
}

/** The call to show, if there is one that still says something. A stall that has passed would mislead. */
export function shownCall(game, now) {
  const call = game.info.declared ? undefined : latestCall(game);
  if (!call || isPressing(game, call, now)) return call;
  // In a game of turns, whose turn it is matters more than a call that has been dealt with.
  if (game.standing.turn) return undefined;
  const lingers = call.withdrawn ? call.kind !== "stall" : ["illegal", "late"].includes(call.kind);
  return lingers && now - call.t < LINGER_SECONDS && !game.standing.awaiting_slap ? call : undefined;
}

/** The foul that is on show in full colour, unless a fair card now lies on its pile and would get the blame. */
export function pressingFoul(game, now) {
  const call = shownCall(game, now);
  if (call?.kind !== "illegal" || !isPressing(game, call, now)) return undefined;
  return playsSince(game, call).some(({ pile }) => pile === call.pile) ? undefined : call;
}

function quietWords(game, view) {
  const { turn, went_out, awaiting_slap, prompts } = game.standing;
  const { declared } = game.info;
  if (declared) {
    const title = declared.winner ? `${playerName(game, declared.winner)} wins` : "A draw";
    return [title, declared.forfeit ? `The ${declared.forfeit} was forfeited.` : "As the players declared."];
  }
  const last = game.verdicts.findLast((verdict) => !verdict.withdrawn && verdict.kind !== "illegal");
  if (awaiting_slap && went_out) return [`${playerName(game, went_out)} is out`, "Waiting for the slap."];
  const asked = Object.entries(prompts).map(([player, words]) => `${playerName(game, player)}: ${words}.`);
  if (turn) return [`${playerName(game, turn)} to play`, asked.join(" ") || last?.sentence];
  if (asked.length) return [asked[0], last?.sentence];
  if (last && !["round_over", "slap"].includes(last.kind)) return ["Play on", last.sentence];
  if (view?.piles.length) return ["Ready", "The piles are in view. Begin when you like."];
  return ["Deal the cards", "The referee finds the piles by itself."];
}

function reason(game, call) {
  const result =
    call.kind === "slap" &&
    call.player &&
    game.verdicts.findLast((each) => ["pile_won", "round_over"].includes(each.kind) && !each.withdrawn);
  if (!result?.cards || result.t < call.t) return call.sentence;
  const totals = Object.entries(result.cards).map(
    ([player, count]) => `${playerName(game, player)} ${count}`,
  );
  return `${call.sentence} Cards now: ${totals.join(", ")}.`;
}

function actions(game, call) {
  const open = () => openVerdict(game, call);
  const image = call.evidence && el("img", { src: call.evidence, alt: "" });
  const buttons = [
    canOverrule(call) &&
      el("button", { type: "button", onclick: () => overrule(game, call) }, "Overrule", el("kbd", {}, "O")),
    isTooClose(call) && settleButtons(game, call, contenders(game, call)),
    (image || call.kind === "slap") &&
      el("button", { type: "button", onclick: open }, "Evidence", el("kbd", {}, "E")),
  ];
  const thumbnail = el(
    "button",
    { type: "button", class: "thumbnail", "aria-label": "Enlarge the evidence", onclick: open },
    image,
  );
  return [
    image && (call.kind !== "slap" || Boolean(game.standing.turn)) && thumbnail,
    el("div", { class: "stack" }, buttons),
  ];
}

export function drawCall(game, view, now) {
  const call = shownCall(game, now);
  const pressing = Boolean(call) && isPressing(game, call, now);
  const [title, sentence] = call ? [headline(game, call), reason(game, call)] : quietWords(game, view);
  byId("call").dataset.tone = call && !call.withdrawn ? kindOf(call).tone : "quiet";
  byId("call").classList.toggle("pressing", pressing);
  // Routine play would make a screen reader chatter.
  byId("call-words").ariaLive = call ? "assertive" : "off";
  redraw(byId("call-words"), [title, sentence, call?.id, pressing], () => [
    call &&
      !pressing &&
      el("p", { class: "eyebrow" }, `${call.withdrawn ? "Withdrawn" : "Last call"} · ${clock(call.t)}`),
    el("h2", {}, call && sign(call), el(call?.withdrawn ? "s" : "span", {}, title)),
    el("p", { class: "reason" }, call?.withdrawn ? el("s", {}, sentence) : sentence),
  ]);
  redraw(byId("call-actions"), [game.info.id, call], () => call && actions(game, call));
}

function putBack(game, fouls) {
  // The last card laid is the first to come off.
  const steps = fouls
    .toReversed()
    .map(({ owner, card, pile, home }) =>
      el(
        "li",
        {},
        cardFace(card),
        el(
          "p",
          {},
          `${playerName(game, owner)}: take the ${card ? cardName(card) : "card"} from ${pileName(game, pile)}`,
          el("b", {}, `→ back to ${pileName(game, home)}`),
        ),
      ),
    );
  return [el("h2", {}, "Stop"), el("ol", { class: "put-back" }, steps)];
}

function finishPanel(game, slap) {
  const close = () => {
    dismissed = `${game.info.id} ${finishOf(game, slap)}`;
    drawTakeover(game);
  };
  const button = el("button", { type: "button", class: "small", onclick: close }, "Back to the table");
  const buttons = el("div", { class: "row" }, saveFinishButton(game, slap, "small"), button);
  return [
    el("div", { class: "dialog-head" }, el("h2", {}, "Photo finish"), buttons),
    photoFinish(game, slap),
  ];
}

export function drawTakeover(game) {
  const node = byId("takeover");
  const { round_over, awaiting_slap, game_over } = game.standing;
  const fouls = game.info.settings.stop_on_foul
    ? disputes(game).filter(({ verdict }) => verdict.kind === "illegal")
    : [];
  const slap = game.verdicts.findLast((verdict) => verdict.kind === "slap" && !verdict.withdrawn);
  const isLatest = slap && !game.verdicts.some(({ kind, t }) => kind === "play" && t > slap.t + 2);
  const event = isLatest && (round_over || awaiting_slap || game_over) && finishOf(game, slap);
  const finish = event && `${game.info.id} ${event}`;
  const shows = fouls.length ? "stop" : finish && finish !== dismissed ? "finish" : "";
  node.hidden = !shows;
  node.dataset.shows = shows;
  redraw(node, [shows, fouls, finish, finish && slap, game.info.settings.names], () =>
    shows === "stop" ? putBack(game, fouls) : shows && finishPanel(game, slap),
  );
}
