// The page that makes a phone the table's camera.

import { api, hideToken } from "../api.js";
import { byId, reporting } from "../dom.js";
import { drawMarks } from "../marks.js";
import { followTable } from "./connection.js";
import { createSender } from "./sender.js";
import { keepAwake } from "./wake.js";

const GREETING = "Prop this phone above the table, on its side, with the rear camera facing the cards.";

hideToken();
keepAwake();

let hasFailed = false;
const table = followTable((part) => {
  if (part === "online") hasFailed = !table.online;
  draw();
});
const sender = createSender(draw, byId("preview"));

function message() {
  if (sender.problem) return sender.problem;
  if (hasFailed) return "cardref is not answering. Is it still running, on the same Wi-Fi? Trying again.";
  if (!table.status) return "Connecting to cardref…";
  if (!sender.isSending) return GREETING;
  if (!sender.isHeard) return "Starting the camera…";
  const { problems, rate } = table.status;
  return problems[0] ?? `Sending${rate ? ` ${rate} frames a second` : ""}. Leave this page open.`;
}

function draw() {
  const view = sender.isSending ? table.view : null;
  const advice = view?.advice[0]?.message;
  byId("toggle").textContent = sender.isSending ? "Stop" : "Start the camera";
  byId("toggle").disabled = !table.status;
  byId("message").textContent = message();
  byId("advice").hidden = !advice;
  byId("advice").textContent = advice ?? "";
  drawMarks(byId("marks"), view);
}

byId("toggle").onclick = reporting(async () => {
  if (sender.isSending) return sender.stop();
  await api("POST", "/api/live/camera");
  await sender.start();
});
