// The photo finish: a slow-motion replay of a slap, and a strip of the frames in which the hands land.

import { api } from "./api.js";
import { el, fill, svg } from "./dom.js";
import { seatBadge } from "./players.js";
import { finishOf, gamePath, playerName } from "./report.js";

const SLOW_MOTION = 10;
const REST_MS = 1200;
const STRIP_FRAMES = 5;

const picture = (frame) => `data:image/jpeg;base64,${frame.jpeg}`;

function signedMs(seconds) {
  const ms = Math.round(seconds * 1000);
  return `${ms < 0 ? "−" : "+"}${Math.abs(ms)} ms`;
}

/** A hand's letter is a ring until it is down, and then a disc. It sits on the wrist, since fingers overlap. */
function markedFrame(contacts, frame, [width, height]) {
  const radius = Math.max(width, height) / 18;
  const hands = frame.hands
    .filter((hand) => hand.player)
    .map(({ player, fingertips, wrist }) => {
      const [x, y] = [width, height].map((side, axis) =>
        Math.min(Math.max(wrist[axis], radius), side - radius),
      );
      return svg(
        "g",
        { class: frame.t >= contacts[player] ? "hand down" : "hand", "data-player": player },
        svg("line", { x1: x, y1: y, x2: fingertips[0], y2: fingertips[1] }),
        svg("circle", { cx: fingertips[0], cy: fingertips[1], r: radius / 5 }),
        svg("circle", { cx: x, cy: y, r: radius }),
        svg("text", { x, y, "font-size": radius * 1.2 }, player),
      );
    });
  const image = svg("image", { href: picture(frame), width, height });
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, image, hands);
}

/** The frames just after each hand lands, then those just before, and then their neighbours. */
function stripOf(finish) {
  const { frames } = finish;
  const landings = Object.values(finish.contacts).map(
    (t) => frames.findLastIndex((frame) => frame.t < t) + 0.6,
  );
  const distance = (index) => Math.min(...landings.map((landing) => Math.abs(index - landing)));
  const length = Math.max(STRIP_FRAMES, landings.length + 1);
  const nearest = [...frames.keys()].sort((a, b) => distance(a) - distance(b)).slice(0, length);
  return nearest.sort((a, b) => a - b);
}

function replay(finish, drawn, first) {
  const { frames } = finish;
  const screen = el("div", { class: "screen", role: "img", "aria-label": "Slow-motion replay of the slap" });
  const time = el("output");
  const slider = el("input", { type: "range", max: frames.length - 1, "aria-label": "Frame" });
  const button = el("button", { type: "button", class: "small" });
  let timer = null;

  function show(index, playing = false) {
    clearTimeout(timer);
    fill(screen, drawn(index));
    slider.value = index;
    time.value = signedMs(frames[index].t - first);
    button.textContent = playing ? "Pause" : "Replay";
    button.onclick = () => show(Number(slider.value), !playing);
    if (!playing) return;
    const next = (index + 1) % frames.length;
    const wait = next ? (frames[next].t - frames[index].t) * 1000 * SLOW_MOTION : REST_MS;
    timer = setTimeout(() => screen.isConnected && show(next, true), wait);
  }

  slider.oninput = () => show(Number(slider.value));
  show(0, !matchMedia("(prefers-reduced-motion: reduce)").matches);
  const controls = el("div", { class: "row" }, button, slider, time);
  return { node: el("div", { class: "replay" }, screen, controls), show };
}

/** Every hand that raced, in order. Of a race that the camera could not call, only who was in it. */
function handsOf(game, verdict, contacts) {
  const row = (seat, place, reactionMs) =>
    el(
      "li",
      { "data-player": seat },
      seatBadge(seat),
      el("span", {}, playerName(game, seat)),
      place && el("b", {}, place),
      reactionMs != null && el("small", {}, `reacted in ${(reactionMs / 1000).toFixed(2)} s`),
    );
  if (verdict.settled)
    return [row(verdict.player, "first"), el("li", { class: "muted" }, "The players settled it.")];
  if (!verdict.player)
    return Object.keys(contacts)
      .sort()
      .map((seat) => row(seat));
  const hands = verdict.hands?.length ? verdict.hands : [verdict];
  return hands.map(({ player, behind_ms, reaction_ms }, n) =>
    row(player, n ? signedMs(behind_ms / 1000) : "first", reaction_ms),
  );
}

/** The children of a <div class="finish">. */
export async function finishParts(game, verdict, finish) {
  const probe = Object.assign(new Image(), { src: picture(finish.frames[0]) });
  await probe.decode();
  // Marking when each hand came down would give an order that the camera cannot stand by.
  const contacts = verdict.player && !verdict.settled ? finish.contacts : {};
  const drawn = (index) =>
    markedFrame(contacts, finish.frames[index], [probe.naturalWidth, probe.naturalHeight]);
  const landings = Object.entries(contacts).sort((a, b) => a[1] - b[1]);
  const first = Math.min(...Object.values(finish.contacts), finish.frames.at(-1).t);
  const player = replay(finish, drawn, first);

  const strip = stripOf(finish).map((index) => {
    const { t } = finish.frames[index];
    const landed = landings.filter(([, at]) => at <= t && at > (finish.frames[index - 1]?.t ?? -Infinity));
    const caption = el(
      "span",
      {},
      signedMs(t - first),
      landed.map(([seat]) => seatBadge(seat)),
    );
    return el("button", { type: "button", onclick: () => player.show(index) }, drawn(index), caption);
  });
  const hands = el("ul", { class: "contacts" }, handsOf(game, verdict, finish.contacts));
  return [player.node, hands, el("div", { class: "strip" }, strip)];
}

/** An element that fills itself with the photo finish at `path`. */
export function finishAt(path, game, verdict) {
  const node = el("div", { class: "finish" });
  api("GET", path)
    .then((finish) => (finish.frames.length ? finishParts(game, verdict, finish) : []))
    .then((parts) => fill(node, parts))
    .catch((error) => fill(node, el("p", { class: "error" }, error.message)));
  return node;
}

/** This slap's photo finish, or null if it has none. */
export function photoFinish(game, verdict) {
  const event = finishOf(game, verdict);
  return event ? finishAt(`${gamePath(game)}/finish?${new URLSearchParams({ event })}`, game, verdict) : null;
}
