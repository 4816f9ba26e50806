// The players' last word. Each function takes the game, and `onReport` to be given the corrected one.

import { api, inTurn } from "./api.js";
import { headline, isTooClose } from "./calls.js";
import { cardFace, cardName, RANKS, SUITS } from "./cards.js";
import { clock, el, field, openDialog, reporting, select, toast } from "./dom.js";
import { photoFinish } from "./finish.js";
import { saveFinishButton } from "./highlights.js";
import { roundResult } from "./piles.js";
import { gamePath, pileName, playerName, playersOf } from "./report.js";
import { wrongCallButton } from "./wrong-call.js";

// Later than this after a slap, a second hand no longer changes the round's result.
const RACE_SECONDS = 1.001;
const MOST_CARDS = 108;

// The requests that await an answer, and the dialogs that they were made in.
const waiting = new Set();
const apiInTurn = inTurn(api);

/** A double click makes one change. Another change need not wait: a live page shows this one before its answer. */
const send = reporting(async (method, path, body, onReport) => {
  const dialogs = [...document.querySelectorAll("dialog[open]")];
  const mine = [JSON.stringify([path, body]), ...dialogs];
  if (mine.some((each) => waiting.has(each))) return;
  for (const each of mine) waiting.add(each);
  try {
    const report = await apiInTurn(method, path, body);
    for (const dialog of dialogs) dialog.close();
    onReport?.(report);
  } finally {
    for (const each of mine) waiting.delete(each);
  }
});

const correct = (game, correction, onReport) =>
  send("POST", `${gamePath(game)}/corrections`, correction, onReport);

// The answer to a first click can come before the second, which would then look like a new wish.
let isRepeat = false;
addEventListener("click", (click) => (isRepeat = click.detail > 1), true);
addEventListener("keydown", (key) => (isRepeat = key.repeat), true);

/** Nothing is done if the game has changed meanwhile, as on another screen. */
function step(game, method, route, say, onReport) {
  if (isRepeat) return;
  const path = `${gamePath(game)}/corrections/${route}?corrections=${game.corrections}`;
  return send(method, path, undefined, (report) => {
    onReport?.(report);
    toast(say(report));
  });
}

export const undo = (game, onReport) =>
  step(game, "DELETE", "last", (now) => `Undone: ${now.redo}.`, onReport);

export const redo = (game, onReport) => step(game, "POST", "redo", (now) => `Redone: ${now.undo}.`, onReport);

export const canOverrule = (verdict) =>
  ["illegal", "late", "stall"].includes(verdict.kind) && !verdict.withdrawn;

export function overrule(game, verdict, onReport) {
  return correct(game, { kind: "overrule", verdict_id: verdict.id }, onReport);
}

export function settleSlap(game, verdict, player, onReport) {
  return correct(game, { kind: "settle_slap", event_id: verdict.events[0], player }, onReport);
}

const button = (label, onclick, kind) => el("button", { type: "button", class: kind, onclick }, label);

/** Those who raced. If the camera saw only one hand, the other may have been anybody's. */
export const contenders = (game, { racers }) => (racers.length > 1 ? racers : playersOf(game));

/** A button for each of these players, but the one who has the slap. */
export function settleButtons(game, verdict, players, onReport) {
  if (verdict.kind !== "slap" || verdict.withdrawn) return [];
  return players
    .filter((player) => player !== verdict.player)
    .map((player) =>
      button(
        `${playerName(game, player)} was first`,
        () => settleSlap(game, verdict, player, onReport),
        isTooClose(verdict) && contenders(game, verdict).includes(player) && "primary",
      ),
    );
}

function deck(onCard) {
  const cards = Object.keys(SUITS).flatMap((suit) => RANKS.map((rank) => rank + suit));
  const pick = (card) =>
    el(
      "button",
      // The second click of a double click on what opened this must not choose a card.
      { type: "button", "aria-label": cardName(card), onclick: (click) => click.detail < 2 && onCard(card) },
      cardFace(card),
    );
  return el("div", { class: "deck" }, cards.map(pick));
}

function openFixCard(game, event, onReport) {
  const fix = (card) => correct(game, { kind: "fix_card", event_id: event.id, card }, onReport);
  openDialog("Which card was it?", deck(fix));
}

/** A verdict with its evidence, and the ways to put it right. */
export const openVerdict = reporting(async (game, verdict, onReport) => {
  const events = verdict.withdrawn ? [] : await api("GET", `${gamePath(game)}/events`);
  const event = events.find(({ id }) => id === verdict.events[0]);
  const isOwnEvent = event && !["stall", "round_over", "game_over"].includes(verdict.kind);
  const remove = () => correct(game, { kind: "remove_event", event_id: event.id }, onReport);
  const finish = photoFinish(game, verdict);
  const actions = [
    canOverrule(verdict) &&
      button(
        verdict.kind === "stall" ? "Overrule: play can go on" : "Overrule: it was fair",
        () => overrule(game, verdict, onReport),
        "primary",
      ),
    settleButtons(game, verdict, playersOf(game), onReport),
    isOwnEvent && "card" in event && button("It was another card", () => openFixCard(game, event, onReport)),
    isOwnEvent && button("It never happened", remove),
    finish && !verdict.withdrawn && saveFinishButton(game, verdict),
    wrongCallButton(game, verdict),
  ];
  const content = [
    el("p", {}, `${clock(verdict.t)} · `, verdict.withdrawn && "Withdrawn: ", verdict.sentence),
    finish ??
      (verdict.evidence && el("img", { class: "evidence", src: verdict.evidence, alt: "The table then" })),
    el("div", { class: "row" }, actions),
  ];
  openDialog(headline(game, verdict), content, { wide: Boolean(finish) });
});

/** The correction that changes the card on a pile: a misreading is put right where it began. */
function correctionOfTop(events, pile, t, top) {
  const lands = (event) => [event.target, event.pile, `${event.player} ${event.pile}`].includes(pile.name);
  const dealt = (event) => event.kind === "deal" && event.player === pile.name[0];
  const position = Number(pile.name[1]) - 1;
  const last = events.findLast(
    (event) =>
      event.t <= t && (dealt(event) || ("card" in event && lands(event)) || event.source === pile.name),
  );
  const read = last && (dealt(last) ? last.cards[position] : lands(last) ? last.card : undefined);
  if (top.length === 2 && pile.state === "face_up" && read === pile.card) {
    return { kind: "fix_card", event_id: last.id, card: top, position: dealt(last) ? position : 0 };
  }
  return { kind: "add_event", event: { kind: "see", t, pile: pile.name, top } };
}

/** Say what really lies on a pile at the time `t`. */
export function openPile(game, pile, t, onReport) {
  const say = reporting(async (top) => {
    const events = await api("GET", `${gamePath(game)}/events`);
    await correct(game, correctionOfTop(events, pile, t, top), onReport);
  });
  const others = [button("A face-down card", () => say("down")), button("Nothing", () => say("empty"))];
  openDialog(`What is on ${pileName(game, pile.name)}?`, [deck(say), el("div", { class: "row" }, others)]);
}

const TIME = String.raw`\s*(\d+:){0,2}\d+([.,]\d+)?\s*`;
// Far enough before another move not to count as landing with it.
const BEFORE_SECONDS = 0.2;

const readTime = (text) =>
  text
    .replace(",", ".")
    .split(":")
    .reduce((sum, part) => sum * 60 + Number(part), 0);

/** Add a move that the camera missed, by default at the time `t`. */
export function openAddMove(game, t, onReport) {
  const numbered = game.description.piles.filter((name) => /^[A-G]\d/.test(name));
  const piles = (names) => names.map((name) => [name, pileName(game, name)]);
  const recent = game.verdicts.filter((verdict) => !verdict.withdrawn).reverse();
  const when = el("input", {
    name: "t",
    value: clock(t),
    required: true,
    pattern: TIME,
    title: "A time such as 1:07.5",
    autocomplete: "off",
  });
  const moments = select("moment", [
    [clock(t), `Now (${clock(t)})`],
    ...recent.map((verdict) => [
      clock(verdict.t - BEFORE_SECONDS),
      `Just before ${clock(verdict.t)}: ${verdict.sentence}`,
    ]),
  ]);
  moments.onchange = () => (when.value = moments.value);

  const players = select(
    "player",
    playersOf(game).map((player) => [player, playerName(game, player)]),
  );
  const sources = el("select", { name: "source" });
  players.onchange = () => {
    const names = [...numbered.filter((name) => name[0] === players.value), ...game.description.sources];
    sources.replaceChildren(...piles(names).map(([name, label]) => new Option(label, name)));
  };
  players.onchange();
  const form = el(
    "form",
    { class: "stack", onsubmit: (event) => event.preventDefault() },
    el(
      "div",
      { class: "row" },
      field("Who", players),
      field("From", sources),
      field("To", select("target", piles(numbered))),
    ),
    el("div", { class: "when" }, field("When", moments), field("Time", when)),
    el("p", {}, "Then choose the card:"),
    deck((card) => {
      if (!form.reportValidity()) return;
      const { player, source, target } = Object.fromEntries(new FormData(form));
      const at = when.value === clock(t) ? t : readTime(when.value);
      const event = { kind: "move", t: at, player, card, source, target };
      correct(game, { kind: "add_event", event }, onReport);
    }),
  );
  openDialog("Add a missed move", form);
}

/** Tell the referee how many cards each player holds at the time `t`, when the game stood as `standing`. */
export function openCounts(game, standing, t, onReport) {
  const result = roundResult(game, standing, t);
  const { recounted, recount_question, rounds } = game.description;
  const players = playersOf(game);
  const inputs = players.map((player) => {
    const value = result ? result.cards?.[player] : standing?.counts[player]?.[recounted];
    return el("input", { type: "number", min: 0, max: MOST_CARDS, required: true, value });
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const at = result ? Math.max(t, result.t + RACE_SECONDS) : t;
    const counts = players.map((player, index) => [player.toLowerCase(), Number(inputs[index].value)]);
    correct(game, { kind: "set_counts", t: at, ...Object.fromEntries(counts) }, onReport);
  };
  const isBetweenRounds = rounds && (standing?.round_over || standing?.awaiting_slap);
  const form = el(
    "form",
    { class: "stack", onsubmit },
    el(
      "p",
      {},
      isBetweenRounds ? "How many cards does each player hold for the next round?" : recount_question,
    ),
    el(
      "div",
      { class: "row" },
      players.map((player, index) => field(playerName(game, player), inputs[index])),
    ),
    el("button", { class: "primary" }, "Save the counts"),
  );
  openDialog("Correct the counts", form);
}
