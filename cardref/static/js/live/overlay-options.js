// The overlay's options, as its address gives them.

export const PLACES = ["left", "right", "top", "bottom"];
export const DEFAULTS = { place: "left", size: "100", colour: "08130f", delay: "0" };
export const SIZES = [50, 150];
export const [SHORTEST_REVEAL_MS, USUAL_REVEAL_MS, LONGEST_DELAY_MS] = [10_000, 30_000, 120_000];

const within = (number, least, most) => Math.round(Math.min(Math.max(number, least), most));

/** A value that makes no sense gives way to the default, since the overlay shows no errors. */
export function readOptions(query) {
  const isOn = (name) => query.has(name) && !["0", "false", "off"].includes(query.get(name));
  const held = isOn("held");
  const delay = Number(query.get("delay")) || (held ? USUAL_REVEAL_MS : 0);
  return {
    held,
    delay: within(delay, held ? SHORTEST_REVEAL_MS : 0, LONGEST_DELAY_MS),
    picture: held || isOn("picture"),
    replay: !query.has("replay") || isOn("replay"),
    place: PLACES.find((place) => place === query.get("place")) ?? DEFAULTS.place,
    size: within(Number(query.get("size")) || DEFAULTS.size, ...SIZES),
    colour: query.get("colour")?.match(/^#?([0-9a-f]{6})$/i)?.[1] ?? DEFAULTS.colour,
    ...Object.fromEntries(["calls", "flip", "sound", "preview"].map((name) => [name, isOn(name)])),
  };
}
