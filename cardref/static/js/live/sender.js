// Sends this device's camera to cardref, each frame with its capture time.

import { el } from "../dom.js";
import { createEncoder } from "./encoder.js";
import { createPacing } from "./pacing.js";
import { openSocket } from "./socket.js";

const mode = (width, height, rate) => ({
  facingMode: { ideal: "environment" },
  width: { ideal: width },
  height: { ideal: height },
  frameRate: { ideal: rate },
});
const [BEST_MODE, LIGHT_MODE] = [mode(1920, 1080, 60), mode(1280, 720, 30)];
const SLOW_NETWORK = "The network is too slow for the camera. Move nearer the router, or use 5 GHz Wi-Fi.";
const SLOW_COMPUTER = "This computer is too busy to send its camera. Plug it in, and close other programs.";
const IS_LOCAL = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
const CONGESTED = IS_LOCAL ? SLOW_COMPUTER : SLOW_NETWORK;
const SILENT_MS = 8000;
const [ANNOUNCEMENT_MS, SAMPLE_MS] = [2000, 30];
const [RETRY_MS, REPLAY_MS] = [1000, 250];
const REPLACED = 4000;
const WAS_SENDING = "cardref-was-sending";

const PROBLEMS = {
  NotAllowedError: "The camera was denied. Allow it with the icon beside the address bar, then try again.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "The camera is busy. Close any program using it, then try again.",
};

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Safari pauses a video for a call or another app, and sends no event that says when it may play again. */
async function keepPlaying(track, video) {
  for (; track.readyState === "live"; await sleep(REPLAY_MS))
    if (video.paused && !document.hidden) video.play().catch(() => null);
}

/** Calls `onFrame(picture, seconds)` for each frame. The picture lasts only for that call. */
async function readFrames(track, video, onFrame) {
  if (window.MediaStreamTrackProcessor) {
    // Unlike a video element, this keeps going while the tab is out of sight.
    const reader = new window.MediaStreamTrackProcessor({ track, maxBufferSize: 3 }).readable.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      onFrame(next.value, next.value.timestamp / 1e6);
      next.value.close();
    }
    return;
  }
  let isAnnounced = false;
  const announced = (now, about) => {
    if (track.readyState !== "live") return;
    isAnnounced = true;
    video.requestVideoFrameCallback(announced);
    onFrame(video, (about.captureTime ?? now) / 1000);
  };
  video.requestVideoFrameCallback?.(announced);
  // Some WebKits play a camera without ever announcing a frame, so it is sampled instead.
  await sleep(ANNOUNCEMENT_MS);
  for (; !isAnnounced && track.readyState === "live"; await sleep(SAMPLE_MS))
    if (video.videoWidth && !video.paused && !document.hidden) onFrame(video, performance.now() / 1000);
}

/**
 * `onChange` is called when `isSending`, `isHeard` (cardref is getting frames) or `problem` changes.
 * `video` shows the camera.
 */
export function createSender(onChange, video = el("video", { playsinline: true })) {
  const sender = { isSending: false, isHeard: false, problem: "", start, stop, follow };
  const fail = (error) => stop(`This browser cannot send its camera: ${error.message}`);
  const encoder = createEncoder(send, fail);
  let pacing = null;
  let wantedMode = BEST_MODE;
  let track = null;
  let socket = null;
  let silence = null;
  let wasWanted = false;

  function report(isSending, problem = "", isHeard = false) {
    if (isSending === sender.isSending && problem === sender.problem && isHeard === sender.isHeard) return;
    Object.assign(sender, { isSending, problem, isHeard });
    onChange();
  }

  function connect() {
    socket = openSocket("camera", {
      onOpen() {
        pacing.forget();
        encoder.restart();
        awaitAnswer();
      },
      onMessage() {
        pacing.answered();
        awaitAnswer();
        report(true, pacing.isCongested ? CONGESTED : "", true);
      },
      onClose: ({ code, reason }) =>
        code === REPLACED ? stop(reason) : reconnect("cardref is not answering. Trying again."),
    });
  }

  function reconnect(problem) {
    const own = socket;
    own.close();
    clearTimeout(silence);
    report(true, problem);
    setTimeout(() => socket === own && connect(), RETRY_MS);
  }

  /** A socket whose Wi-Fi has gone may take minutes to close. */
  function awaitAnswer() {
    clearTimeout(silence);
    silence = setTimeout(reconnect, SILENT_MS, "No pictures are getting through. Keep this page in view.");
  }

  function send(message) {
    if (!socket?.isOpen) return;
    pacing.sent();
    socket.send(message);
  }

  function lighten() {
    wantedMode = LIGHT_MODE;
    // A camera that has no lighter mode carries on as it is.
    track.applyConstraints(wantedMode).catch(() => null);
  }

  async function open() {
    const stream = await navigator.mediaDevices.getUserMedia({ video: wantedMode });
    if (!sender.isSending || track?.readyState === "live") return stream.getTracks()[0].stop();
    [track] = stream.getVideoTracks();
    track.onended = reopen;
    Object.assign(video, { srcObject: stream, muted: true });
    keepPlaying(track, video);
    readFrames(track, video, (picture, t) => {
      const pace = { quality: pacing.quality, rate: Math.round(track.getSettings().frameRate) || 30 };
      try {
        if (socket?.isOpen) pacing.offer(() => encoder.encode(picture, t, pace));
      } catch (error) {
        fail(error);
      }
    }).catch(fail);
  }

  /** The camera was unplugged, or the phone took it away for a call. */
  async function reopen() {
    if (!sender.isSending) return;
    try {
      await open();
      report(sender.isSending);
    } catch {
      report(true, "The camera has stopped. Waiting for it to come back.");
      setTimeout(reopen, RETRY_MS);
    }
  }

  async function start() {
    if (sender.isSending) return;
    if (!navigator.mediaDevices)
      return report(false, "A browser shares its camera only over HTTPS. Use the phone's QR code.");
    [pacing, wantedMode] = [createPacing(lighten), BEST_MODE];
    report(true);
    try {
      await open();
    } catch (error) {
      return stop(PROBLEMS[error.name] ?? `The camera cannot start: ${error.message}`);
    }
    if (!sender.isSending) return;
    sessionStorage.setItem(WAS_SENDING, "yes");
    connect();
  }

  function stop(problem = "") {
    socket?.close();
    socket = null;
    clearTimeout(silence);
    encoder.restart();
    track?.stop();
    sessionStorage.removeItem(WAS_SENDING);
    report(false, problem);
  }

  /** Let go of the camera when cardref takes another, and carry on after this tab is reloaded. */
  function follow(isWanted) {
    if (isWanted && !wasWanted && sessionStorage.getItem(WAS_SENDING)) start();
    if (!isWanted && wasWanted) stop();
    wasWanted = isWanted;
  }

  return sender;
}
