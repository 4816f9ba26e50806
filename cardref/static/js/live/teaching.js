// Choosing a deck, and teaching cardref one that it reads badly.

import { api } from "../api.js";
import { cardFace, RANKS, SUITS } from "../cards.js";
import { el, field, openDialog, reporting, select } from "../dom.js";

function openTeaching(table, onLearned) {
  const name = el("input", { required: true, maxlength: 40, placeholder: "Holiday deck" });
  const photo = el("input", { type: "file", accept: "image/*,.heic", hidden: true });
  const error = el("p", { class: "error", role: "alert" });
  const progress = el("p", { class: "muted", role: "status" });

  async function learn(path, body) {
    error.textContent = "";
    progress.textContent = "Learning the deck…";
    buttons.disabled = true;
    try {
      await api("POST", `${path}?${new URLSearchParams({ name: name.value.trim() })}`, body);
      onLearned(name.value.trim());
      dialog.close();
    } catch (refusal) {
      error.textContent = refusal.message;
    }
    progress.textContent = photo.value = "";
    buttons.disabled = false;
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
    [buttons, photo, progress, error],
  ]);

  // A whole deck on the table is no game.
  if (!table.status.paused) {
    const pause = reporting((paused) => api("PATCH", "/api/live", { paused }));
    pause(true);
    dialog.addEventListener("close", () => pause(false));
  }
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
    if (!names.includes(name)) chooser.add(new Option(name));
    chooser.value = name;
  };
  const teach = el(
    "button",
    { type: "button", onclick: () => openTeaching(table, choose) },
    "Teach it a deck",
  );
  return {
    node: el("div", { class: "row players" }, field("Deck", chooser), teach),
    read: () => chooser.value || null,
  };
}
