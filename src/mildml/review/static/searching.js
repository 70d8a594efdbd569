// A paged list that narrows as the user types, and keeps its search in the address.

import { el, fill, heading, link, pager, whileTyping } from "./dom.js";
import { get } from "./server.js";

// `describe` turns a page into [its count in words, its list]. `filters` are named selects.
export async function searchable(
  root,
  view,
  parameters,
  { title, label, describe, filters = [], beside },
) {
  const count = el("p.quiet", { role: "status" });
  const results = el("div");
  const search = el("input", {
    type: "search",
    name: "q",
    value: parameters.q,
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
    spellcheck: "false",
  });

  async function show() {
    const page = await get(view, parameters);
    const [total, list] = describe(page);
    count.textContent = total;
    fill(results, list, pager(page, view, parameters));
  }

  function refine() {
    parameters = Object.fromEntries([search, ...filters].map(({ name, value }) => [name, value]));
    if (root.isConnected) history.replaceState(null, "", link(view, parameters));
    return show();
  }

  whileTyping(search, refine);
  for (const filter of filters) filter.addEventListener("change", refine);
  fill(root, heading(title, count, el("span.spacer"), search, filters, beside), results);
  await show();
}
