// One photo with all its faces.

import { el, fill, heading, link } from "../dom.js";
import { sheet } from "../photo/sheet.js";
import { get } from "../server.js";

export async function photo(root, { id, face }) {
  const shown = await get("photo", { id });
  const { node, refresh } = sheet(shown, { face: Number(face) });
  const key = el("a.button", { href: link("key", { id }) }, "Printable key");
  fill(root, heading(shown.path, el("span.spacer"), shown.faces.length > 0 && key), node);
  return refresh;
}
