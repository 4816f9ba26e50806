// "This call was wrong": saves a report on this device, for its user to pass on.

import { checkbox, el, field, openDialog, reporting, toast } from "./dom.js";

// Long enough for any browser to have begun the download.
const KEPT_MS = 60_000;

async function saveReport(game, body) {
  const response = await fetch(`/api/games/${game.info.id}/wrong-call`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: "cardref-report.zip" }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

function openWrongCall(game, verdict) {
  const save = el("button", { class: "primary" }, "Save the report");
  const submit = reporting(async (event) => {
    event.preventDefault();
    const { note, video } = form.elements;
    Object.assign(save, { disabled: true, textContent: "Writing the report…" });
    try {
      await saveReport(game, { verdict_id: verdict.id, note: note.value, with_video: video.checked });
    } finally {
      Object.assign(save, { disabled: false, textContent: "Save the report" });
    }
    dialog.close();
    toast("Saved as cardref-report.zip, with your downloads.");
  });
  const pictures = game.info.video
    ? "Include six seconds of video, without sound"
    : "Include the call's picture (this game is not recorded, so there is no video)";
  const form = el(
    "form",
    { class: "stack", onsubmit: submit },
    el("p", {}, verdict.sentence),
    field("What really happened?", el("input", { name: "note", maxlength: 2000 })),
    checkbox(pictures, { name: "video" }),
    el(
      "p",
      { class: "muted" },
      "This saves one file to attach to a bug report: versions, settings, the log, and where the cards and hands were seen. Nothing is sent anywhere, and the call stands until you correct it.",
    ),
    save,
  );
  const dialog = openDialog("This call was wrong", form);
}

export const wrongCallButton = (game, verdict) =>
  el(
    "button",
    { type: "button", class: "owners", onclick: () => openWrongCall(game, verdict) },
    "This call was wrong",
  );
