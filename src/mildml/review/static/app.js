// Shows the view that the address names.
//
// A view fills its root, and may return a function that brings it up to date. That is called with
// `anew` when what it shows is known to be wrong, and without it after any change to the project.

import { allSaved, enterScreen, undo } from "./decisions.js";
import { el, empty, fill, heading } from "./dom.js";
import { guardInput, isBusy, turn } from "./input.js";
import { tell } from "./notice.js";
import { watchProject } from "./status.js";
import { decisions } from "./views/history.js";
import { key } from "./views/key.js";
import { overview } from "./views/overview.js";
import { pairs } from "./views/pairs.js";
import { people } from "./views/people.js";
import { person } from "./views/person.js";
import { photo } from "./views/photo.js";
import { photos } from "./views/photos.js";
import { check, queue } from "./views/queue.js";
import { group, unknown } from "./views/unknown.js";

// Each with the tab that it belongs to.
const VIEWS = new Map([
  ["overview", [overview, "overview"]],
  ["check", [check, "overview"]],
  ["queue", [queue, "queue"]],
  ["people", [people, "people"]],
  ["person", [person, "people"]],
  ["merges", [pairs, "people"]],
  ["unknown", [unknown, "unknown"]],
  ["group", [group, "unknown"]],
  ["photos", [photos, "photos"]],
  ["photo", [photo, "photos"]],
  ["key", [key, "photos"]],
  ["history", [decisions, "history"]],
]);

const scrolled = new Map(); // by the entry in the browser's history
let entry = null;
let refresh = null;

async function show(signal) {
  document.querySelector("dialog")?.close();
  if (entry) scrolled.set(entry, scrollY);
  [entry, refresh] = [null, null];
  enterScreen((how) => refresh?.(how));
  if (!history.state) history.replaceState({ entry: Math.random() }, "");

  const [asked, query] = location.hash.slice(1).split("?");
  const name = VIEWS.has(asked) ? asked : "overview";
  const [view, tab] = VIEWS.get(name);
  const root = el(`div.view.${name}-view`);
  let update;
  try {
    await allSaved();
    update = await view(root, Object.fromEntries(new URLSearchParams(query)));
  } catch (error) {
    fill(root, heading("This cannot be shown"), empty(error.message));
    update = () => route();
  }
  if (signal.aborted) return;

  [entry, refresh] = [history.state.entry, update];
  for (const a of document.querySelectorAll(".bar a"))
    a.ariaCurrent = a.hash === `#${tab}` ? "page" : null;
  // Titles end up in the browser's history, so they hold no names.
  document.title = `${name[0].toUpperCase()}${name.slice(1)} · mildml`;
  fill(document.querySelector("main"), root);
  scrollTo(0, scrolled.get(entry) ?? 0);
  (root.querySelector("[data-start]") ?? root.querySelector("h1")).focus({ preventScroll: true });
}

let routing = new AbortController();

// Only another address ends this, as there is no earlier screen to fall back on.
function route() {
  routing.abort();
  const { signal } = (routing = new AbortController());
  return turn(() => show(signal));
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  tell(event.reason.message, { isError: true });
});
guardInput(() => entry && undo());
watchProject(async () => {
  await allSaved();
  if (isBusy()) return false;
  refresh?.({ anew: false });
  return true;
});
route();
