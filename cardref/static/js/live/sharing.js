// Links for a phone and for OBS. One that holds the token stays hidden until asked for: this screen may be on air.

import { api } from "../api.js";
import { checkbox, el, field, fill, openDialog, reporting, select, toast } from "../dom.js";

const PHONE_HELP = [
  [
    "The phone warns that the connection is not private",
    "That is expected. Phones give a page their camera only over HTTPS, so cardref made its own certificate, which no authority has signed. Choose Advanced (or Show Details), then proceed.",
  ],
  [
    "The page does not load",
    "Put both on the same Wi-Fi, and not a guest network, which keeps devices apart; the phone's hotspot works too. Turn off any VPN. If the firewall asks, allow Python on private networks.",
  ],
  ["The camera is denied", "Tap the icon beside the phone's address bar, allow Camera, and reload."],
];

const button = (label, onclick, kind) => el("button", { type: "button", class: kind, onclick }, label);

const USES = [
  ["camera", "The camera"],
  ["dashboard", "A second screen"],
];

/** One code at a time, since a phone would scan whichever it saw first. */
function qrCode(links, use) {
  const code = el("figure", { class: "code" });
  use.onchange = () => {
    const { qr, url } = links[use.value];
    fill(code, el("img", { src: qr, alt: "QR code" }), el("code", {}, url));
  };
  use.onchange();
  return [field("Use the phone as", use), code];
}

export function openPhone() {
  const codes = el("div", { class: "stack" });
  const use = select("use", USES);
  const show = reporting(async (address) => {
    const links = await api("POST", "/api/live/phone", { address });
    const addresses = select(
      "address",
      links.addresses.map((each) => [each, each]),
      links.address,
    );
    addresses.onchange = () => show(addresses.value);
    fill(
      codes,
      qrCode(links, use),
      links.addresses.length > 1 &&
        field("If it does not load, try another of this computer's addresses", addresses),
    );
  });
  fill(
    codes,
    el(
      "p",
      {},
      "This opens cardref to your local network until it stops. Anyone there who has the code can watch and overrule.",
    ),
    button("Show the QR code", () => show(), "primary"),
  );
  const help = PHONE_HELP.map(([problem, advice], n) =>
    el("details", { open: n === 0 }, el("summary", {}, problem), el("p", {}, advice)),
  );
  openDialog("Join with a phone", [codes, help]);
}

export function openOverlay() {
  const address = el("input", { readonly: true, "aria-label": "The overlay's address" });
  const file = el("a", { class: "button" }, "Save it as a file");
  let isRevealed = false;
  let url = "";

  const update = reporting(async () => {
    const chosen = [...new FormData(form)].filter(([, value]) => value && value !== "0");
    const query = new URLSearchParams({ options: new URLSearchParams(chosen) });
    const link = await api("GET", `/api/live/overlay-link?${query}`);
    url = link.url;
    reveal.hidden = isRevealed || !link.has_token;
    address.value = reveal.hidden ? url : url.replace(/token=\w+/, "token=••••");
    file.href = `/api/live/overlay-file?${query}`;
  });
  const reveal = button("Show the token", () => {
    isRevealed = true;
    update();
  });
  const copy = reporting(async () => {
    if (!navigator.clipboard) throw new Error("Show the token, then select the address and copy it.");
    await navigator.clipboard.writeText(url);
    toast("Copied");
  });
  const form = el(
    "form",
    { class: "stack", onchange: update, onsubmit: (event) => event.preventDefault() },
    el("p", {}, "In OBS, add a browser source with this address, at the camera's size."),
    address,
    el("div", { class: "row" }, button("Copy", copy, "primary"), reveal, file),
    el(
      "p",
      { class: "muted" },
      "If OBS may start before cardref, choose the saved file as the source's local file.",
    ),
    el(
      "div",
      {},
      checkbox("Calls only", { name: "calls", value: 1 }),
      checkbox("Include the camera picture", { name: "picture", value: 1 }),
      checkbox("No replay of a photo finish", { name: "replay", value: "off" }),
      checkbox("Flip left and right", { name: "flip", value: 1 }),
    ),
    field(
      "Delay in milliseconds",
      el("input", { name: "delay", type: "number", min: 0, max: 30000, step: 50, value: 0 }),
    ),
  );
  openDialog("Stream overlay", form);
  update();
}
