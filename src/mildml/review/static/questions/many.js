// Questions about many faces at once. The user takes out the strangers, and answers for the rest.

import { counted, el, keyed, personLink, strip } from "../dom.js";
import { choosePerson } from "../naming.js";
import { tell } from "../notice.js";
import { tiles } from "../tiles.js";

const each = (faces, action, person) => faces.map((face) => ({ face, action, person }));
const sorted = (grid, person) => [
  ...each(grid.unticked(), "confirm", person),
  ...each(grid.ticked(), "reject", person),
];

// Faces below the window's edge have not been seen, so the first press only scrolls to them.
function layOut(title, content, buttons) {
  const footer = el("div.others", {}, buttons);
  const node = el(
    "section.card.many",
    { "aria-labelledby": "asked" },
    el("h2", { id: "asked" }, title),
    content,
    footer,
  );
  function showAllFirst(event) {
    const { top } = footer.getBoundingClientRect();
    const { bottom, height } = [...node.querySelectorAll(".tile")].at(-1).getBoundingClientRect();
    if (bottom - height / 4 <= top) return;
    event.stopImmediatePropagation();
    scrollBy(0, 0.7 * top);
    tell("There are more faces. Look at these too, and then answer.");
  }
  for (const answer of footer.querySelectorAll(".answers"))
    answer.addEventListener("click", showAllFirst, { capture: true });
  node.querySelector("input").dataset.start = "";
  return { node };
}

// Each row is {person, known, faces}. People with few faces share a screen.
export function peopleQuestion({ rows }, { finish, extras }) {
  const grids = rows.map(() => tiles({ verb: "Take out", onChange: count }));
  const accept = keyed(
    "",
    "Enter",
    () => finish(rows.flatMap(({ person }, i) => sorted(grids[i], person))),
    "primary.answers",
  );

  function count() {
    const [kept, out] = ["unticked", "ticked"].map(
      (which) => grids.flatMap((grid) => grid[which]()).length,
    );
    accept.firstChild.textContent = !out
      ? `Yes, all ${kept}`
      : kept
        ? `Confirm ${kept} and reject ${out}`
        : `Reject all ${out}`;
  }

  function section({ person, known, faces }, i) {
    const grid = grids[i];
    grid.show(faces);
    const invert = el(
      "button.repeats",
      // The focus stays where it is, so that Enter still accepts.
      { onclick: () => grid.tick(grid.unticked()), onmousedown: (event) => event.preventDefault() },
      "Invert",
    );
    const examples = known.slice(0, rows.length > 1 ? 1 : undefined);
    return el(
      "div.claim",
      { role: "group", "aria-label": person.name, "data-person": person.id },
      el(
        "div.known",
        {},
        known.length > 0 && strip(examples, `${person.name}, as already settled`),
        rows.length > 1
          ? el("strong", {}, personLink(person))
          : known.length > 0 && el("small", {}, "Already settled"),
        faces.length > 2 && invert,
      ),
      grid.node,
    );
  }

  const title =
    rows.length > 1
      ? "Are these names right?"
      : ["Are these all ", personLink(rows[0].person), "?"];
  return layOut(title, el("div.claims", {}, rows.map(section)), [accept, extras]);
}

export function groupQuestion({ faces }, { finish, extras }) {
  async function name() {
    const person = await choosePerson("Who is this?", { faces: grid.unticked() });
    if (person) await finish(sorted(grid, person));
  }

  const buttons = [
    keyed("Type their name", "T Enter", name, "primary.answers"),
    keyed("Unknown", "0", () => finish(each(grid.unticked(), "nobody")), "answers"),
  ];
  const onChange = () => buttons.forEach((one) => (one.disabled = !grid.unticked().length));
  const grid = tiles({ verb: "Take out", onChange });
  grid.show(faces);
  return layOut(`Who is in these ${counted(faces.length, "face")}?`, grid.node, [buttons, extras]);
}
