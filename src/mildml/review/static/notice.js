// The line at the foot of the window that says what just happened.

const SECONDS = 8;
const notice = document.getElementById("notice");
const text = document.getElementById("notice-text");
const undoButton = document.getElementById("notice-undo");
let timer;

export function tell(message, { undo = null, isError = false } = {}) {
  text.textContent = message;
  undoButton.hidden = !undo;
  undoButton.onclick = undo;
  notice.className = `notice${message ? " shown" : ""}${isError ? " error" : ""}`;
  clearTimeout(timer);
  if (message && !isError) timer = setTimeout(hush, 1000 * SECONDS);
}

export const hush = () => tell("");

text.addEventListener("click", hush);
