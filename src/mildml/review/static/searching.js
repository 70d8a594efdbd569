// A paged list that narrows as the user types, and keeps its search in the address.

import { el, fill, heading, link, pager, whileTyping } from "./dom.js";
import { live } from "./input.js";
import { get } from "./server.js";

// `describe` turns a page into [its count in words, its list]. `filters` hold named fields.
export async function searchable(root, view, parameters, { title, label, describe, filters }) {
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
  const form = el("div.filters.harmless", { role: "search" }, search, filters);

  const show = live(
    () => get(view, parameters),
    (page) => {
      const [total, list] = describe(page);
      count.textContent = total;
      fill(results, list, pager(page, view, parameters));
      return false;
    },
  );

  function refine() {
    const fields = [...form.querySelectorAll("[name]")].filter(({ value }) => value);
    parameters = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
    if (root.isConnected) history.replaceState(history.state, "", link(view, parameters));
    return show();
  }

  whileTyping(search, refine);
  form.addEventListener("change", (event) => event.target === search || refine());
  fill(root, heading(title, count, el("span.spacer"), form), results);
  await show();
  return show;
}
