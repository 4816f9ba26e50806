// The fields for a game, its house rules and its players.

import { api } from "./api.js";
import { layoutPicture } from "./diagram.js";
import { checkbox, el, field, fill, select } from "./dom.js";
import { SEATS, seatBadge } from "./players.js";

const RECOGNISE = "Recognise it from the table";
const MAX_NAME_LENGTH = 40;
const MATCH_LENGTHS = [1, 3, 5, 7, 9];
const SCORINGS = [
  ["games", "Games won"],
  ["cards", "The loser's pay-off cards left"],
];

/** Suggestions for a name field. They only save typing, so a field does without them if they do not come. */
export function knownPlayers() {
  const list = el("datalist", { id: "known-players" });
  const suggest = (names) =>
    fill(
      list,
      names.map((name) => new Option(name)),
    );
  api("GET", "/api/players").then(suggest, () => {});
  return list;
}

/** { node, read } for one house rule. */
function ruleField(rule, value) {
  if (!rule.several) {
    const control = select(rule.name, Object.entries(rule.values), value);
    control.title = rule.description;
    return { node: field(rule.question || rule.title, control), read: () => control.value };
  }
  const boxes = Object.entries(rule.values).map(([each, label]) =>
    checkbox(label, { name: rule.name, value: each, checked: value.split(",").includes(each) }),
  );
  const node = el("fieldset", { class: "several" }, el("legend", {}, rule.title), boxes);
  return { node, read: () => [...node.querySelectorAll(":checked")].map((box) => box.value).join(",") };
}

/** A name for each seat. `show(count)` says how many are playing. */
function nameFields(settings, maySwap) {
  const known = knownPlayers();
  const inputs = SEATS.map((seat) => {
    const name = settings.names?.[seat] ?? seat;
    return el("input", {
      name: `name-${seat}`,
      maxlength: MAX_NAME_LENGTH,
      placeholder: seat,
      value: name === seat ? "" : name,
      autocomplete: "off",
      list: known.id,
    });
  });
  const sides = settings.swap_sides ? ["Top or right", "Bottom or left"] : ["Bottom or left", "Top or right"];
  const node = el("div", { class: "row players" });
  let playing = [];

  async function swap() {
    if (!(await maySwap())) return;
    const [a, b] = inputs;
    [a.value, b.value] = [b.value, a.value];
    a.dispatchEvent(new Event("change", { bubbles: true }));
  }

  function show(count) {
    if (count === playing.length) return;
    playing = SEATS.slice(0, count);
    const label = (seat, n) =>
      el("span", { "data-player": seat }, count > 2 ? ["Player ", seatBadge(seat)] : `${sides[n]} player`);
    fill(
      node,
      playing.map((seat, n) => field(label(seat, n), inputs[n])),
      count > 2
        ? el("p", { class: "muted" }, "Clockwise, from the player nearest the bottom of the picture.")
        : el("button", { type: "button", onclick: swap }, "Swap sides"),
      known,
    );
  }

  function reorder(seats) {
    const names = seats.map((seat) => inputs[SEATS.indexOf(seat)].value);
    for (const [n, name] of names.entries()) inputs[n].value = name;
  }

  const read = () => Object.fromEntries(playing.map((seat, n) => [seat, inputs[n].value]));
  return { node, show, reorder, read };
}

/** The fields for a game's house rules. Those that it puts as questions, or else its first, are on show. */
function ruleFields(rules, chosen) {
  const fields = rules.map((rule) => ({ rule, ...ruleField(rule, chosen?.[rule.name] ?? rule.default) }));
  const first = fields.find(({ rule }) => rule.name !== "players");
  const isOnShow = (each) => each === first || each.rule.question;
  const others = fields.filter((each) => !isOnShow(each)).map(({ node }) => node);
  return {
    nodes: [
      fields.filter(isOnShow).map(({ node }) => node),
      others.length > 0 &&
        el("details", {}, el("summary", {}, "More house rules"), el("div", { class: "rules" }, others)),
    ],
    read: () => Object.fromEntries(fields.map(({ rule, read }) => [rule.name, read()])),
  };
}

/**
 * `choices` is the answer to GET /api/choices. `read()` gives { game, rules, names, best_of, scoring }.
 * `fixedGame` leaves out the choice of game, and `noRules` the house rules.
 * `maySwap` is asked before the names change places. `onGame` is given each game as it is chosen.
 *
 * `recognise` offers to leave the game to the table, which is a `game` of null. The rules on show are then
 * those of the settings given to `expect`, if any have been.
 */
export function gameForm(choices, settings, options = {}) {
  const { fixedGame, noRules, maySwap = () => true, onGame, recognise } = options;
  const titles = choices.games.map((game) => [game.name, game.title]);
  const games = select("game", [...(recognise ? [["", RECOGNISE]] : []), ...titles], settings.game ?? "");
  const names = nameFields(settings, maySwap);
  const rules = el("div", { class: "stack", hidden: noRules });
  const lengths = [...new Set([...MATCH_LENGTHS, settings.best_of ?? 1])];
  const bestOf = select(
    "best-of",
    lengths.map((n) => [n, n > 1 ? `Best of ${n}` : "Single games"]),
    settings.best_of ?? 1,
  );
  const scoring = select("scoring", SCORINGS, settings.scoring);
  const scoredBy = field("Scored by", scoring);
  const count = el("div");
  let expected = settings;
  let [counted, others] = [];

  const readRules = () => ({ ...counted.read(), ...others.read() });

  function showTheRest() {
    scoredBy.hidden = bestOf.value === "1" || !("payoff" in readRules());
    names.show(Number(readRules().players ?? 2));
  }

  function showRules() {
    const name = games.value || expected.game;
    const game = choices.games.find((each) => each.name === name);
    const isCount = (rule) => rule.name === "players";
    const counts = (game ? [game] : choices.games).flatMap((each) => each.house_rules.filter(isCount));
    // The same people are likely to play the next game too.
    counted = ruleFields(counts.slice(0, 1), { ...expected.rules, ...counted?.read() });
    others = ruleFields(
      game?.house_rules.filter((rule) => !isCount(rule)) ?? [],
      name === expected.game ? expected.rules : {},
    );
    fill(count, counted.nodes);
    count.hidden = !counts.length;
    const note = game && !games.value && `Unless the table shows another game, this is ${game.title}.`;
    fill(
      rules,
      note && el("p", { class: "muted" }, note),
      game && !fixedGame && layoutPicture(game.presentation),
      others.nodes,
    );
    if (game) onGame?.(game);
    showTheRest();
  }

  games.onchange = showRules;
  bestOf.onchange = count.onchange = showTheRest;
  showRules();
  const played = el(
    "div",
    { class: "row" },
    !fixedGame && field("Game", games),
    field("Match", bestOf),
    scoredBy,
  );
  return {
    node: el("div", { class: "stack" }, played, count, names.node, rules),
    reorderNames: names.reorder,
    expect(next) {
      if (games.value || next.game === expected.game) return;
      [expected, counted] = [next, undefined];
      showRules();
    },
    read() {
      const { players, ...rest } = readRules();
      // Two can play any game, so until the game is known that number is no house rule.
      const isRule = players && (games.value || expected.game || players !== "2");
      return {
        game: games.value || null,
        rules: isRule ? { players, ...rest } : rest,
        names: names.read(),
        best_of: Number(bestOf.value),
        scoring: scoring.value,
      };
    },
  };
}
