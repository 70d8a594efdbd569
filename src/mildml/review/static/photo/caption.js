// What is said about a photo, with the names marked, and where each of them came from.

import { el, personLink } from "../dom.js";

export const SOURCES = {
  caption: "the caption",
  "people column": "the people column",
  "people tag": "a people tag",
  keyword: "the keywords",
  "file name": "the file name",
  "folder name": "the folder name",
};

export function caption(photo, highlighted = null) {
  const mark = (text, person) =>
    person
      ? el(person.id === highlighted?.id ? "mark.chosen" : "mark", {}, personLink(person, text))
      : text;
  const listed = Map.groupBy(
    photo.mentions.filter((one) => !one.is_in_caption),
    (one) => one.source,
  );
  return el(
    "div.caption",
    { tabindex: 0, role: "group", "aria-label": "Caption" },
    photo.caption.length > 0 &&
      el(
        "p",
        { dir: "auto" },
        photo.caption.map(([text, person]) => mark(text, person)),
      ),
    [...listed].map(([source, mentions]) =>
      el(
        "p.listed",
        {},
        el("span.quiet", {}, `From ${SOURCES[source]}:`),
        mentions.map((one) => el("span", {}, mark(one.name, one.person))),
      ),
    ),
    !photo.caption.length && !listed.size && el("p.quiet", {}, "This photo has no caption."),
  );
}
