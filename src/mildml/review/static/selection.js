// A grid of faces with a toolbar, which answers for all the selected ones at once.

import { answer } from "./decisions.js";
import { button, el, number } from "./dom.js";
import { turn } from "./input.js";
import { tiles } from "./tiles.js";

export const saying = (action, person) => (faces) => () =>
  answer(faces.map((face) => ({ face, action, person })));

// Each action is [label, prepare, kind]. `prepare(faces)` may ask the user, and resolves to the
// function that saves, or to null. `loadAll` shows the faces that are not on the page yet.
export function selectableFaces(actions, { badge, refresh, loadAll }) {
  const grid = tiles({ badge, onChange: update });
  const count = el("span.selected", { role: "status" });
  const suggested = button("Select suggested", () => selectAmongAll(isSuggested));
  const all = button("", () => (grid.ticked().length ? grid.tick([]) : selectAmongAll(Boolean)));
  const buttons = actions.map(([label, prepare, kind]) => button(label, () => run(prepare), kind));

  async function selectAmongAll(isWanted) {
    if (loadAll) await turn(loadAll);
    grid.tick(grid.all().filter(isWanted));
  }

  function update() {
    const size = grid.ticked().length;
    count.textContent = `${number(size)} selected`;
    all.textContent = size ? "Select none" : "Select all";
    suggested.hidden = !grid.all().some(isSuggested);
    for (const one of buttons) one.disabled = !size;
  }

  async function run(prepare) {
    const save = await prepare(grid.ticked());
    if (!save) return;
    await turn(async () => {
      await save();
      grid.tick([]);
      all.focus({ preventScroll: true });
      await refresh();
    });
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
  return { node: el("section", { "aria-label": "Faces" }, toolbar, grid.node), show: grid.show };
}

const isSuggested = (face) => face.status === "suggested";
