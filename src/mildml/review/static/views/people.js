// Everyone with a face, as a searchable grid.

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
    ],
    beside: el("a.button", { href: "#merges" }, "Proposed merges"),
    describe: ({ total, people }) => [
      counted(total, "person", "people"),
      total ? el("ul.people", {}, people.map(card)) : empty("Nobody found"),
    ],
  });
}

function card({ name, faces, suggested, cover }) {
  return el(
    "li",
    {},
    el(
      "a",
      { href: link("person", { name }) },
      picture("face", cover),
      el("strong", { dir: "auto" }, name),
      el("small", {}, counted(faces, "face")),
      suggested && el("small.pending", {}, `${number(suggested)} to review`),
    ),
  );
}
