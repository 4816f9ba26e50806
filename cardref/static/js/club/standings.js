// The standings page.

import { api, hideToken, inTurn } from "../api.js";
import { ask } from "../asking.js";
import { byId, el, field, fill, openDialog, reporting, svg, toast } from "../dom.js";
import { knownPlayers } from "../game-form.js";
import { openEnterGame } from "./results.js";

// A grid of more would not fit on a sheet of paper.
const HEAD_TO_HEAD = 12;
const LISTED_MATCHES = 30;
const POLL_MS = 10000;
const [TREND_WIDTH, TREND_HEIGHT, TREND_MARGIN] = [150, 36, 4];

let choices;
let shown;

const day = (played) => new Date(played).toLocaleDateString([], { dateStyle: "medium" });
const seconds = (value) => (value === null ? "–" : `${value.toFixed(2)} s`);
const who = (name) => el("th", { scope: "row", class: "who" }, el("bdi", {}, name));
const cell = (...content) => el("td", {}, content);

function section(id, title, columns, rows) {
  const heads = columns.map((text) => el("th", { scope: "col", class: text === "Player" && "who" }, text));
  const body = rows.map((cells) => el("tr", {}, cells));
  // On a phone there is no room for a row of headings, so each cell carries its own.
  for (const row of body) for (const each of row.cells) each.dataset.column = columns[each.cellIndex];
  const table = el("table", {}, el("thead", {}, el("tr", {}, heads)), el("tbody", {}, body));
  return rows.length > 0 && el("section", { id, class: "panel" }, el("h2", {}, title), table);
}

function ranking(players) {
  const columns = ["", "Player", "Rating", "Won", "Drawn", "Lost", "Matches", "Fastest slap", ""];
  const rows = players.map((player, index) => [
    cell(index + 1),
    who(player.name),
    cell(el("b", {}, player.rating), el("small", {}, ` ±${player.rating_doubt}`)),
    [player.won, player.drawn, player.lost].map((count) => cell(count)),
    cell(`${player.matches_won}–${player.matches_lost}`),
    cell(seconds(player.fastest_slap)),
    cell(el("button", { type: "button", class: "small", onclick: () => openRename(player.name) }, "Rename")),
  ]);
  return section("ranking", "Players", columns, rows);
}

function headToHead(everyone) {
  const players = everyone.slice(0, HEAD_TO_HEAD);
  const meeting = (player, { name }) => {
    const met = player.head_to_head.find(({ opponent }) => opponent === name);
    return el(
      "td",
      { class: met ? met.won > met.lost && "ahead" : "unmet" },
      met ? `${met.won}–${met.lost}` : "·",
    );
  };
  const rows = players.map((player) => [who(player.name), players.map((other) => meeting(player, other))]);
  const title =
    everyone.length > players.length ? `Head to head, of the top ${HEAD_TO_HEAD}` : "Head to head";
  return section("meetings", title, ["Player", ...players.map(({ name }) => name)], rows);
}

/** A line through one figure of each game, from the first to the latest. */
function trend(form, figure, format) {
  const values = form.map((game) => game[figure]).filter((value) => value !== null);
  if (!values.length) return cell("–");
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const along = (share, length) => TREND_MARGIN + share * (length - 2 * TREND_MARGIN);
  const points = values.map((value, index) => [
    along(values.length > 1 ? index / (values.length - 1) : 1, TREND_WIDTH),
    along(high > low ? (high - value) / (high - low) : 0.5, TREND_HEIGHT),
  ]);
  const [cx, cy] = points.at(-1);
  const line = svg(
    "svg",
    { viewBox: `0 0 ${TREND_WIDTH} ${TREND_HEIGHT}`, role: "img" },
    svg("title", {}, `From ${format(values[0])} to ${format(values.at(-1))}`),
    svg("polyline", { points: points.join(" ") }),
    svg("circle", { cx, cy, r: 2 }),
  );
  return cell(el("span", { class: "trend" }, line, format(values.at(-1))));
}

function overTime(players) {
  const rows = players.map(({ name, form }) => [
    who(name),
    trend(form, "rating", String),
    trend(form, "reaction", seconds),
    trend(form, "fastest_slap", seconds),
  ]);
  return section("form", "Game by game", ["Player", "Rating", "Reaction time", "Fastest slap"], rows);
}

function matches(played) {
  const rows = played.slice(0, LISTED_MATCHES).map((match) => {
    const seats = Object.keys(match.names);
    const name = (seat) => el("bdi", { class: match.winner === seat && "ahead" }, match.names[seat]);
    const score =
      seats.length === 2
        ? [name("A"), ` ${match.score.A}–${match.score.B} `, name("B")]
        : seats.map((seat, n) => [n > 0 && ", ", name(seat), ` ${match.score[seat]}`]);
    const { title } = choices.games.find((game) => game.name === match.game);
    const terms = match.scoring === "cards" ? `${match.best_of} games, by cards` : `best of ${match.best_of}`;
    return [
      cell(day(match.played)),
      cell(`${title}, ${terms}`),
      cell(score, !match.winner && el("small", {}, " undecided")),
    ];
  });
  return section("matches", "Latest matches", ["Date", "Match", "Score"], rows);
}

function renamings(changes) {
  const undo = reporting(async ({ id, old }) => {
    await api("DELETE", `/api/players/renamings/${id}`);
    toast(`Undone: ${old} has that name again.`);
    await refresh();
  });
  const [last] = changes;
  // The second click of a double click would land on the next change.
  const onclick = (click) => click.detail < 2 && undo(last);
  return (
    last &&
    el(
      "p",
      { id: "renaming", class: "row muted" },
      `${last.old} was ${last.merged ? "merged into" : "renamed"} ${last.new}.`,
      el("button", { type: "button", class: "small", onclick }, "Undo"),
    )
  );
}

function formerName(former, present) {
  const onclick = reporting(async () => {
    const question = `From now on “${former}” is a new player, not ${present}. Renames and merges so far can then not be undone.`;
    if (!(await ask("Free this name?", question, { yes: "Free it" }))) return;
    await api("DELETE", `/api/players/former?${new URLSearchParams({ name: former })}`);
    row.remove();
    await refresh();
  });
  const free = el("button", { type: "button", class: "small", onclick }, "Free it for a newcomer");
  const row = el("p", { class: "row muted" }, `“${former}” still stands for ${present}.`, free);
  return row;
}

const openRename = reporting(async (old) => {
  const former = await api("GET", `/api/players/former?${new URLSearchParams({ name: old })}`);
  const list = knownPlayers();
  const name = el("input", { value: old, required: true, maxlength: 40, autofocus: true, list: list.id });
  const onsubmit = reporting(async (event) => {
    event.preventDefault();
    const isTyped = (known) => known.toLowerCase() === name.value.trim().toLowerCase();
    const other = (await api("GET", "/api/players")).find((known) => known !== old && isTyped(known));
    const question = `All of ${old}'s games become ${other}'s.`;
    if (other && !(await ask("Are they one person?", question, { yes: "Yes: merge them" }))) return;
    await api("POST", "/api/players/rename", { old, new: name.value, merge: Boolean(other) });
    dialog.close();
    await refresh();
  });
  const hint = el("p", { class: "muted" }, "It changes in every game. Another player's name merges the two.");
  const save = el("button", { class: "primary" }, "Save");
  const form = el("form", { class: "stack", onsubmit }, field("Name", name), list, hint, save);
  const dialog = openDialog("Rename or merge", [form, former.map((each) => formerName(each, old))]);
  name.select();
});

const refresh = inTurn(async () => {
  const { value: game, selectedOptions } = byId("game");
  const query = game ? `?${new URLSearchParams({ game })}` : "";
  const answers = await Promise.all([
    api("GET", `/api/standings${query}`),
    api("GET", "/api/players/renamings"),
  ]);
  // Drawing the same tables again would take the keyboard's focus away.
  const gist = JSON.stringify([query, answers]);
  if (gist === shown) return;
  shown = gist;
  const [{ players, matches: played, games }, changes] = answers;
  byId("csv").href = `/api/standings.csv${query}`;
  byId("counted").textContent = `${selectedOptions[0].text} · ${games} played · ${day(Date.now())}`;
  byId("nothing").hidden = games > 0;
  fill(
    byId("tables"),
    renamings(changes),
    ranking(players),
    headToHead(players),
    overTime(players),
    matches(played),
  );
});

hideToken();
try {
  choices = await api("GET", "/api/choices");
  const games = choices.games.map(({ name, title }) => new Option(title, name));
  fill(byId("game"), new Option("All games", ""), games);
  byId("game").onchange = reporting(refresh);
  byId("print").onclick = () => print();
  byId("enter").onclick = () => openEnterGame(choices, refresh);
  await refresh();
  // Other pages and tables change the standings too.
  const catchUp = () => document.hidden || refresh().catch(() => {});
  document.addEventListener("visibilitychange", catchUp);
  setInterval(catchUp, POLL_MS);
} catch (error) {
  byId("problem").textContent = error.message;
}
