// A photo with its boxes, and its caption with the names marked.

import { el, link, percent, picture } from "./dom.js";

export const STATUS = {
  confirmed: "Confirmed",
  imported: "Imported",
  named: "Named",
  suggested: "Suggested",
  unknown: "Unknown",
};

export function standing(face) {
  if (face.verdict === "not_a_face") return "Not a face";
  if (face.verdict === "nobody") return "Left without a name";
  const isGuess = face.status === "named" || face.status === "suggested";
  return STATUS[face.status] + (isGuess ? ` ${percent(face.confidence)}` : "");
}

export function placed([x, y, width, height], photo) {
  const share = (length, whole) => `${(100 * length) / whole}%`;
  return {
    left: share(x, photo.width),
    top: share(y, photo.height),
    width: share(width, photo.width),
    height: share(height, photo.height),
  };
}

export function stage(photo, boxes) {
  const image = photo.problem
    ? el("p.unavailable", {}, `This photo cannot be shown: ${photo.problem}.`)
    : picture("photo", photo.id, `The photo ${photo.path}`);
  const node = el("div.stage", {}, image, !photo.problem && boxes);
  node.style.setProperty("--ratio", photo.width / photo.height);
  return el("div.backdrop", {}, node);
}

// Names that only a list of people gives follow the caption's text.
export function caption(photo, highlighted = null) {
  const mark = (text, person) =>
    el(
      person === highlighted ? "mark.chosen" : "mark",
      {},
      el("a", { href: link("person", { name: person }) }, text),
    );
  const listed = photo.names.filter((name) => !name.spans.length);
  return el(
    "div.caption",
    {},
    photo.caption.length > 0 &&
      el(
        "p",
        { dir: "auto" },
        photo.caption.map(([text, person]) => (person ? mark(text, person) : text)),
      ),
    listed.length > 0 &&
      el(
        "p.listed",
        {},
        el("span.quiet", {}, "Listed:"),
        listed.map((one) => mark(one.name, one.person ?? one.name)),
      ),
    !photo.caption.length && !listed.length && el("p.quiet", {}, "This photo has no caption."),
  );
}
