// The library's forms: reviewing a video, saying what the table could not tell, renaming and deleting.

import { api } from "../api.js";
import { el, field, openDialog, reporting, select } from "../dom.js";
import { gameForm } from "../game-form.js";

const MAX_TITLE_LENGTH = 120;
const SLOWED = [
  ["", "As the file says"],
  ["1", "None"],
  ...[2, 4, 8, 16, 32].map((times) => [String(times), `${times} times slower than life`]),
];

/** The button rests while `action` runs, so that a double click does it once. */
function openForm(title, content, label, action, kind = "primary") {
  const button = el("button", { class: kind }, label);
  const onsubmit = reporting(async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await action();
    } finally {
      button.disabled = false;
    }
    dialog.close();
  });
  const dialog = openDialog(title, el("form", { class: "stack", onsubmit }, content, button));
}

const note = (text) => el("p", { class: "muted" }, text);

function reviewForm(choices, settings) {
  const form = gameForm(choices, settings, { recognise: true });
  const decks = select(
    "deck",
    [["", "An ordinary deck"], ...choices.decks.map((name) => [name, name])],
    settings.deck,
  );
  return {
    nodes: [form.node, choices.decks.length > 0 && field("Deck", decks)],
    read: () => ({ ...form.read(), deck: decks.value || null }),
  };
}

/** `upload(file, settings, slowed)` is called for each. The players are those of the `last` game. */
export function openUpload(choices, files, last, upload) {
  // A party's names would say how many are playing, which is for the table to tell.
  const names = last?.names.D ? {} : last?.names;
  const form = reviewForm(choices, { ...last, names, game: null, rules: {}, swap_sides: false });
  const slowed = select("slowed", SLOWED);
  const content = [
    note(files.length > 1 ? `${files.length} videos` : files[0].name),
    form.nodes,
    field("Slow motion", slowed),
  ];
  openForm("Review a game", content, "Start the review", () => {
    for (const file of files) upload(file, form.read(), slowed.value);
  });
}

/** With a `game` of null, the table tells. */
export function startAgain(info, settings) {
  const { game, rules } = info.settings;
  const body = settings.game ? settings : { ...settings, game, rules, assumed: ["game"] };
  return api("POST", `/api/games/${info.id}/review`, body);
}

/** `game` is the one to suggest. */
export function openReviewAgain(choices, info, onDone, game = info.settings.game) {
  const rules = game === info.settings.game ? info.settings.rules : { players: info.settings.rules.players };
  const form = reviewForm(choices, { ...info.settings, game, rules });
  const what = note(`The video of “${info.title}” is read afresh. The game still counts once.`);
  openForm("Review it again", [what, form.nodes], "Start the review", () =>
    startAgain(info, { ...info.settings, assumed: [], ...form.read() }).then(onDone),
  );
}

/** Asks what a review had to assume. Later reviews of that game go by the answer. */
export function openAssumed(choices, info, onDone) {
  const { settings } = info;
  const fixedGame = !settings.assumed.includes("game");
  const form = gameForm(choices, settings, { fixedGame });
  const { title } = choices.games.find(({ name }) => name === settings.game);
  const seen = fixedGame ? `shows ${title}, but not its house rules` : "does not show which game this is";
  const why = note(`“${info.title}” ${seen}. No foul that hangs on that is called until you say.`);
  openForm("What was being played?", [why, form.node], "That is right", async () => {
    const chosen = { ...settings, ...form.read(), assumed: [] };
    const isSameTable = chosen.game === settings.game && chosen.rules.players === settings.rules.players;
    await (isSameTable ? api("PUT", `/api/games/${info.id}/settings`, chosen) : startAgain(info, chosen));
    await onDone();
  });
}

export function openRetitle(info, onDone) {
  const title = el("input", {
    value: info.title,
    required: true,
    maxlength: MAX_TITLE_LENGTH,
    autofocus: true,
  });
  const save = () => api("PATCH", `/api/games/${info.id}`, { title: title.value }).then(onDone);
  openForm("Rename the game", field("Title", title), "Save", save);
  title.select();
}

export function openDelete({ info, keeps_video: keepsVideo }, onDone) {
  const copy = info.live
    ? "So does its recording."
    : "So does cardref's copy of the video; your own file stays.";
  const video = keepsVideo ? copy : info.video && "Your video stays where it is.";
  const warning = el("p", {}, `“${info.title}” goes for good, with its calls and corrections. `, video);
  const remove = () => api("DELETE", `/api/games/${info.id}`).then(onDone);
  openForm("Delete this game?", warning, "Delete for good", remove, "danger");
}
