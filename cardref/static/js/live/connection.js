// Following the live table, through drops and restarts.

import { socketUrl } from "../api.js";
import { applyReport } from "../report.js";
import { openSocket } from "./socket.js";

const RETRY_MS = 1000;
const MOST_WAITING = 3;
// A call about something longer ago than this comes from a correction, and is not announced.
const FRESH_SECONDS = 4;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function freshVerdicts(game, report) {
  // The tracker may amend a call, or trace it to another event, and it is still the call that was made.
  const repeats = (verdict) => (old) =>
    ["kind", "player", "withdrawn"].every((field) => old[field] === verdict[field]) &&
    (old.id === verdict.id || (report.removed.includes(old.id) && Math.abs(old.t - verdict.t) < 1));
  const recent = report.verdicts.filter((verdict) => report.info.end - verdict.t < FRESH_SECONDS);
  return recent.filter((verdict) => !game.verdicts.some(repeats(verdict)));
}

export const isOwner = ({ status }) => status.role === "owner";

/**
 * Returns the table: { game, status, view, online, send }, kept up to date.
 * `onChange(part, fresh)` names the part that changed, with the verdicts that have only just been given.
 */
export function followTable(onChange, { delayMs = 0 } = {}) {
  let socket;
  const table = {
    game: null,
    status: null,
    view: null,
    online: false,
    send: (text) => socket.send(text),
  };

  function receive(message) {
    if (message.type === "view" || message.type === "status") {
      const isFirst = !table.status;
      table[message.type] = message;
      if (isFirst && table.game) onChange("game", []);
      // A camera's page is told nothing of the game.
      if (!table.online) setOnline(true);
      return onChange(message.type, []);
    }
    const fresh = message.type === "changes" ? freshVerdicts(table.game, message) : [];
    if (table.game?.info.id !== message.info.id) table.view = null;
    table.game = applyReport(table.game, message);
    // Nothing can be done with a game until the table's status has followed it.
    if (!table.status) return;
    onChange("game", fresh);
    if (!table.online) setOnline(true);
  }

  function setOnline(online) {
    table.online = online;
    onChange("online", []);
  }

  function connect() {
    const later = (action) => (delayMs ? setTimeout(action, delayMs) : action());
    socket = openSocket("verdicts", {
      onMessage: (text) => later(() => receive(JSON.parse(text))),
      onClose() {
        later(() => setOnline(false));
        setTimeout(connect, RETRY_MS);
      },
    });
  }

  connect();
  return table;
}

/** Calls `onPicture` with each JPEG. Asking for one at a time means that a slow page just gets fewer. */
export async function followPictures(onPicture) {
  let seen = 0;
  for (;;) {
    try {
      // A tab that is out of sight gets no animation frames, and so asks for nothing.
      await new Promise(requestAnimationFrame);
      const response = await fetch(`/api/live/picture?seen=${seen}`);
      if (!response.ok) throw new Error(response.statusText);
      if (response.status === 204) continue;
      seen = response.headers.get("picture-number");
      await onPicture(await response.blob());
    } catch {
      seen = 0;
      await sleep(RETRY_MS);
    }
  }
}

/** Calls `onFrame(bitmap, view)` at the camera's own rate. `options` are { delay, held }. */
export function followFrames(onFrame, options) {
  const socket = new WebSocket(socketUrl(`/api/live/pictures?${new URLSearchParams(options)}`));
  const waiting = [];
  let isDecoding = false;

  async function decode() {
    isDecoding = true;
    while (waiting.length) {
      const message = waiting.shift();
      const length = new DataView(message).getUint32(0, true);
      const view = JSON.parse(new TextDecoder().decode(new Uint8Array(message, 4, length)));
      const bitmap = await createImageBitmap(new Blob([new Uint8Array(message, 4 + length)]));
      onFrame(bitmap, view);
      bitmap.close();
    }
  }

  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    // A slow page drops frames, and does not fall behind.
    if (waiting.push(data) > MOST_WAITING) waiting.shift();
    if (!isDecoding) decode().finally(() => (isDecoding = false));
  };
  socket.onclose = () => setTimeout(followFrames, RETRY_MS, onFrame, options);
}
