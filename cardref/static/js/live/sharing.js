// Links for a phone. They hold tokens, so they stay hidden until asked for: this screen may be on air.

import { api } from "../api.js";
import { el, field, fill, openDialog, reporting, select, toast } from "../dom.js";

const PHONE_HELP = [
  [
    "The phone warns that the connection is not private",
    "That is expected. Phones give a page their camera only over HTTPS, so cardref made its own certificate, which no authority has signed. Choose Advanced (or Show Details), then proceed.",
  ],
  [
    "The page does not load",
    "Put both on the same Wi-Fi, and not a guest network, which keeps devices apart; the phone's hotspot works too. Turn off any VPN. If the firewall asks, allow Python. Windows marks a new network Public and then keeps the phone out: in Settings, Network & internet, open the Properties of your Wi-Fi and choose Private network.",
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
      "This opens cardref to your local network. A camera's code lets a phone send its picture. A second screen's lets it watch and correct the game in play. Neither reaches your saved games, and both end after 12 hours.",
    ),
    button("Show the QR code", () => show(), "primary"),
  );
  const help = PHONE_HELP.map(([problem, advice], n) =>
    el("details", { open: n === 0 }, el("summary", {}, problem), el("p", {}, advice)),
  );
  const shutOut = reporting(async () => {
    await api("DELETE", "/api/live/phone");
    dialog.close();
    toast("Every phone is shut out. A new code lets one back in.");
  });
  const dialog = openDialog("Join with a phone", [codes, help, button("Shut every phone out now", shutOut)]);
}
