// Finding a photo by its path or caption.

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

export async function photos(root, parameters) {
  const count = el("p.quiet", { role: "status" });
  const results = el("div");
  const label = "Search paths and captions";
  const search = el("input", {
    type: "search",
    value: parameters.q,
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
    spellcheck: "false",
  });

  async function show() {
    const page = await get("photos", parameters);
    count.textContent = counted(page.total, "photo");
    fill(
      results,
      page.total ? el("ul.photos", {}, page.photos.map(card)) : empty("No photo matches"),
      pager(page, "photos", parameters),
    );
  }

  whileTyping(search, (q) => {
    parameters = { q };
    if (root.isConnected) history.replaceState(null, "", link("photos", parameters));
    return show();
  });
  fill(root, heading("Photos", count, el("span.spacer"), search), results);
  await show();
}

function card({ id, path, faces, settled }) {
  const state = faces ? `${number(settled)} of ${counted(faces, "face")} settled` : "No face found";
  return el(
    "li",
    {},
    el(
      "a",
      { href: link("photo", { id }) },
      picture("preview", id),
      el("strong", {}, path),
      el("small", {}, state),
    ),
  );
}
