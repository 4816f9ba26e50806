// Playing cards, drawn and named. A card is its code: "AS", "7D", "TH".

import { el } from "./dom.js";

export const RANKS = [..."A23456789TJQK"];
// The selector after each symbol stops phones from drawing it as an emoji.
export const SUITS = { S: "♠\ufe0e", H: "♥\ufe0e", D: "♦\ufe0e", C: "♣\ufe0e" };
const SUIT_NAMES = { S: "spades", H: "hearts", D: "diamonds", C: "clubs" };
const RANK_NAMES = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };

const JOKER = "JK";

export const rankText = (card) => (card[0] === "T" ? "10" : card[0]);
export const cardText = (card) => (card === JOKER ? "joker" : rankText(card) + SUITS[card[1]]);
export const rankName = (card) => RANK_NAMES[card[0]] ?? card[0];
export const cardName = (card) => (card === JOKER ? "joker" : `${rankName(card)} of ${SUIT_NAMES[card[1]]}`);
export const isRed = (card) => "HD".includes(card[1]);

/** A card as tall as 1.9 em. `state` is "face_up", "face_down" or "empty"; an unread card is null. */
export function cardFace(card, state = "face_up") {
  const face = (kind, label, ...marks) =>
    el("span", { class: `card ${kind}`, role: "img", "aria-label": label }, marks);
  if (state === "empty") return face("empty", "empty");
  if (state === "face_down") return face("down", "face down");
  if (!card) return face("unread", "unread card", el("b", {}, "?"));
  if (card === JOKER) return face("black", "joker", el("b", {}, "★"));
  const marks = [el("b", {}, rankText(card)), el("i", {}, SUITS[card[1]])];
  return face(isRed(card) ? "red" : "black", cardName(card), marks);
}
