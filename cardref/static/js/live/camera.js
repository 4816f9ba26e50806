// The page that makes a phone the table's camera.

import { api, hideToken } from "../api.js";
import { byId, reporting } from "../dom.js";
import { drawMarks } from "../marks.js";
import { followTable } from "./connection.js";
import { createSender } from "./sender.js";
import { keepAwake } from "./wake.js";

hideToken();
keepAwake();

const table = followTable(draw);
const sender = createSender(draw, byId("preview"));
const greeting = byId("message").textContent;

function draw() {
  const view = sender.isSending ? table.view : null;
  const rate = table.status?.rate ? ` ${table.status.rate} frames a second` : "";
  const advice = view?.advice[0]?.message;
  byId("toggle").textContent = sender.isSending ? "Stop" : "Start the camera";
  byId("toggle").disabled = !table.game;
  byId("message").textContent =
    sender.problem || (sender.isSending ? `Sending${rate}. Leave this page open.` : greeting);
  byId("advice").hidden = !advice;
  byId("advice").textContent = advice ?? "";
  drawMarks(byId("marks"), view);
}

byId("toggle").onclick = reporting(async () => {
  if (sender.isSending) return sender.stop();
  const { settings } = table.game.info;
  if (table.status.is_file)
    throw new Error("cardref is playing a file. Run `cardref watch browser` to use this camera.");
  if (settings.camera !== "browser")
    await api("PUT", "/api/live/settings", { ...settings, camera: "browser", crop: null });
  await sender.start();
});
