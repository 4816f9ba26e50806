// "Ready, spit!", so that both players turn their cards together.

const STEPS = [
  { atMs: 1400, word: "Ready", tone: "ready" },
  { atMs: 2400, word: "Spit!", tone: "go" },
  { atMs: 3400, word: null },
];

/** Whether the game that has this description is one in which both players turn a card at once. */
export const hasSpits = ({ sources }) => sources.includes("spit");

/** `onWord` is called whenever `word`, the one to show, changes. */
export function createCountdown(sound, onWord) {
  let timers = [];
  const countdown = { word: null, start, stop };

  function show(word) {
    countdown.word = word;
    onWord();
  }

  function stop() {
    for (const timer of timers) clearTimeout(timer);
    timers = [];
    if (countdown.word) show(null);
  }

  /** Unless it is wanted `now`, it leaves time for the stall to be called first. */
  function start(now = false) {
    stop();
    const step = ({ word, tone }) => {
      show(word);
      if (!word) return;
      sound.tone(tone);
      sound.speak(word);
    };
    timers = STEPS.map((each) => setTimeout(step, each.atMs - (now ? STEPS[0].atMs : 0), each));
  }

  return countdown;
}
