// Giving and undoing answers, and telling the user what came of them.

import { counted, number } from "./dom.js";
import { get, post } from "./server.js";

const NOTICE_SECONDS = 8;
const notice = document.getElementById("notice");
const noticeText = document.getElementById("notice-text");
const undoButton = document.getElementById("notice-undo");
const undoable = [];
let timer;
let settledSoFar = null;

// Events: "undone", whose detail is the answer's first face, and "spread".
export const news = new EventTarget();

export function tell(message, { canUndo = false, isError = false } = {}) {
  noticeText.textContent = message;
  undoButton.hidden = !canUndo;
  notice.className = `notice shown${isError ? " error" : ""}`;
  clearTimeout(timer);
  if (!isError) timer = setTimeout(hush, 1000 * NOTICE_SECONDS);
}

export function hush() {
  notice.className = "notice";
  noticeText.textContent = "";
  undoButton.hidden = true;
}

export async function readState(wait = 0) {
  const state = await get("state", { wait });
  document.getElementById("left").textContent = state.questions ? number(state.questions) : "";
  const warning = document.getElementById("warning");
  warning.hidden = !state.warning;
  if (warning.textContent !== state.warning) warning.textContent = state.warning;
  settledSoFar ??= state.settled;
  return state;
}

// One watcher at a time: a browser has only six connections.
let watching = null;
let watchAgain = false;

export function watchSpreading() {
  watchAgain = true;
  watching ??= watch().finally(() => (watching = null));
  return watching;
}

async function watch() {
  let state;
  while (watchAgain || state.spreading) {
    watchAgain = false;
    state = await readState(1);
  }
  const gained = state.settled - settledSoFar;
  settledSoFar = state.settled;
  if (gained > 0 && !undoButton.hidden) {
    noticeText.append(` That settled ${counted(gained, "more face")}.`);
  }
  news.dispatchEvent(new Event("spread"));
}

function describe(action, count, person) {
  const faces = count === 1 ? "This face is" : `${number(count)} faces are`;
  return {
    confirm:
      count === 1 ? `Confirmed ${person}.` : `Confirmed ${number(count)} faces as ${person}.`,
    reject: `${faces} not ${person}.`,
    nobody: `${faces} left without a name.`,
    not_a_face: `Removed ${counted(count, "box", "boxes")}.`,
    clear: "Cleared your answer.",
  }[action];
}

export async function answer(action, faces, details = {}) {
  const said = Object.fromEntries(faces.map((face) => [face.id, face.said]));
  const { undo, saved, refused, displaced } = await post("answer", {
    action,
    faces: said,
    ...details,
  });
  const sentences = [
    saved && describe(action, saved, details.person),
    refused &&
      `${counted(refused, "face")} changed in another tab or run, and stayed as ${refused === 1 ? "it is" : "they are"} now.`,
    action === "confirm" &&
      displaced &&
      `A person is in a photo once, so ${counted(displaced, "other face")} lost the name.`,
  ];
  if (saved) undoable.push({ undo, face: faces[0].id, isCheck: Boolean(details.checking) });
  tell(sentences.filter(Boolean).join(" "), { canUndo: saved > 0, isError: !saved });
  watchSpreading();
}

export async function undo() {
  const last = undoable.pop();
  if (!last) return tell("There is nothing to undo in this tab.");
  await post("undo", { undo: last.undo });
  tell("Undone.");
  await watchSpreading();
  news.dispatchEvent(new CustomEvent("undone", { detail: last }));
}

undoButton.addEventListener("click", undo);
