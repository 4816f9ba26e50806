// Building pages from nodes, never from markup, so that whatever people type stays text.

const SVG = "http://www.w3.org/2000/svg";

function dress(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  fill(node, children);
  return node;
}

/** el("button", { class: "small", onclick }, "Undo"). False and null attributes are left out. */
export function el(tag, attributes = {}, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS(SVG, tag), attributes, children);
}

/** Replace a node's children. Lists are flattened; false and null are left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
}

export function byId(id) {
  return document.getElementById(id);
}

/** 83.25 is "1:23.3". It is rounded as the reports and the exports round it. */
export function clock(seconds) {
  const tenths = Math.floor((Math.round(Math.max(seconds, 0) * 1000) + 50) / 100);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** The server's messages are written to follow a colon. */
export const asSentence = (text) =>
  text.replace(/^(?!cardref|\S+\.\w)\p{Ll}/u, (first) => first.toUpperCase());

export function field(label, control) {
  return el("label", { class: "field" }, label, control);
}

export function checkbox(label, attributes) {
  return el("label", { class: "check" }, el("input", { type: "checkbox", ...attributes }), label);
}

/** A drop-down list of [value, label] pairs. */
export function select(name, choices, chosen) {
  const options = choices.map(([value, label]) => el("option", { value, selected: value === chosen }, label));
  return el("select", { name }, options);
}

/** Show a modal dialog, which leaves the page when it is closed. */
export function openDialog(title, content, { wide = false } = {}) {
  const close = el("button", { type: "button", class: "small", onclick: () => dialog.close() }, "Close");
  const head = el("div", { class: "dialog-head" }, el("h2", {}, title), close);
  const dialog = el(
    "dialog",
    { class: wide && "wide", "aria-label": title, onclose: () => dialog.remove() },
    el("div", { class: "stack" }, head, content),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Resolves once no dialog is on the page. */
export async function noDialog() {
  for (let dialog = document.querySelector("dialog"); dialog; dialog = document.querySelector("dialog")) {
    await new Promise((resolve) => dialog.addEventListener("close", resolve));
  }
}

const TOAST_MS = 5000;

export function toast(message) {
  document.querySelector(".toast")?.remove();
  const note = el("div", { class: "toast", role: "alert", popover: "manual" }, asSentence(message));
  document.body.append(note);
  note.showPopover?.();
  setTimeout(() => note.remove(), TOAST_MS);
}

/** An event handler that shows its failure to the user. */
export function reporting(action) {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      toast(error.message);
    }
  };
}

/** Single-key shortcuts, which rest while someone types or a dialog is open. */
export function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const busy = event.target.closest("input, select, textarea") || document.querySelector("dialog[open]");
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const presses = event.key === " " && event.target.closest("button, summary");
    if (!action || busy || presses || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  });
}
