// Results that people give: a declared winner, a forfeit, a game that was not filmed.

import { api } from "../api.js";
import { el, field, fill, openDialog, reporting, select } from "../dom.js";
import { gameForm } from "../game-form.js";

// Games that are typed in one after another were probably played on one day.
const SITTING_MS = 15 * 60 * 1000;

/** `describe(settings)` fits the choices to the players and the match. `read()` gives the API's `Declared`. */
function resultFields(declared) {
  const outcome = select("outcome", []);
  const left = el("input", { type: "number", min: 1, max: 47, value: declared?.cards_left });
  const cards = field("Pay-off cards that the loser had left", left);

  function describe({ names, rules, best_of: bestOf }) {
    const name = (seat) => names[seat] || seat;
    const seats = Object.keys(names);
    const ways = (seat) => {
      const loser = seats.length === 2 && name(seats.find((other) => other !== seat));
      return [
        new Option(`${name(seat)} won`, seat),
        loser && new Option(`${loser} forfeits the game`, `${seat} game`),
        loser && bestOf > 1 && new Option(`${loser} forfeits the match`, `${seat} match`),
      ];
    };
    const given = declared && [declared.winner ?? "draw", declared.forfeit ?? ""].join(" ").trim();
    const chosen = outcome.value || given;
    fill(outcome, seats.map(ways), new Option("A draw", "draw"));
    outcome.value = [...outcome.options].some(({ value }) => value === chosen) ? chosen : "A";
    cards.hidden = !("payoff" in rules);
  }

  function read() {
    const [winner, forfeit] = outcome.value.split(" ");
    if (winner === "draw") return { winner: null };
    return { winner, forfeit, cards_left: (!cards.hidden && Number(left.value)) || null };
  }
  return { nodes: [field("Result", outcome), cards], describe, read };
}

/** The button rests while it saves, so that a double click enters one game. */
function openSaving(title, content, save, onSaved) {
  const button = el("button", { class: "primary" }, "Save the result");
  const onsubmit = reporting(async (event) => {
    event.preventDefault();
    button.disabled = true;
    await save().finally(() => (button.disabled = false));
    dialog.close();
    await onSaved?.();
  });
  const dialog = openDialog(title, el("form", { class: "stack", onsubmit }, content, button));
  return dialog;
}

export function openDeclare(info, onSaved) {
  const path = `/api/games/${info.id}/result`;
  const result = resultFields(info.declared);
  result.describe(info.settings);
  const onclick = reporting(async () => {
    await api("DELETE", path);
    dialog.close();
    await onSaved?.();
  });
  const content = [
    el("p", { class: "muted" }, "This stands in place of the result that the referee saw."),
    result.nodes,
    info.declared && el("button", { type: "button", onclick }, "Take back the declared result"),
  ];
  const dialog = openSaving("Declare the result", content, () => api("PUT", path, result.read()), onSaved);
}

// Swedish dates are written as a date field wants them.
const dayOf = (moment) => new Date(moment).toLocaleDateString("sv");

function openEntry(title, choices, { settings, declared, played }, send, onSaved) {
  const game = gameForm(choices, settings, { noRules: true });
  const result = resultFields(declared);
  const day = el("input", { type: "date", value: dayOf(played), max: dayOf(Date.now()), required: true });
  const save = () => send({ settings: game.read(), result: result.read(), day: day.value });
  const describe = () => {
    result.describe(game.read());
    for (const name of game.node.querySelectorAll("[name^=name-]")) name.required = true;
  };
  openSaving(title, [game.node, result.nodes, field("Played on", day)], save, onSaved);
  for (const type of ["input", "change"]) game.node.addEventListener(type, describe);
  describe();
}

/** It starts from the last game, since the next of a match is the likeliest. */
export const openEnterGame = reporting(async (choices, onSaved) => {
  const [last] = (await api("GET", "/api/games")).games;
  const isSameSitting = last?.entered && Date.now() - new Date(last.info.created) < SITTING_MS;
  const like = {
    settings: { ...(last?.info.settings ?? { game: choices.games[0].name }), swap_sides: false },
    played: isSameSitting ? last.info.played : Date.now(),
  };
  const send = (entry) => api("POST", "/api/games", entry);
  openEntry("Enter a game that was not filmed", choices, like, send, onSaved);
});

export function openEditGame(choices, info, onSaved) {
  openEntry(
    "Edit the game",
    choices,
    info,
    (entry) => api("PUT", `/api/games/${info.id}/entry`, entry),
    onSaved,
  );
}
