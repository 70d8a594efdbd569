// Everyone with a face, as a grid. A search also finds those who have none.

import { counted, el, empty, link, number, picture } from "../dom.js";
import { searchable } from "../searching.js";

const ORDERS = { faces: "Most faces", suggested: "Most to review", name: "By name" };

export function people(root, parameters) {
  const option = ([value, label]) =>
    el("option", { value, selected: value === parameters.order }, label);
  return searchable(root, "people", parameters, {
    title: "People",
    label: "Search people",
    filters: [
      el("select", { name: "order", "aria-label": "Order" }, Object.entries(ORDERS).map(option)),
      el("a.button", { href: "#merges" }, "One person or two?"),
    ],
    describe: ({ total, people }) => [
      counted(total, "person", "people"),
      total ? el("ul.people", {}, people.map(card)) : empty("Nobody found"),
    ],
  });
}

function card({ id, name, faces, suggested, cover }) {
  return el(
    "li",
    {},
    el(
      "a",
      { href: link("person", { id }) },
      cover ? picture("face", cover) : el("span.picture.face", { "aria-hidden": "true" }, "?"),
      el("strong", { dir: "auto" }, name),
      el("small", {}, counted(faces, "face")),
      suggested && el("small.pending", {}, `${number(suggested)} to review`),
    ),
  );
}
