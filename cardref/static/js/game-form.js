// The fields for a game, its house rules and its players.

import { api } from "./api.js";
import { layoutPicture } from "./diagram.js";
import { checkbox, el, field, fill, select } from "./dom.js";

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

/**
 * `choices` is the answer to GET /api/choices. `read()` gives { game, rules, names, best_of, scoring }.
 * `fixedGame` leaves out the choice of game. `maySwap` is asked before the names change places.
 * `onGame` is given each game as it is chosen.
 */
export function gameForm(choices, settings, { fixedGame = false, maySwap = () => true, onGame } = {}) {
  const games = select(
    "game",
    choices.games.map((game) => [game.name, game.title]),
    settings.game,
  );
  const rules = el("div", { class: "stack" });
  const known = knownPlayers();
  const lengths = [...new Set([...MATCH_LENGTHS, settings.best_of ?? 1])];
  const bestOf = select(
    "best-of",
    lengths.map((n) => [n, n > 1 ? `Best of ${n}` : "Single games"]),
    settings.best_of ?? 1,
  );
  const scoring = select("scoring", SCORINGS, settings.scoring);
  const scoredBy = field("Scored by", scoring);
  const showScoring = () => (scoredBy.hidden = bestOf.value === "1" || !rules.querySelector("[name=payoff]"));
  const [a, b] = ["A", "B"].map((player) => {
    const name = settings.names?.[player] ?? player;
    const value = name === player ? "" : name;
    return el("input", {
      name: `name-${player}`,
      maxlength: MAX_NAME_LENGTH,
      placeholder: player,
      value,
      autocomplete: "off",
      list: known.id,
    });
  });

  let fields = [];

  function showRules() {
    const chosen = games.value === settings.game ? settings.rules : {};
    const game = choices.games.find(({ name }) => name === games.value);
    fields = game.house_rules.map((rule) => [
      rule.name,
      ruleField(rule, chosen?.[rule.name] ?? rule.default),
    ]);
    const [first, ...others] = fields.map(([, { node }]) => node);
    const more = el(
      "details",
      {},
      el("summary", {}, "More house rules"),
      el("div", { class: "rules" }, others),
    );
    fill(rules, !fixedGame && layoutPicture(game.presentation), first, others.length > 0 && more);
    onGame?.(game);
    showScoring();
  }

  async function swap() {
    if (!(await maySwap())) return;
    [a.value, b.value] = [b.value, a.value];
    a.dispatchEvent(new Event("change", { bubbles: true }));
  }

  games.onchange = showRules;
  bestOf.onchange = showScoring;
  showRules();
  const seats = settings.swap_sides ? ["Top or right", "Bottom or left"] : ["Bottom or left", "Top or right"];
  const players = el(
    "div",
    { class: "row players" },
    field(`${seats[0]} player`, a),
    field(`${seats[1]} player`, b),
    el("button", { type: "button", onclick: swap }, "Swap sides"),
  );
  const played = el(
    "div",
    { class: "row" },
    !fixedGame && field("Game", games),
    field("Match", bestOf),
    scoredBy,
  );
  return {
    node: el("div", { class: "stack" }, players, known, played, rules),
    read: () => ({
      game: games.value,
      rules: Object.fromEntries(fields.map(([name, { read }]) => [name, read()])),
      names: { A: a.value, B: b.value },
      best_of: Number(bestOf.value),
      scoring: scoring.value,
    }),
  };
}
