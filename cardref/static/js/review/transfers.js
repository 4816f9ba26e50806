// Slow things: sending a file, and waiting for one of the server's jobs.

import { api, refusal } from "../api.js";
import { el, openDialog, toast } from "../dom.js";

const POLL_MS = 300;

/** Like `api`, but with progress, which fetch cannot give. Aborting `signal` resolves to undefined. */
export function sendFile(method, path, file, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, path);
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded / Math.max(event.total, 1));
    request.onabort = () => resolve(undefined);
    request.onerror = () => reject(new Error("The upload broke off. Is cardref still running?"));
    request.onload = () => {
      if (request.status < 300) resolve(request.response);
      else reject(refusal(request.status, request.response));
    };
    signal?.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

/** Resolves to whether the job was done. Aborting `signal` cancels it. */
export async function finished(job, onProgress, signal) {
  const path = `/api/jobs/${job.id}`;
  for (let now = job; now.state !== "done"; now = await api("GET", path)) {
    if (now.state === "failed") throw new Error(now.problem);
    onProgress(now.progress);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (signal?.aborted) {
      await api("DELETE", path);
      return false;
    }
  }
  return true;
}

/** Shows an export's progress, and saves its file once it is done. */
export async function download(job, title) {
  const stop = new AbortController();
  const bar = el("progress", { "aria-label": "Exporting" });
  const cancel = el("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const dialog = openDialog(title, [bar, cancel]);
  dialog.addEventListener("close", () => stop.abort());
  try {
    if (await finished(job, (share) => showProgress(bar, share), stop.signal)) {
      el("a", { href: `/api/jobs/${job.id}/file`, download: true }).click();
    } else toast("The export was cancelled.");
  } finally {
    dialog.close();
  }
}

/** A share from 0 to 1, or null while it is not known. */
export function showProgress(bar, share) {
  if (share === null) bar.removeAttribute("value");
  else bar.value = share;
}

export function sizeText(bytes) {
  const [unit, name] =
    bytes >= 2 ** 30 ? [2 ** 30, "GB"] : bytes >= 2 ** 20 ? [2 ** 20, "MB"] : [2 ** 10, "KB"];
  return `${Number((bytes / unit).toPrecision(3))} ${name}`;
}
