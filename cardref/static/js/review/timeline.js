// The game at a glance: calls above, each player's plays below, and what could not be judged hatched.

import { headline, isRoutine, kindOf, sign } from "../calls.js";
import { clock, el, fill } from "../dom.js";
import { playersOf } from "../report.js";

const MARKED = ["illegal", "stall", "slap", "unsure", "round_over", "game_over"];
// Where marks overlap, these lie on top, the last uppermost.
const ON_TOP = ["slap", "illegal"];

export const isMarked = (verdict) => MARKED.includes(verdict.kind) && !verdict.withdrawn;

export function timeline(node, { start, end }, { onSeek, onVerdict }) {
  const percent = (seconds) => `${(100 * seconds) / Math.max(end - start, 0.001)}%`;
  const calls = el("div", { class: "call-marks" });
  const lanes = el("div", { class: "lanes", "aria-hidden": "true" });
  const head = el("div", { class: "playhead" });
  const slider = el("input", { type: "range", min: start, max: end, step: "any", "aria-label": "Time" });
  slider.oninput = () => onSeek(Number(slider.value));
  // Shortcuts rest while an input has the focus.
  slider.onpointerup = () => slider.blur();
  fill(node, calls, el("div", { class: "track" }, lanes, head, slider));

  function at(t, mark) {
    mark.style.left = percent(Math.min(Math.max(t, start), end) - start);
    return mark;
  }

  function callMark(game, verdict) {
    const label = `${headline(game, verdict)} at ${clock(verdict.t)}`;
    const attributes = { "data-kind": verdict.kind, "data-tone": kindOf(verdict).tone, "aria-label": label };
    const title = `${clock(verdict.t)} ${verdict.sentence}`;
    const mark = el(
      "button",
      { type: "button", ...attributes, title, onclick: () => onVerdict(verdict) },
      sign(verdict),
    );
    mark.style.zIndex = ON_TOP.indexOf(verdict.kind) + 1;
    return at(verdict.t, mark);
  }

  function playMark({ t, player }, seats) {
    const mark = at(t, el("i", { "data-player": player }));
    mark.style.setProperty("--lane", seats.indexOf(player));
    return mark;
  }

  function gapMark(gap) {
    const mark = at(gap.start, el("span", { class: "gap" }));
    mark.style.width = percent(Math.min(gap.end, end) - Math.max(gap.start, start));
    return mark;
  }

  return {
    show(game, unjudged) {
      const plays = game.verdicts.filter(isRoutine);
      const seats = playersOf(game);
      node.style.setProperty("--lanes", seats.length);
      fill(
        calls,
        game.verdicts.filter(isMarked).map((verdict) => callMark(game, verdict)),
      );
      fill(
        lanes,
        unjudged.filter((gap) => gap.end > start).map(gapMark),
        plays.map((play) => playMark(play, seats)),
      );
    },
    moveTo(t) {
      at(t, head);
      slider.value = t;
      slider.setAttribute("aria-valuetext", clock(t));
    },
  };
}
