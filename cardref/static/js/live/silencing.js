// The fields that choose which calls are made.

import { checkbox, el } from "../dom.js";

const ANNOUNCEMENTS = { stall: "Stalls", slap: "Slaps", late: "Too late to a pile" };

/** Of all the `games`, it shows the fouls of the one given to `showGame`. `read()` gives the `silenced` setting. */
export function silencingForm(silenced, games) {
  const calls = Object.assign({}, ...games.map((game) => game.fouls), ANNOUNCEMENTS);
  const mainFouls = games.map((game) => Object.keys(game.fouls)[0]);
  const family = { name: "Family", calls: [...mainFouls, "stall", "slap"] };
  const presets = [{ name: "Every call", calls: Object.keys(calls), about: "The whole rule book." }, family];
  const labels = Object.entries(calls).map(([value, label]) =>
    checkbox(label, { value, checked: !silenced.includes(value) }),
  );
  const boxes = labels.map((label) => label.firstChild);
  const about = el("span", { class: "muted" });
  const buttons = presets.map((preset) => {
    const onclick = () => {
      for (const box of boxes) box.checked = preset.calls.includes(box.value);
      showPreset();
    };
    return el("button", { type: "button", class: "small", onclick }, preset.name);
  });

  function showPreset() {
    const chosen = presets.findIndex(({ calls }) =>
      boxes.every((box) => box.checked === calls.includes(box.value)),
    );
    for (const [n, button] of buttons.entries()) button.ariaPressed = String(n === chosen);
    about.textContent = presets[chosen]?.about ?? "Your own choice.";
  }

  const each = el(
    "details",
    { onchange: showPreset },
    el("summary", {}, "Choose each call"),
    el("div", { class: "each-call" }, labels),
  );
  return {
    node: el("div", { class: "stack" }, el("div", { class: "row" }, buttons, about), each),
    showGame({ fouls, presentation }) {
      for (const box of boxes)
        box.parentNode.hidden = !(box.value in fouls || presentation.announces.includes(box.value));
      const [main] = Object.values(fouls);
      family.about = main ? `${main} is the only foul.` : "No fouls.";
      showPreset();
    },
    read: () => boxes.filter((box) => !box.checked).map((box) => box.value),
  };
}
