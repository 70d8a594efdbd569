// A grid of faces, of which any can be ticked.

import { el, fill, link, percent, picture } from "./dom.js";
import { STATUS, standing } from "./statuses.js";

const NEAR = 40; // tiles, which is more than a row holds

// The arrow keys go through all the grids on the screen.
function move(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || !event.target.matches("input") || event.altKey) return;
  event.preventDefault();
  const boxes = [...document.querySelectorAll(".tile input")];
  const here = boxes.indexOf(event.target);
  if (event.key === "ArrowLeft" || event.key === "ArrowRight") return boxes[here + step]?.focus();
  const from = event.target.getBoundingClientRect();
  const distance = (box) => {
    const { x, y } = box.getBoundingClientRect();
    return step * (y - from.y) > 1 ? Math.hypot(x - from.x, 4 * (y - from.y)) : Infinity;
  };
  const near = boxes
    .slice(Math.max(here - NEAR, 0), here + NEAR)
    .filter((box) => distance(box) < Infinity);
  near.sort((a, b) => distance(a) - distance(b))[0]?.focus();
}

// `badge(face)` is its few words, if any. `onChange` follows each change to the ticks.
export function tiles({ badge = () => null, verb = "Select", onChange }) {
  const node = el("ul.tiles", { onkeydown: move });
  const ticked = new Set();
  const places = new Map(); // A face keeps its place and its image, whatever changes around it.
  const boxes = () => [...node.querySelectorAll("input")];
  let faces = [];
  let anchor = null;

  function tick(chosen) {
    ticked.clear();
    for (const face of chosen) ticked.add(face.id);
    update();
  }

  function update() {
    boxes().forEach((box, i) => (box.checked = ticked.has(faces[i].id)));
    onChange();
  }

  function toggle(event, face) {
    const [to, from] = [face.id, event.shiftKey ? anchor : null].map((id) =>
      faces.findIndex((one) => one.id === id),
    );
    const range = from < 0 ? [face] : faces.slice(Math.min(from, to), Math.max(from, to) + 1);
    const change = ticked.has(face.id) ? "delete" : "add";
    for (const one of range) ticked[change](one.id);
    anchor = face.id;
    update();
  }

  function tile(face) {
    const words = badge(face);
    return el(
      "li.tile",
      {},
      el("input", {
        type: "checkbox",
        id: `face-${face.id}`,
        "aria-label": `${verb} the face in ${face.path}: ${standing(face.status, face.confidence)}`,
        onclick: (event) => toggle(event, face),
      }),
      places.get(face.id).image,
      words && el(`span.badge.${face.status}`, { "aria-hidden": "true", dir: "auto" }, words),
      el(
        "a.open",
        {
          href: link("photo", { id: face.photo_id, face: face.id }),
          "aria-label": `Photo ${face.path}`,
          title: face.path,
        },
        "Photo",
      ),
    );
  }

  // Returns whether any face has left its place.
  function show(shown) {
    const before = faces;
    const focused = node.contains(document.activeElement) && document.activeElement.id;
    for (const { id } of shown)
      if (!places.has(id)) places.set(id, { rank: places.size, image: picture("face", id) });
    faces = shown.toSorted((a, b) => places.get(a.id).rank - places.get(b.id).rank);
    fill(node, faces.map(tile));
    tick(faces.filter((face) => ticked.has(face.id)));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    return before.some(({ id }, i) => id !== faces[i]?.id);
  }

  return {
    node,
    show,
    tick,
    all: () => faces,
    ticked: () => faces.filter((face) => ticked.has(face.id)),
    unticked: () => faces.filter((face) => !ticked.has(face.id)),
  };
}

export const statusBadge = (face) =>
  face.status === "suggested" || face.status === "named"
    ? percent(face.confidence)
    : STATUS[face.status];
