// A WebSocket to cardref or, where the browser refuses one, the same messages in plain requests.
// iOS may load a page whose certificate the user accepted, and still refuse or stall that page's sockets.

import { api, socketUrl } from "../api.js";

const OPEN_MS = 3000;
const DROPPED = { code: 1006, reason: "" };

/** Each message as whether it is text, its length, and its bytes. */
function packed(messages) {
  const parts = messages.flatMap((message) => {
    const body = new Blob([message]);
    const head = new DataView(new ArrayBuffer(5));
    head.setUint8(0, typeof message === "string");
    head.setUint32(1, body.size, true);
    return [head, body];
  });
  return new Blob(parts);
}

/**
 * `route` is "verdicts" or "camera". Returns { isOpen, send, close }.
 * `onClose({ code, reason })` is called once, unless `close` is called first.
 */
export function openSocket(route, { onOpen, onMessage, onClose }) {
  const socket = { isOpen: false, send: (message) => socket.isOpen && deliver(message), close };
  const direct = new WebSocket(socketUrl(`/api/live/${route}?views=true`));
  const impatience = setTimeout(tunnel, OPEN_MS);
  let deliver = (message) => direct.send(message);
  let hangUp = () => direct.close();
  let isClosed = false;

  function close() {
    clearTimeout(impatience);
    if (!isClosed) hangUp();
    isClosed = true;
    socket.isOpen = false;
  }

  function opened() {
    clearTimeout(impatience);
    socket.isOpen = true;
    onOpen?.();
  }

  function closed(how) {
    if (isClosed) return;
    close();
    onClose(how);
  }

  async function tunnel() {
    clearTimeout(impatience);
    direct.onclose = null;
    direct.close();
    try {
      const { id } = await api("POST", "/api/live/tunnels", { route });
      hangUp = () => api("DELETE", `/api/live/tunnels/${id}`).catch(() => null);
      if (isClosed) return hangUp();
      deliver = batching((batch) => api("POST", `/api/uploads/tunnels/${id}`, packed(batch)));
      opened();
      while (!isClosed) {
        const news = await api("GET", `/api/live/tunnels/${id}`);
        for (const message of news.messages) if (!isClosed) onMessage(message);
        if (news.closed) closed(news.closed);
      }
    } catch {
      closed(DROPPED);
    }
  }

  /** One request at a time, which keeps the order. It carries all that has gathered meanwhile. */
  function batching(post) {
    const waiting = [];
    let last = Promise.resolve();
    return (message) => {
      if (waiting.push(message) === 1)
        last = last.then(() => post(waiting.splice(0))).catch(() => closed(DROPPED));
    };
  }

  direct.onopen = opened;
  direct.onmessage = ({ data }) => onMessage(data);
  direct.onclose = (how) => (socket.isOpen || isClosed ? closed(how) : tunnel());
  return socket;
}
