// Gets a game's video playing: as it is, converted, or from wherever it was moved to.

import { api } from "../api.js";
import { el, field, fill } from "../dom.js";
import { finished, sendFile, showProgress } from "./transfers.js";

/** Loads the video into `player`, and explains in `notice` whenever there is none to show. */
export async function loadVideo(gameId, player, notice, hasConverted = false) {
  const path = `/api/games/${gameId}`;
  const say = (title, ...content) =>
    fill(notice, el("div", { class: "stack" }, el("h2", {}, title), content));
  const fail = (error) => say("The video cannot be played", el("p", { class: "error" }, error.message));

  async function convert() {
    player.unload();
    if (hasConverted) throw new Error("This browser does not play H.264. The calls are all here.");
    const bar = el("progress", { "aria-label": "Converting" });
    say(
      "Making a copy that browsers can play",
      el("p", {}, "This is done once. Your file is not changed."),
      bar,
    );
    await finished(await api("POST", `${path}/playable`), (share) => showProgress(bar, share));
    await loadVideo(gameId, player, notice, true);
  }

  try {
    const playback = await api("GET", `${path}/playback`);
    if (playback.state === "ready") {
      fill(notice);
      player.video.onerror = () => convert().catch(fail);
      player.load(`${path}/video${hasConverted ? "?converted" : ""}`, playback.frame_times);
    } else if (playback.state === "needs_copy") await convert();
    else if (playback.state === "none")
      fill(notice, el("p", { class: "aside" }, "This game was not recorded."));
    else
      say(
        "Where did the video go?",
        whereForm(gameId, playback.problem, () => loadVideo(gameId, player, notice)),
      );
  } catch (error) {
    fail(error);
  }
}

function whereForm(gameId, problem, onFound) {
  const error = el("p", { class: "error", role: "alert" });
  const bar = el("progress", { "aria-label": "Copying", hidden: true });
  const place = el("input", { required: true, autocomplete: "off", spellcheck: "false" });
  const picker = el("input", { type: "file", hidden: true });
  const attempt = (request) =>
    request.then(onFound, ({ message }) => {
      error.textContent = message;
      bar.hidden = true;
    });

  picker.onchange = () => {
    const [file] = picker.files;
    const path = `/api/uploads/games/${gameId}/video?${new URLSearchParams({ name: file.name })}`;
    bar.hidden = false;
    attempt(sendFile("PUT", path, file, (share) => showProgress(bar, share)));
  };
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(api("PUT", `/api/games/${gameId}/video`, { path: place.value }));
  };
  return el(
    "form",
    { class: "stack", onsubmit },
    el("p", {}, `${problem}. The calls and statistics are all still here.`),
    field("Its new path or folder", place),
    el(
      "div",
      { class: "row" },
      el("button", { class: "primary" }, "Look there"),
      el("button", { type: "button", onclick: () => picker.click() }, "Choose the file, and keep a copy"),
      picker,
    ),
    bar,
    error,
  );
}
