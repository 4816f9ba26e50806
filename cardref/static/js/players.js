// The seats round the table.

import { el } from "./dom.js";

// Clockwise. C is the centre.
export const SEATS = [..."ABDEFG"];

/** A seat's letter, on a disc of its colour. */
export const seatBadge = (seat) => el("b", { class: "seat", "data-player": seat }, seat);
