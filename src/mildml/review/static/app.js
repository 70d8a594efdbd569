// Shows the view that the address names.

import { hush, news, readState, tell, undo } from "./answers.js";
import { el, empty, fill, heading, isTyping } from "./dom.js";
import { merges } from "./views/merges.js";
import { overview } from "./views/overview.js";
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
  ["merges", [merges, "people"]],
  ["unknown", [unknown, "unknown"]],
  ["group", [group, "unknown"]],
  ["photos", [photos, "photos"]],
  ["photo", [photo, "photos"]],
]);

let leaving = new AbortController();

async function route() {
  leaving.abort();
  document.querySelector("dialog")?.close();
  leaving = new AbortController();
  const { signal } = leaving;
  const [asked, query] = location.hash.slice(1).split("?");
  const name = VIEWS.has(asked) ? asked : "overview";
  const [view, tab] = VIEWS.get(name);
  for (const a of document.querySelectorAll(".bar a"))
    a.ariaCurrent = a.hash === `#${tab}` ? "page" : null;
  // Titles end up in the browser's history, so they hold no names.
  document.title = `${name[0].toUpperCase()}${name.slice(1)} · mildml`;

  const root = el(`div.view.${name}-view`);
  const listen = (type, handler) =>
    (type === "keydown" ? document : news).addEventListener(type, handler, { signal });
  try {
    await view(root, Object.fromEntries(new URLSearchParams(query)), listen);
  } catch (error) {
    fill(root, heading("This cannot be shown"), empty(error.message));
  }
  if (signal.aborted) return;
  fill(document.querySelector("main"), root);
  scrollTo(0, 0);
  (root.querySelector("[data-start]") ?? root.querySelector("h1")).focus({ preventScroll: true });
  readState();
}

addEventListener("hashchange", route);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  tell(event.reason.message, { isError: true });
});
// A held key or a double click would also press whatever takes the button's place.
document.addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest("button") && event.stopPropagation(),
  { capture: true },
);
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (isTyping(event)) return;
  if (event.key === "Escape") hush();
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && !event.repeat) undo();
});
document.getElementById("notice-text").addEventListener("click", hush);
route();
