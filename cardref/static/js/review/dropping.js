// Files that are chosen with the page's button, or dropped anywhere on it.

import { byId } from "../dom.js";

export function onFiles(take) {
  const input = byId("files");
  byId("choose").onclick = () => input.click();
  input.onchange = () => {
    if (input.files.length) take([...input.files]);
    input.value = "";
  };
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      byId("drop").classList.toggle("over", type === "dragover");
      if (type === "drop" && event.dataTransfer.files.length) take([...event.dataTransfer.files]);
    });
  }
}
