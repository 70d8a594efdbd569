// Every key and click goes to what the user saw, or goes nowhere.
//
// - What can be shown at once is shown at once, and saved afterwards, in order.
// - Whatever needs the server first is a turn. Until its result has been on the screen long enough
//   to be seen, keys and clicks are ignored, and not kept for later. Clicks still work in the parts
//   marked `harmless`, where none can answer anything.
// - Keys come in bursts, whose later keys count on the earlier ones. Once one is ignored, so are
//   the rest, and a name typed too early cannot answer anything.

import { pause } from "./dom.js";
import { hush, tell } from "./notice.js";

const MILLISECONDS_TO_SEE = 150;
const MILLISECONDS_TO_NOTICE = 500; // a change that the user did not ask for
const MILLISECONDS_IN_A_BURST = 700; // from one key to the next
const MILLISECONDS_IN_A_NAME = 4000; // for a slow typist
const TYPE_A_NAME = "t";
const ALWAYS_FREE = /^(Tab|Shift|Control|Alt|AltGraph|Meta|CapsLock|Page.*|Home|End|F\d+)$/;

const main = document.querySelector("main");
let current = null;
let lastHeeded = "";
let burstEnds = 0;
let isName = false; // The ignored burst looks like a name being typed.

export const isBusy = () => current !== null || hasDialog();
const hasDialog = () => document.querySelector("dialog") !== null;

// Ends the turn in progress, whose `signal` tells it to show nothing more.
export function interrupt() {
  current?.abort();
  current = main.ariaBusy = null;
}

export async function turn(work, milliseconds = MILLISECONDS_TO_SEE) {
  interrupt();
  const { signal } = (current = new AbortController());
  main.ariaBusy = true;
  try {
    return await work(signal);
  } finally {
    pause(milliseconds).then(() => signal.aborted || interrupt());
  }
}

// Returns a function that loads a view's data, and paints it unless it is as it was.
// `paint` may return false, to say that nothing that answers has moved under the user's hand.
export function live(load, paint) {
  let painted = null;
  let calls = 0;
  return async () => {
    const call = ++calls;
    const data = await load();
    if (call !== calls || painted === JSON.stringify(data)) return;
    painted = JSON.stringify(data);
    if (paint(data) !== false && !isBusy()) turn(() => {}, MILLISECONDS_TO_NOTICE);
  };
}

function ignore(event) {
  event.preventDefault();
  event.stopPropagation();
}

const isTyping = (event) => event.target.matches("input:not([type=checkbox]), select");

function buttonFor(key, target) {
  if (key === "enter" && target.matches("a, button, summary")) return undefined;
  return [...main.querySelectorAll("[aria-keyshortcuts]")].find(
    (one) =>
      one.getAttribute("aria-keyshortcuts").toLowerCase().split(" ").includes(key) &&
      !one.closest("[hidden]"),
  );
}

function admitKey(event, undo) {
  const key = event.key.toLowerCase();
  if (event.repeat && key === "enter") return ignore(event);
  if (hasDialog() || isTyping(event) || ALWAYS_FREE.test(event.key)) return;
  const isCommand = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const isInBurst = event.timeStamp < burstEnds;
  if (isCommand ? key === "z" && !event.shiftKey : key === "u" && !isInBurst) {
    ignore(event);
    burstEnds = 0;
    lastHeeded = "";
    return event.repeat || undo();
  }
  if (isCommand || (event.altKey && /^(arrow.*|[a-z])$/.test(key))) return;
  if (key === "escape") {
    burstEnds = 0;
    hush();
    return buttonFor(key, event.target)?.click();
  }
  const button = buttonFor(key, event.target);
  const isStrayLetter = !button && /^\p{L}$/u.test(key);
  if (isInBurst || current || isStrayLetter) {
    ignore(event);
    // Nothing counts on a key that is only pressed again.
    if (!isInBurst && key === lastHeeded && key !== TYPE_A_NAME) return;
    isName = (isInBurst && isName) || isStrayLetter || key === TYPE_A_NAME;
    burstEnds =
      event.timeStamp +
      (isName && key !== "enter" ? MILLISECONDS_IN_A_NAME : MILLISECONDS_IN_A_BURST);
    if (isInBurst || isName)
      tell(
        "Those keys were ignored, so that they cannot answer by accident. Press Escape to go on.",
      );
    return;
  }
  lastHeeded = key;
  if (!button) return;
  ignore(event);
  if (!event.repeat) button.click();
}

function admitClick(event) {
  burstEnds = 0;
  const control = event.target.closest("button, input[type=checkbox]");
  if (!control) return;
  // The second half of a double click would press whatever has taken the button's place.
  const isSecond = event.detail > 1 && control.matches("button:not(.repeats)");
  const mayAnswer = main.contains(control) && !control.closest(".harmless");
  if (isSecond || (current && mayAnswer)) ignore(event);
}

export function guardInput(undo) {
  document.addEventListener("keydown", (event) => admitKey(event, undo), { capture: true });
  document.addEventListener("click", admitClick, { capture: true });
}
