// Keeping up with the project, which answers, other tabs and commands all change.

import { number, pause, retryPictures } from "./dom.js";
import { get } from "./server.js";

const MILLISECONDS_BETWEEN_LOOKS = 1000;
const left = document.getElementById("left");
const banner = document.getElementById("warning");

function warn(text) {
  banner.hidden = !text;
  if (banner.textContent !== text) banner.textContent = text;
}

// `onChange` returns false if it cannot act now, and is then called again. The first look counts
// as a change, because the view may have been read before it.
export async function watchProject(onChange) {
  let [version, hadPhotos] = [null, true];
  for (; ; await pause(MILLISECONDS_BETWEEN_LOOKS)) {
    if (document.hidden) continue;
    try {
      const state = await get("state");
      left.textContent = state.waiting ? number(state.waiting) : "";
      warn(state.warning);
      if (state.has_photos && !hadPhotos) retryPictures();
      hadPhotos = state.has_photos;
      if (state.version !== version && (await onChange())) version = state.version;
    } catch (error) {
      warn(error.message);
    }
  }
}

// Until the answers so far have reached related faces, or a few seconds have passed.
export const spreading = () => get("state", { wait: true });
