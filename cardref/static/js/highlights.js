// Saving a photo finish, or the reel of a game.

import { api } from "./api.js";
import { ask } from "./asking.js";
import { el, reporting } from "./dom.js";
import { gamePath } from "./report.js";
import { download } from "./review/transfers.js";

const VIDEOS = { mp4: "Wide video", "mp4 upright": "Upright video" };
const GIFS = { gif: "Wide GIF", "gif upright": "Upright GIF" };

/** Of this slap, or else of the whole game. */
export const saveHighlight = reporting(async (game, slap) => {
  const choice = await (slap
    ? ask("Save the photo finish", "At full speed, and then in slow motion.", { ...VIDEOS, ...GIFS })
    : ask("Save the highlights", "The closest slaps, the longest run, fouls and the win.", VIDEOS));
  if (!choice) return;
  const [format, upright] = choice.split(" ");
  const wanted = { verdict: slap?.id, format, upright: Boolean(upright) };
  await download(await api("POST", `${gamePath(game)}/export/highlight`, wanted), "Making the film");
});

export function saveFinishButton(game, slap, kind = "") {
  const onclick = () => saveHighlight(game, slap);
  return el("button", { type: "button", class: `owners ${kind}`, onclick }, "Save the photo finish");
}
