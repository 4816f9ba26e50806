// Asking before something is ended or rewritten.

import { el, openDialog } from "./dom.js";

/** Resolves to the key of the answer that was chosen, or to undefined. The first is the usual one. */
export function ask(title, question, answers) {
  return new Promise((resolve) => {
    const button = ([key, label], index) => {
      const onclick = () => {
        resolve(key);
        dialog.close();
      };
      return el("button", { type: "button", class: index === 0 && "primary", onclick }, label);
    };
    const cancel = el("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
    const buttons = el("div", { class: "row" }, Object.entries(answers).map(button), cancel);
    const dialog = openDialog(title, [el("p", {}, question), buttons]);
    dialog.addEventListener("close", () => resolve(undefined));
  });
}
