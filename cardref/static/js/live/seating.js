// Where each player sits: found from the packs, or tapped on Setup's picture.

import { el, fill, svg } from "../dom.js";
import { centreOf } from "../marks.js";

/** The seats in the order in which they go round the real table, from A. */
function clockwise(seats, mirrored) {
  const [x, y] = centreOf(Object.values(seats));
  const angle = (seat) => Math.atan2(seats[seat][1] - y, seats[seat][0] - x) * (mirrored ? -1 : 1);
  const fromA = (seat) => (angle(seat) - angle("A") + 2 * Math.PI) % (2 * Math.PI);
  return Object.keys(seats).sort((one, other) => fromA(one) - fromA(other));
}

/** `form` is the game's, which has the names. `read()` gives the `seats` setting. */
export function createSeating(table, framing, form) {
  const layer = svg("svg", { class: "marks seats", "aria-hidden": "true" });
  const node = el("div", { class: "row" });
  let tapped = { ...table.game.info.settings.seats };
  // The players who have yet to be placed, the next one first.
  let queue = [];
  let drawn = "";
  framing.screen.append(layer);

  const namesNow = () => form.read().names;
  const players = () => Object.keys(namesNow());
  const nameOf = (seat) => namesNow()[seat].trim() || `player ${seat}`;
  const fits = (seats) => Object.keys(seats).sort().join() === players().join();

  /** As the table shows them or, for another number of players, evenly round the picture. */
  function found() {
    const { seats = {}, size } = table.view ?? {};
    const round = (n) => (2 * Math.PI * n) / players().length;
    const place = (seat, n) =>
      fits(seats)
        ? seats[seat].map((at, axis) => Math.min(Math.max(at / size[axis], 0), 1))
        : [0.5 - 0.5 * Math.sin(round(n)), 0.5 + 0.5 * Math.cos(round(n))];
    return Object.fromEntries(players().map((seat, n) => [seat, place(seat, n)]));
  }

  function marker([seat, point]) {
    const { size } = table.view;
    const radius = Math.max(...size) / 28;
    const [x, y] = point.map((at, axis) => Math.min(Math.max(at * size[axis], radius), size[axis] - radius));
    return svg(
      "g",
      { class: queue.includes(seat) ? "hand" : "hand down", "data-player": seat },
      svg("circle", { cx: x, cy: y, r: radius }),
      svg("text", { x, y, "font-size": radius * 1.2 }, seat),
    );
  }

  function change(seats, waiting) {
    [tapped, queue] = [seats, waiting];
    draw();
  }

  /** Turns go by the letters, so names that were typed in another order would bring false fouls. */
  function inTurnOrder(seats) {
    const order = clockwise(seats, table.view.mirrored);
    form.reorderNames(order);
    return Object.fromEntries(players().map((seat, n) => [seat, seats[order[n]]]));
  }

  framing.onTap = (point) => {
    if (!queue.length) return false;
    const seats = { ...tapped, [queue[0]]: point };
    change(queue.length > 1 ? seats : inTurnOrder(seats), queue.slice(1));
    return true;
  };

  function controls() {
    const button = (label, onclick) => el("button", { type: "button", class: "small", onclick }, label);
    const automatic = button("Go by the packs", () => change({}, []));
    if (queue.length) return [el("b", { role: "status" }, `Tap where ${nameOf(queue[0])} sits.`), automatic];
    const begin = button("Say where people sit", () => change(fits(tapped) ? tapped : found(), players()));
    begin.disabled = !table.view;
    return [begin, fits(tapped) && automatic];
  }

  function draw() {
    if (!fits(tapped)) queue = [];
    const { view } = table;
    const isKnown = view && (fits(tapped) || fits(view.seats));
    if (view) layer.setAttribute("viewBox", `0 0 ${view.size.join(" ")}`);
    fill(layer, isKnown && Object.entries(fits(tapped) ? tapped : found()).map(marker));
    framing.screen.classList.toggle("seating", queue.length > 0);
    const gist = JSON.stringify([queue, namesNow(), fits(tapped), Boolean(view)]);
    if (gist !== drawn) fill(node, controls());
    drawn = gist;
  }

  return { node, draw, read: () => (fits(tapped) ? tapped : {}) };
}
