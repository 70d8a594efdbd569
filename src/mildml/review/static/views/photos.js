// Finding photos by their words, their people and their dates.

import { counted, el, empty, fill, link, number, picture } from "../dom.js";
import { choosePerson } from "../naming.js";
import { searchable } from "../searching.js";

export function photos(root, parameters) {
  const year = (name, label) =>
    el("input.year", {
      type: "number",
      min: 1,
      max: 9999,
      name,
      value: parameters[name],
      placeholder: label,
      "aria-label": label,
    });
  const people = ["person", "other"].map((name) => personFilter(name, parameters[name]));
  return searchable(root, "photos", parameters, {
    title: "Photos",
    label: "Search names and captions",
    filters: [people.map((one) => one.node), year("since", "From year"), year("until", "To year")],
    describe: ({ total, photos, person, other }) => {
      people[0].show(person, "With a person…");
      people[1].show(other, person && "And another…");
      return [
        counted(total, "photo"),
        total ? el("ul.photos", {}, photos.map(card)) : empty("No photo found"),
      ];
    },
  });
}

// A button that chooses a person, and then lets them go again.
function personFilter(name, id) {
  const node = el("button", { name, value: id, onclick: choose });
  async function choose() {
    node.value = node.value
      ? ""
      : ((await choosePerson("Photos that show", { allowNew: false }))?.id ?? "");
    node.dispatchEvent(new Event("change", { bubbles: true }));
  }
  function show(person, invitation) {
    fill(node, person ? ["With ", el("bdi", {}, person.name), " ✕"] : invitation);
    node.ariaPressed = Boolean(person);
    node.hidden = !person && !invitation;
  }
  return { node, show };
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
