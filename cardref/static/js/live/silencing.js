// The fields that choose which calls are made.

import { checkbox, el } from "../dom.js";

const CALLS = {
  rank: "Wrong rank",
  stall: "Stalls",
  slap: "Slaps",
  late: "Too late to a pile",
  "must-play": "Spitting with a card to play",
  "before-spit": "Playing before the spit",
  "one-at-a-time": "Two cards at once",
  "two-hands": "Two hands",
  "unequal-stack": "Stacking unequal ranks",
  "no-stacking": "Stacking when it is off",
  "sixth-stockpile": "A sixth stockpile",
  "early-slap": "Slapping early",
  "not-your-choice": "Slapping out of turn",
  "handled-pile": "Handling a centre pile",
  "opponents-pile": "Using the other's pile",
  "buried-card": "Playing a buried card",
  "no-take-back": "Taking a card back",
  "out-of-turn": "Playing out of turn",
  "too-many-stacks": "Too many stacks",
  "payoff-to-side": "Pay-off card to a side stack",
  "side-to-side": "Side stack to side stack",
};

const PRESETS = [
  { name: "Every call", calls: Object.keys(CALLS), about: "The whole rule book." },
  { name: "Family", calls: ["rank", "stall", "slap"], about: "Only wrong ranks, stalls and slaps." },
];

/** `read()` gives the `silenced` setting. */
export function silencingForm(silenced) {
  const labels = Object.entries(CALLS).map(([value, label]) =>
    checkbox(label, { value, checked: !silenced.includes(value) }),
  );
  const boxes = labels.map((label) => label.firstChild);
  const about = el("span", { class: "muted" });
  const buttons = PRESETS.map((preset) => {
    const onclick = () => {
      for (const box of boxes) box.checked = preset.calls.includes(box.value);
      showPreset();
    };
    return el("button", { type: "button", class: "small", onclick }, preset.name);
  });

  function showPreset() {
    const chosen = PRESETS.findIndex(({ calls }) =>
      boxes.every((box) => box.checked === calls.includes(box.value)),
    );
    for (const [n, button] of buttons.entries()) button.ariaPressed = String(n === chosen);
    about.textContent = PRESETS[chosen]?.about ?? "Your own choice.";
  }

  showPreset();
  const each = el(
    "details",
    { onchange: showPreset },
    el("summary", {}, "Choose each call"),
    el("div", { class: "each-call" }, labels),
  );
  return {
    node: el("div", { class: "stack" }, el("div", { class: "row" }, buttons, about), each),
    read: () => boxes.filter((box) => !box.checked).map((box) => box.value),
  };
}
