// Tones and a few spoken words. The server says which one dashboard makes them.

import { headline, isSilenced } from "../calls.js";
import { cardName } from "../cards.js";
import { playerName } from "../report.js";

// Each note is [hertz, start, length] in seconds. The shapes differ, so that they are told apart without thought.
const TONES = {
  illegal: {
    wave: "sawtooth",
    notes: [
      [196, 0, 0.12],
      [147, 0.14, 0.22],
    ],
  },
  stall: {
    wave: "sine",
    notes: [
      [523, 0, 0.14],
      [784, 0.14, 0.28],
    ],
  },
  slap: {
    wave: "triangle",
    notes: [
      [1319, 0, 0.06],
      [1568, 0.07, 0.06],
      [2093, 0.14, 0.2],
    ],
  },
  ready: { wave: "sine", notes: [[440, 0, 0.12]] },
  go: { wave: "sine", notes: [[880, 0, 0.3]] },
};
const VOLUME = 0.3;
const AFTER_TONE_MS = 300;
// Play has moved on by then, and the words would be taken to be about something else.
const STALE_MS = 1500;
// When calls come together, only the weightiest is spoken.
const WEIGHT = ["pile_won", "round_over", "stall", "slap", "illegal", "game_over"];

function words(game, verdict) {
  const name = verdict.player && playerName(game, verdict.player);
  if (verdict.withdrawn) return "Withdrawn. Play on.";
  return {
    illegal: `Foul, ${name}${verdict.card ? `, ${cardName(verdict.card)}` : ""}.`,
    stall: "Stall.",
    slap: `${headline(game, verdict)}.`,
    pile_won: `${name}'s pile.`,
    round_over: "Round over.",
    game_over: name ? `${name} wins.` : "A draw.",
  }[verdict.kind];
}

/** `onReady` is called once the browser lets this page make sound, which usually takes a click. */
export function createSound(table, { onReady, isSpeaker = () => table.status.speaker }) {
  const context = new AudioContext();
  const speech = window.speechSynthesis;
  const isReady = () => context.state === "running";
  const isOn = () => isReady() && table.status && isSpeaker() && !table.status.muted;
  let timers = [];
  let hasSpoken = false;

  context.onstatechange = () => isReady() && onReady?.();
  for (const gesture of ["click", "keydown"]) document.addEventListener(gesture, unlock);
  // Some browsers load their voices only once asked.
  speech?.getVoices();

  function unlock() {
    context.resume();
    // iOS drops every utterance until one is made inside a gesture.
    if (!hasSpoken) speech?.speak(new SpeechSynthesisUtterance(""));
    hasSpoken = true;
  }

  function tone(name) {
    if (!isOn() || !TONES[name]) return;
    for (const [frequency, start, length] of TONES[name].notes) {
      const at = context.currentTime + start;
      const oscillator = new OscillatorNode(context, { type: TONES[name].wave, frequency });
      const gain = new GainNode(context);
      gain.gain.setValueAtTime(VOLUME, at).exponentialRampToValueAtTime(0.01, at + length);
      oscillator.connect(gain).connect(context.destination);
      oscillator.start(at);
      oscillator.stop(at + length);
    }
  }

  function hush() {
    for (const timer of timers) clearTimeout(timer);
    timers = [];
    speech?.cancel();
  }

  function speak(text, delayMs = 0) {
    hush();
    // Some voices work by sending the words, and so the players' names, to a server.
    const voices = speech?.getVoices().filter((voice) => voice.localService && voice.lang.startsWith("en"));
    if (!isOn() || !voices?.length) return;
    const utterance = new SpeechSynthesisUtterance(text);
    utterance.voice = voices.find((voice) => voice.default) ?? voices[0];
    utterance.rate = 1.15;
    const giveUp = setTimeout(hush, STALE_MS);
    utterance.onstart = () => clearTimeout(giveUp);
    timers = [giveUp, setTimeout(() => speech.speak(utterance), delayMs)];
  }

  function announce(fresh) {
    const voiced = fresh
      .filter((verdict) => WEIGHT.includes(verdict.kind) && !isSilenced(table.game, verdict))
      .filter((verdict) => !verdict.withdrawn || verdict.kind === "illegal")
      .sort((a, b) => b.withdrawn - a.withdrawn || WEIGHT.indexOf(a.kind) - WEIGHT.indexOf(b.kind));
    if (!voiced.length) return;
    tone(voiced.findLast((verdict) => !verdict.withdrawn && TONES[verdict.kind])?.kind);
    speak(words(table.game, voiced.at(-1)), AFTER_TONE_MS);
  }

  return { isReady, tone, speak, hush, announce };
}
