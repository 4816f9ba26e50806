// Setting the table up: the camera and its picture on one side, the game on the other.

import { api } from "../api.js";
import { asSentence, checkbox, el, field, fill, openDialog, reporting, select } from "../dom.js";
import { gameForm } from "../game-form.js";
import { whichGame } from "./changing.js";
import { checkupButton } from "./checkup.js";
import { hasSpits } from "./countdown.js";
import { createFraming } from "./framing.js";
import { cameraButtons, forPages } from "./notices.js";
import { createSeating } from "./seating.js";
import { silencingForm } from "./silencing.js";
import { deckChooser } from "./teaching.js";

const OPTIONS = {
  hints: "Hint at legal moves, for learners",
  countdown: "Count down “ready, spit” after a stall",
  stop_on_foul: "Stop on a foul, and show how to put it back",
};

/** At once, and without ending a first run. */
const adjust = (changes) => api("PATCH", "/api/live/settings", changes);

const heading = (number, text) => el("h3", { class: "step" }, el("b", {}, String(number)), text);

function cameraChooser(cameras, { game, status }) {
  const { camera } = game.info.settings;
  const choices = [
    ...cameras.map((each) => [each.camera, each.name]),
    ["browser", "A phone, or this browser"],
  ];
  if (!choices.some(([value]) => value === camera))
    choices.unshift([camera ?? "", `In use: ${status.source}`]);
  const chooser = select("camera", choices, camera ?? "");
  chooser.onchange = reporting(() => adjust({ camera: chooser.value || null }));
  return field("Camera", chooser);
}

function findings({ status, view, game }, sender) {
  if (sender.problem) return [["!", sender.problem]];
  if (game.info.settings.camera === "browser" && !status.size) return [["!", "No camera is sending yet."]];
  if (status.problems.length || !view) return status.problems.map((text) => ["!", text]);
  const advice = view.advice.map(({ message }) => ["!", message]);
  const found = view.piles.length;
  const unread = view.piles.filter(({ state, card, covered }) => state === "face_up" && !card && !covered);
  const tally = `${found} ${found > 1 ? "piles" : "pile"} found`;
  const piles = unread.length ? ["!", `${tally}, but ${unread.length} cannot be read.`] : ["✓", `${tally}.`];
  return found ? [piles, ...advice] : advice;
}

export function createSetup(table, sender) {
  let page = null;
  let isOpening = false;

  async function saveAndPlay(chosen, isNewGame) {
    await api("PUT", `/api/live/settings?new_game=${isNewGame}`, { ...table.game.info.settings, ...chosen });
    await api("PATCH", "/api/live", { no_game: false });
  }

  function build(choices, cameras) {
    const { settings } = table.game.info;
    const framing = createFraming(
      table,
      reporting((crop) => adjust({ crop })),
    );
    const found = el("ul", { class: "findings", role: "status" });
    const senders = el("div", { class: "row" }, cameraButtons(sender));
    const deck = deckChooser(table, choices.decks);
    const calls = silencingForm(settings.silenced, choices.games);
    const options = Object.fromEntries(
      Object.entries(OPTIONS).map(([name, label]) => [
        name,
        checkbox(label, { name, checked: settings[name] }),
      ]),
    );
    const onGame = (chosen) => {
      calls.showGame(chosen);
      options.countdown.hidden = !hasSpits(chosen.description);
    };
    const { recognises } = table.status;
    const game = gameForm(choices, recognises ? { ...settings, game: null } : settings, {
      onGame,
      recognise: true,
    });
    const seating = createSeating(table, framing, game);
    game.expect(settings);
    for (const type of ["input", "change"]) game.node.addEventListener(type, seating.draw);
    const error = el("p", { class: "error", role: "alert" });

    async function submit(event) {
      event.preventDefault();
      const ticked = Object.keys(OPTIONS).map((name) => [name, form.elements[name].checked]);
      const read = game.read();
      const chosen = {
        ...read,
        game: read.game ?? table.game.info.settings.game,
        assumed: read.game ? [] : ["game"],
        seats: seating.read(),
        ...Object.fromEntries(ticked),
        silenced: calls.read(),
        deck: deck.read(),
      };
      const meant = await whichGame(table, chosen);
      if (!meant) return;
      try {
        await saveAndPlay(chosen, meant === "new");
        dialog.close();
      } catch (refusal) {
        error.textContent = asSentence(refusal.message);
      }
    }

    const placement = el("img", {
      class: "placement",
      src: "/static/placement.svg",
      alt: "Fix the camera 60 to 90 cm above the table, looking down, with every pile in view.",
    });
    const form = el(
      "form",
      { class: "setup", onsubmit: submit },
      el(
        "section",
        { class: "stack" },
        heading(1, "Point the camera, and deal"),
        !table.status.is_file && cameraChooser(cameras, table),
        senders,
        framing.nodes,
        seating.node,
        found,
        checkupButton(),
        placement,
      ),
      el(
        "section",
        { class: "stack" },
        heading(2, "Players and rules"),
        game.node,
        deck.node,
        heading(3, "What to call"),
        calls.node,
        el("div", {}, Object.values(options)),
        el("div", { class: "stack play" }, error, el("button", { class: "primary" }, "Save and play")),
      ),
    );
    const dialog = openDialog("Set up the table", form, { wide: true });
    dialog.addEventListener("close", () => (page = null));
    return { framing, seating, game, found, senders, listed: "" };
  }

  function draw() {
    if (!page) return;
    page.game.expect(table.game.info.settings);
    page.framing.draw();
    page.seating.draw();
    page.senders.hidden = table.game.info.settings.camera !== "browser" || sender.isSending;
    const lines = findings(table, sender);
    if (page.listed === lines.join()) return;
    page.listed = lines.join();
    fill(
      page.found,
      lines.map(([mark, text]) =>
        el(
          "li",
          { "data-tone": mark === "✓" ? "result" : "stall" },
          el("span", { class: "sign" }, mark),
          forPages(text),
        ),
      ),
    );
  }

  const open = reporting(async () => {
    if (page || isOpening) return;
    isOpening = true;
    try {
      page = build(...(await Promise.all([api("GET", "/api/choices"), api("GET", "/api/live/cameras")])));
    } finally {
      isOpening = false;
    }
    draw();
  });

  return { open, draw, showPicture: (bitmap) => page?.framing.showPicture(bitmap) };
}
