// "Check my table": what `cardref doctor` says, for the table that is running.

import { api } from "../api.js";
import { el, fill, openDialog } from "../dom.js";

const line = ({ text, cure }) =>
  el(
    "li",
    { "data-tone": cure ? "stall" : "result" },
    el("span", { class: "sign" }, cure ? "!" : "✓"),
    el("span", {}, text, cure && [" ", el("b", {}, cure)]),
  );

function openCheckup() {
  const results = el("div", { class: "stack checkup", role: "status" });
  const again = el("button", { type: "button", onclick: check }, "Check again");

  async function check() {
    again.hidden = true;
    fill(results, el("p", {}, "Watching for a few seconds. Lay some cards face up, and keep hands away."));
    try {
      const { findings, picture } = await api("POST", "/api/live/check");
      const faultsFirst = findings.sort((a, b) => !a.cure - !b.cure);
      fill(
        results,
        el("ul", { class: "findings" }, faultsFirst.map(line)),
        picture &&
          el("img", { src: picture, alt: "The camera's picture, with each pile that was seen marked" }),
      );
    } catch (error) {
      fill(results, el("p", { class: "error" }, error.message));
    }
    again.hidden = false;
  }

  openDialog("Check my table", [results, again]);
  check();
}

export const checkupButton = () => el("button", { type: "button", onclick: openCheckup }, "Check my table");
