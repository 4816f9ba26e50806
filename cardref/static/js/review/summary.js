// The game in a few lines, always with what could not be judged.

import { api } from "../api.js";
import { clock, el, fill, reporting } from "../dom.js";
import { gamePath } from "../report.js";
import { openRules } from "./dialogs.js";

/** The report, with a result that people declared in place of the referee's. */
export function withResult(report) {
  const { declared, end } = report.info;
  if (!declared) return report;
  const verdicts = report.verdicts.filter(({ kind }) => kind !== "game_over");
  const t = Math.max(end, verdicts.at(-1)?.t ?? 0);
  const words = { player: declared.winner, sentence: `${report.outcome}.` };
  const result = { id: "declared", t, kind: "game_over", events: [], declared: true, ...words };
  return { ...report, verdicts: [...verdicts, result] };
}

/** Asks, once, for what the table could not tell. */
export function showAssumed(node, game, { assumed }, onReport) {
  const confirm = reporting(async () => {
    const { settings } = (await api("GET", gamePath(game))).info;
    onReport(await api("PUT", `${gamePath(game)}/settings`, { ...settings, assumed: [] }));
  });
  const button = (label, onclick) => el("button", { type: "button", class: "small", onclick }, label);
  node.hidden = !assumed;
  fill(
    node,
    assumed,
    button("That's right", confirm),
    button("Change the rules", () => openRules(game, onReport)),
    game.info.settings.assumed.includes("game") && el("a", { href: "/library" }, "Review it as another game"),
  );
}

export function showSummary(node, summary, onTime) {
  const stretch = ({ start, end, reason }) => {
    const when = start === end ? clock(start) : `${clock(start)} to ${clock(end)}`;
    return el(
      "li",
      {},
      el("button", { type: "button", class: "small", onclick: () => onTime(start) }, when),
      reason,
    );
  };
  const gaps = [
    ...summary.unjudged.map(stretch),
    ...summary.warnings.map((warning) => el("li", {}, warning)),
  ];
  fill(
    node,
    el("p", { class: "headline" }, summary.headline),
    summary.results.map((result) => el("p", {}, result)),
    el("h3", { class: "eyebrow" }, gaps.length ? "Could not be judged" : "Every stretch could be judged"),
    gaps.length > 0 && el("ul", { class: "gaps" }, gaps),
    summary.advice.map((message) => el("p", { class: "muted" }, `Camera: ${message}`)),
    el("p", { class: "muted" }, `Rules: ${summary.rules}`),
  );
}
