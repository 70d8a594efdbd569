// Everyone with a face, as a searchable grid.

import {
  counted,
  el,
  empty,
  fill,
  heading,
  link,
  number,
  pager,
  picture,
  whileTyping,
} from "../dom.js";
import { get } from "../server.js";

const ORDERS = { faces: "Most faces", suggested: "Most to review", name: "By name" };

export async function people(root, parameters) {
  const count = el("p.quiet", { role: "status" });
  const results = el("div");
  const search = el("input", {
    type: "search",
    value: parameters.q,
    placeholder: "Search people",
    "aria-label": "Search people",
    autocomplete: "off",
    spellcheck: "false",
  });
  const order = el(
    "select",
    { "aria-label": "Order", onchange: () => refine() },
    Object.entries(ORDERS).map(([value, label]) =>
      el("option", { value, selected: value === parameters.order }, label),
    ),
  );

  async function show() {
    const page = await get("people", parameters);
    count.textContent = counted(page.total, "person", "people");
    const nobody = parameters.q ? "Nobody has that name" : "No face has a name yet";
    fill(
      results,
      page.total ? el("ul.people", {}, page.people.map(card)) : empty(nobody),
      pager(page, "people", parameters),
    );
  }

  function refine() {
    parameters = { q: search.value, order: order.value };
    if (root.isConnected) history.replaceState(null, "", link("people", parameters));
    return show();
  }

  whileTyping(search, refine);
  const merges = el("a.button", { href: "#merges" }, "Proposed merges");
  fill(root, heading("People", count, el("span.spacer"), search, order, merges), results);
  await show();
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
