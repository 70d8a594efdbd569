// A grid of faces, of which many can be selected and answered for at once.

import { button, el, fill, link, number, percent, picture } from "./dom.js";
import { STATUS, standing } from "./stage.js";

// Each action is [label, function of the selected faces that returns whether it acted, kind].
export function selectableFaces(actions, afterwards) {
  const selected = new Set();
  const grid = el("ul.tiles", { onkeydown: move });
  const count = el("span.selected", { role: "status" });
  const suggested = button("Select suggested", () => select(faces.filter(isSuggested)));
  const all = button("", () => select(selected.size ? [] : faces));
  const buttons = actions.map(([label, act, kind]) => button(label, () => run(act), kind));
  const boxes = () => [...grid.querySelectorAll("input")];
  let faces = [];
  let anchor = null;

  function select(chosen) {
    selected.clear();
    for (const face of chosen) selected.add(face.id);
    update();
  }

  function update() {
    boxes().forEach((box, i) => (box.checked = selected.has(faces[i].id)));
    count.textContent = `${number(selected.size)} selected`;
    all.textContent = selected.size ? "Select none" : "Select all";
    suggested.hidden = !faces.some(isSuggested);
    for (const one of buttons) one.disabled = !selected.size;
  }

  function toggle(event, face) {
    event.preventDefault();
    const [to, from] = [face.id, event.shiftKey ? anchor : null].map((id) =>
      faces.findIndex((f) => f.id === id),
    );
    const range = from < 0 ? [face] : faces.slice(Math.min(from, to), Math.max(from, to) + 1);
    const change = selected.has(face.id) ? "delete" : "add";
    for (const one of range) selected[change](one.id);
    anchor = face.id;
    setTimeout(update); // after the browser has taken back its own toggle
  }

  async function run(act) {
    if (await act(faces.filter((face) => selected.has(face.id)))) {
      select([]);
      all.focus({ preventScroll: true });
      await afterwards();
    }
  }

  function move(event) {
    const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (step && event.target.matches("input") && !event.altKey) {
      event.preventDefault();
      boxes()[boxes().indexOf(event.target) + step]?.focus();
    }
  }

  // Tiles that stay keep their images and the selection.
  const pictures = new Map();

  function tile(face) {
    if (!pictures.has(face.id)) pictures.set(face.id, picture("face", face.id));
    const isGuess = isSuggested(face) || face.status === "named";
    return el(
      "li.tile",
      {},
      el("input", {
        type: "checkbox",
        id: `face-${face.id}`,
        "aria-label": `Face in ${face.path}: ${standing(face)}`,
        onclick: (event) => toggle(event, face),
      }),
      pictures.get(face.id),
      face.person &&
        el(
          `span.badge.${face.status}`,
          { "aria-hidden": "true", title: standing(face) },
          isGuess ? percent(face.confidence) : STATUS[face.status],
        ),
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

  function show(shown) {
    const focused = grid.contains(document.activeElement) && document.activeElement.id;
    faces = shown;
    fill(grid, faces.map(tile));
    select(faces.filter((face) => selected.has(face.id)));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  const toolbar = el(
    "div.toolbar",
    { role: "group", "aria-label": "Selected faces" },
    all,
    suggested,
    count,
    el("span.spacer"),
    buttons,
  );
  return { node: el("section", { "aria-label": "Faces" }, toolbar, grid), show };
}

const isSuggested = (face) => face.status === "suggested";
