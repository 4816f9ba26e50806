// The fields for a game, its house rules and its players.

import { el, field, fill, select } from "./dom.js";

const MAX_NAME_LENGTH = 40;

/**
 * `choices` is the answer to GET /api/choices. `read()` gives { game, rules, names }.
 * `fixedGame` leaves out the choice of game. `maySwap` is asked before the names change places.
 */
export function gameForm(choices, settings, { fixedGame = false, maySwap = () => true } = {}) {
  const games = select(
    "game",
    choices.games.map((game) => [game.name, game.title]),
    settings.game,
  );
  const rules = el("div", { class: "stack" });
  const [a, b] = ["A", "B"].map((player) => {
    const name = settings.names?.[player] ?? player;
    const value = name === player ? "" : name;
    return el("input", {
      name: `name-${player}`,
      maxlength: MAX_NAME_LENGTH,
      placeholder: player,
      value,
      autocomplete: "off",
    });
  });

  function showRules() {
    const chosen = games.value === settings.game ? settings.rules : {};
    const [first, ...others] = choices.games
      .find((game) => game.name === games.value)
      .house_rules.map((rule) => {
        const control = select(rule.name, Object.entries(rule.values), chosen?.[rule.name] ?? rule.default);
        control.title = rule.description;
        return field(rule.name === "finish" ? "How does this table finish a round?" : rule.title, control);
      });
    const more = el(
      "details",
      {},
      el("summary", {}, "More house rules"),
      el("div", { class: "rules" }, others),
    );
    fill(rules, first, more);
  }

  async function swap() {
    if (!(await maySwap())) return;
    [a.value, b.value] = [b.value, a.value];
    a.dispatchEvent(new Event("change", { bubbles: true }));
  }

  games.onchange = showRules;
  showRules();
  const seats = settings.swap_sides ? ["Top or right", "Bottom or left"] : ["Bottom or left", "Top or right"];
  const players = el(
    "div",
    { class: "row players" },
    field(`${seats[0]} player`, a),
    field(`${seats[1]} player`, b),
    el("button", { type: "button", onclick: swap }, "Swap sides"),
  );
  return {
    node: el("div", { class: "stack" }, players, !fixedGame && field("Game", games), rules),
    read: () => ({
      game: games.value,
      rules: Object.fromEntries(
        [...rules.querySelectorAll("select")].map(({ name, value }) => [name, value]),
      ),
      names: { A: a.value, B: b.value },
    }),
  };
}
