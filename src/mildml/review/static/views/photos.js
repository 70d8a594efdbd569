// Finding a photo by its path or caption.

import { counted, el, empty, link, number, picture } from "../dom.js";
import { searchable } from "../searching.js";

export const photos = (root, parameters) =>
  searchable(root, "photos", parameters, {
    title: "Photos",
    label: "Search paths and captions",
    describe: ({ total, photos }) => [
      counted(total, "photo"),
      total ? el("ul.photos", {}, photos.map(card)) : empty("No photo found"),
    ],
  });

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
