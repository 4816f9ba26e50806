// The review's clock. It follows the video where there is one, and runs by itself where there is none.

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2];
const STEP_WITHOUT_VIDEO_SECONDS = 0.1;
// Browsers round a time, and at a frame's very start may show the one before.
const INTO_FRAME_SECONDS = 0.002;

/** The index of the last item whose time is not after `t`, or -1. */
export function lastAtOrBefore(items, t, timeOf = (item) => item) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= t) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export class Player {
  t = 0;
  speed = 1;
  playing = false;
  #frames = [];
  #animation;

  /** `onChange` is called whenever the time, the speed or `playing` changes. */
  constructor(video, start, end, onChange) {
    Object.assign(this, { video, start, end, onChange, t: start });
    video.onended = video.onpause = () => video.paused && this.pause();
  }

  get hasVideo() {
    return this.#frames.length > 0;
  }

  /** The number of the frame on show, from 0. */
  get frame() {
    return Math.max(lastAtOrBefore(this.#frames, this.t), 0);
  }

  /** How long ago the frame before it was shown. */
  get frameSeconds() {
    return this.t - (this.#frames[this.frame - 1] ?? this.t);
  }

  load(source, frameTimes) {
    this.pause();
    this.#frames = frameTimes;
    this.video.src = source;
    this.seek(this.t);
  }

  unload() {
    this.pause();
    this.#frames = [];
  }

  /** Show the first frame at or after `t`: the one in which a thing that happened at `t` can be seen. */
  seek(t) {
    const wanted = Math.min(Math.max(t, this.start), this.end);
    if (!this.hasVideo) return this.#moveTo(wanted);
    this.#showFrame(lastAtOrBefore(this.#frames, wanted - INTO_FRAME_SECONDS) + 1);
  }

  step(frames) {
    this.pause();
    if (this.hasVideo) this.#showFrame(lastAtOrBefore(this.#frames, this.t) + frames);
    else this.seek(this.t + frames * STEP_WITHOUT_VIDEO_SECONDS);
  }

  setSpeed(speed) {
    this.speed = this.video.playbackRate = this.video.defaultPlaybackRate = speed;
    this.onChange();
  }

  toggle() {
    if (this.playing) return this.pause();
    if (this.t >= this.end - STEP_WITHOUT_VIDEO_SECONDS) this.seek(this.start);
    this.playing = true;
    if (this.hasVideo) this.video.play().catch(() => this.pause());
    this.#tick(performance.now(), performance.now());
  }

  pause() {
    if (!this.playing) return;
    this.playing = false;
    cancelAnimationFrame(this.#animation);
    this.video.pause();
    this.step(0);
  }

  #tick(before, now) {
    this.#moveTo(
      this.hasVideo ? this.video.currentTime : this.t + (Math.max(now - before, 0) / 1000) * this.speed,
    );
    if (this.t >= this.end) this.pause();
    else this.#animation = requestAnimationFrame((next) => this.#tick(now, next));
  }

  #showFrame(index) {
    const t = this.#frames[Math.min(Math.max(index, 0), this.#frames.length - 1)];
    this.video.currentTime = t + INTO_FRAME_SECONDS;
    this.#moveTo(t);
  }

  #moveTo(t) {
    this.t = t;
    this.onChange();
  }
}
