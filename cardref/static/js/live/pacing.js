// Fits a camera's stream to the network and the device. Frames are dropped rather than delayed.

// While this many frames are on their way, and the oldest for this long, newer ones are dropped.
const [MANY_IN_FLIGHT, MOST_DELAY_MS] = [5, 350];
const JUDGE_MS = 1000;
const [LEAST_QUALITY, FIRST_QUALITY] = [0.1, 0.6];
const [WORSE, BETTER] = [0.7, 1.15];
// Quality rises only after this many judgings with nothing dropped.
const CALM_JUDGINGS = 5;
// After this many judgings in a row at too low a rate, the picture must get smaller.
const SLOW_JUDGINGS = 3;
const ENOUGH_RATE = 24;

/** `onTooSlow` is called once. A picture is never enlarged again, since each change makes the referee look afresh. */
export function createPacing(onTooSlow) {
  const pacing = { quality: FIRST_QUALITY, isCongested: false, offer, sent, answered, forget };
  let sentAt = [];
  let count = { since: performance.now(), taken: 0, held: 0, busy: 0 };
  let calm = 0;
  let slow = 0;
  let hasShrunk = false;

  function judge(now) {
    const { since, taken, held, busy } = count;
    const isSlow = (1000 * taken) / (now - since) < ENOUGH_RATE && held + busy > taken / 4;
    calm = held ? 0 : calm + 1;
    slow = isSlow ? slow + 1 : 0;
    if (held) pacing.quality = Math.max(pacing.quality * WORSE, LEAST_QUALITY);
    else if (calm % CALM_JUDGINGS === 0) pacing.quality = Math.min(pacing.quality * BETTER, 1);
    pacing.isCongested = slow >= SLOW_JUDGINGS && held > busy;
    if (slow >= SLOW_JUDGINGS && !hasShrunk) {
      hasShrunk = true;
      onTooSlow();
    }
    count = { since: now, taken: 0, held: 0, busy: 0 };
  }

  /** Calls `encode`, which returns whether it took the frame, unless the network is behind. */
  function offer(encode) {
    const now = performance.now();
    if (sentAt.length >= MANY_IN_FLIGHT && now - sentAt[0] > MOST_DELAY_MS) count.held++;
    else count[encode() ? "taken" : "busy"]++;
    if (now - count.since >= JUDGE_MS) judge(now);
  }

  function sent() {
    sentAt.push(performance.now());
  }

  function answered() {
    sentAt.shift();
  }

  function forget() {
    sentAt = [];
  }

  return pacing;
}
