// Choosing a deck, and teaching cardref one that it reads badly.

import { api } from "../api.js";
import { ask } from "../asking.js";
import { cardFace, RANKS, SUITS } from "../cards.js";
import { asSentence, el, field, fill, openDialog, reporting, select } from "../dom.js";

const deckPath = (name) => `/api/live/decks/${encodeURIComponent(name)}`;

/** Resolves to whether the deck was kept. */
async function keep(name, lesson) {
  const { decks } = await api("GET", "/api/choices");
  // Some file systems take names that differ only in case for one name.
  const replace = decks.some((each) => each.toLowerCase() === name.toLowerCase());
  const question = `There is already a deck called ${name}. What it has learned will be lost.`;
  if (replace && !(await ask("Replace the deck?", question, { yes: "Replace it" }))) return false;
  await api("PUT", `${deckPath(name)}?${new URLSearchParams({ lesson, replace })}`);
  return true;
}

function openTeaching(table, onKept) {
  const name = el("input", {
    required: true,
    maxlength: 40,
    pattern: "[\\p{L}\\p{N}_][\\p{L}\\p{N}_ \\-]*",
    title: "Letters, digits, spaces and hyphens",
    placeholder: "Holiday deck",
  });
  const photo = el("input", { type: "file", accept: "image/*,.heic", hidden: true });
  const error = el("p", { class: "error", role: "alert" });
  const progress = el("p", { class: "muted", role: "status" });
  const learned = el("fieldset", { class: "stack", hidden: true });

  async function waitFor(doing, work) {
    error.textContent = "";
    progress.textContent = doing;
    buttons.disabled = learned.disabled = true;
    try {
      await work();
    } catch (refusal) {
      error.textContent = asSentence(refusal.message);
    }
    progress.textContent = photo.value = "";
    buttons.disabled = learned.disabled = false;
  }

  const learn = (path, body) =>
    waitFor("Learning the deck…", async () => {
      learned.hidden = true;
      show((await api("POST", path, body)).lesson);
    });

  function show(lesson) {
    const onKeep = () =>
      waitFor("Keeping the deck…", async () => {
        if (!(await keep(name.value.trim(), lesson))) return;
        onKept(name.value.trim());
        dialog.close();
      });
    fill(
      learned,
      el("p", {}, "Does each corner have the right name under it? If not, mend the rows and learn again."),
      el("img", {
        src: `/api/live/deck/${lesson}.png`,
        width: "100%",
        alt: "The 52 corners that were learned, each over its name",
        onload: () => learned.scrollIntoView({ block: "nearest" }),
      }),
      button("Keep this deck", onKeep, "primary"),
    );
    learned.hidden = false;
  }

  photo.onchange = () => photo.files.length && learn("/api/uploads/deck", photo.files[0]);
  const button = (label, act, kind) =>
    el("button", { type: "button", class: kind, onclick: () => name.reportValidity() && act() }, label);
  const buttons = el(
    "fieldset",
    { class: "row" },
    button("Learn from the camera", () => learn("/api/live/deck"), "primary"),
    button("Learn from a photo", () => photo.click()),
  );
  const cards = Object.keys(SUITS).flatMap((suit) => RANKS.map((rank) => cardFace(rank + suit)));
  const dialog = openDialog("Teach it a deck", [
    el(
      "p",
      {},
      "Lay the deck out like this, with every corner showing and spades at the top of the picture.",
    ),
    el(
      "div",
      {
        class: "laid-out",
        role: "img",
        "aria-label": "Rows of spades, hearts, diamonds and clubs, each from ace to king",
      },
      cards,
    ),
    field("The deck's name", name),
    [buttons, photo, learned, progress, error],
  ]);

  // A whole deck on the table is no game.
  table.send("hold");
  dialog.addEventListener("close", () => table.send("release"));
}

/** `read()` gives the `deck` setting. */
export function deckChooser(table, decks) {
  const { deck } = table.game.info.settings;
  const names = [...new Set([...decks, ...(deck ? [deck] : [])])];
  const chooser = select(
    "deck",
    [["", "Any ordinary deck"], ...names.map((each) => [each, each])],
    deck ?? "",
  );
  const choose = (name) => {
    if (![...chooser.options].some(({ value }) => value === name)) chooser.add(new Option(name, name));
    chooser.value = name;
    remove.hidden = !name;
  };
  const onDelete = reporting(async () => {
    const question = `${chooser.value} would have to be taught again.`;
    if (!(await ask("Delete the deck?", question, { yes: "Delete it" }))) return;
    await api("DELETE", deckPath(chooser.value));
    chooser.selectedOptions[0].remove();
    choose("");
  });
  const remove = el("button", { type: "button", hidden: !deck, onclick: onDelete }, "Delete this deck");
  chooser.onchange = () => choose(chooser.value);
  const teach = el(
    "button",
    { type: "button", onclick: () => openTeaching(table, choose) },
    "Teach it a deck",
  );
  return {
    node: el("div", { class: "row players" }, field("Deck", chooser), teach, remove),
    read: () => chooser.value || null,
  };
}
