// Building the page. Text only ever becomes text nodes; the server's policy forbids anything else.

export function el(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  if (name === "button") node.type = "button";
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(node.style, value);
    else if (value !== false && value != null) node.setAttribute(key, value === true ? "" : value);
  }
  fill(node, ...children);
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(3).filter(Boolean));
}

export const button = (label, onclick, kind = "plain") => el(`button.${kind}`, { onclick }, label);

// A button that a key presses too. `input.js` finds it by its keys, of which the first is shown.
export function keyed(label, keys, onclick, kind = "plain") {
  const [shown] = keys.split(" ");
  return el(
    `button.keyed.${kind}`,
    { onclick, "aria-keyshortcuts": keys },
    el("span", {}, label),
    el("kbd", { "aria-hidden": "true" }, shown),
  );
}

export const link = (view, parameters = {}) =>
  `#${view}?${new URLSearchParams(parameters)}`.replace(/\?$/, "");
export const personLink = (person, text = person.name) =>
  el("a", { href: link("person", { id: person.id }), dir: "auto" }, text);
export const within = (value, low, high) => Math.min(Math.max(value, low), high);
export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
export const number = (count) => count.toLocaleString("en");
export const counted = (count, thing, things = `${thing}s`) =>
  `${number(count)} ${count === 1 ? thing : things}`;

// Only the user's own word is ever shown as 100%.
export function percent(share) {
  return share < 0.01 ? "<1%" : `${Math.min(Math.round(100 * share), 99)}%`;
}

// An image that turns into a note while its photo cannot be read.
export function picture(kind, id, alt = "") {
  const frame = el(`span.picture.${kind}`);
  const onerror = () => fill(frame, el("span.unavailable", { onretry: load }, "Photo missing"));
  const load = () =>
    fill(
      frame,
      el("img", { loading: "lazy", src: `${kind}/${id}`, alt, draggable: "false", onerror }),
    );
  load();
  return frame;
}

export function retryPictures() {
  for (const note of document.querySelectorAll(".unavailable"))
    note.dispatchEvent(new Event("retry"));
}

export const strip = (ids, label) =>
  el(
    "span.strip",
    { role: "img", "aria-label": label },
    ids.map((id) => picture("face", id)),
  );

export const heading = (text, ...beside) =>
  el("div.heading", {}, el("h1", { tabindex: -1 }, text), beside);

export const empty = (title, ...rest) => el("div.empty", {}, el("h2", {}, title), rest);

// Links to the other pages of a list.
export function pager({ total, size }, view, parameters) {
  const page = Number(parameters.page ?? 0);
  const pages = Math.ceil(total / size);
  if (pages <= 1 && page === 0) return null;
  const to = (label, other) =>
    el("a.button", { href: link(view, { ...parameters, page: other }) }, label);
  return el(
    "nav.pager",
    { "aria-label": "Pages" },
    page > 0 && to("Previous", Math.max(Math.min(page, pages) - 1, 0)),
    page < pages && el("span", {}, `Page ${number(page + 1)} of ${number(pages)}`),
    page + 1 < pages && to("Next", page + 1),
  );
}

// Calls `search` as the user types, one call at a time and always ending with the latest text.
export function whileTyping(input, search) {
  let running = null;
  async function run() {
    let text;
    try {
      while (text !== input.value) await search((text = input.value));
    } finally {
      running = null;
    }
  }
  input.addEventListener("input", () => (running ??= run()));
}
