// The page on which the overlay is chosen, with a preview. Its token stays hidden: this screen may be on air.

import { api } from "../api.js";
import { byId, checkbox, el, field, fill, reporting, select, toast } from "../dom.js";
import {
  DEFAULTS,
  LONGEST_DELAY_MS,
  PLACES,
  readOptions,
  SHORTEST_REVEAL_MS,
  SIZES,
  USUAL_REVEAL_MS,
} from "./overlay-options.js";

const REMEMBERED = "cardref-overlay";
const form = byId("options");
let url = "";
let isRevealed = false;

function drawForm(options) {
  const box = (name, label) => checkbox(label, { name, value: 1, checked: options[name] });
  const [min, max] = SIZES;
  const places = PLACES.map((place) => [place, `At the ${place}`]);
  const delay = { name: "delay", type: "number", min: 0, max: LONGEST_DELAY_MS, value: options.delay };
  fill(
    form,
    field("Scores", select("place", places, options.place)),
    field("Size", el("input", { name: "size", type: "range", min, max, step: 10, value: options.size })),
    field("Colour", el("input", { name: "colour", type: "color", value: `#${options.colour}` })),
    el(
      "div",
      {},
      box("picture", "Include the camera's picture"),
      box("sound", "Sound the calls"),
      box("calls", "Calls only"),
      checkbox("No replay of a photo finish", { name: "replay", value: "off", checked: !options.replay }),
      box("flip", "Flip left and right"),
      box("held", "Show the players' hands, late"),
    ),
    el("p", { id: "secrecy", class: "muted", role: "status" }),
    field("Delay in milliseconds", el("input", delay)),
  );
}

function chosen() {
  const pairs = [...new FormData(form)].map(([name, value]) => [name, value.replace("#", "")]);
  return new URLSearchParams(pairs.filter(([name, value]) => value && value !== DEFAULTS[name]));
}

function secrecy({ held, picture }) {
  if (held) return "Viewers see every hand after the delay. Make it longer than a card stays in a hand.";
  return picture
    ? "Cards in the players' hands are blurred."
    : "Without its picture, cardref cannot blur the cards in the players' hands.";
}

const update = reporting(async () => {
  const { held, picture, delay } = form.elements;
  picture.checked ||= held.checked;
  if (held.checked && delay.value < SHORTEST_REVEAL_MS) delay.value = USUAL_REVEAL_MS;
  delay.value = readOptions(chosen()).delay;
  const options = chosen();
  localStorage.setItem(REMEMBERED, options);
  byId("secrecy").textContent = secrecy(readOptions(options));

  // Whoever sets this up may be playing, so the preview shows no hand.
  const previewed = [...options].filter(([name]) => !["held", "delay", "sound", "picture"].includes(name));
  const preview = `/overlay?${new URLSearchParams([...previewed, ["picture", 1], ["preview", 1]])}`;
  if (byId("preview").getAttribute("src") !== preview) byId("preview").src = preview;
  byId("open").href = `/overlay?${new URLSearchParams({ ...Object.fromEntries(options), picture: 1 })}`;

  const query = new URLSearchParams({ options });
  const link = await api("GET", `/api/live/overlay-link?${query}`);
  if (String(options) !== String(chosen())) return;
  url = link.url;
  byId("reveal").hidden = isRevealed || !link.has_token;
  byId("address").value = isRevealed ? url : url.replace(/token=\w+/, "token=••••");
  byId("file").href = `/api/live/overlay-file?${query}`;
});

const sayTheSize = reporting(async () => {
  const { size } = await api("GET", "/api/live");
  if (!size) return;
  byId("size").textContent = `, ${size[0]} wide and ${size[1]} high`;
  byId("preview").style.aspectRatio = size.join(" / ");
});

byId("reveal").onclick = () => {
  isRevealed = true;
  update();
};
byId("copy").onclick = reporting(async () => {
  if (!navigator.clipboard) throw new Error("Show the token, then select the address and copy it.");
  await navigator.clipboard.writeText(url);
  toast("Copied");
});
form.onchange = update;
form.onsubmit = (event) => event.preventDefault();
drawForm(readOptions(new URLSearchParams(localStorage.getItem(REMEMBERED) ?? "picture=1")));
update();
sayTheSize();
