// Faces that recur without a name: all the groups, and one group's faces.

import { answer } from "../answers.js";
import { choosePerson } from "../dialogs.js";
import { button, counted, el, empty, fill, heading, link, number, pager, picture } from "../dom.js";
import { selectableFaces } from "../selection.js";
import { get } from "../server.js";

async function name(faces) {
  const person = await choosePerson(
    `Who is in ${faces.length === 1 ? "this face" : `these ${number(faces.length)} faces`}?`,
  );
  if (person) await answer("confirm", faces, { person });
  return Boolean(person);
}

const give = (action) => (faces) => answer(action, faces).then(() => true);

export async function unknown(root, parameters, listen) {
  const count = el("p.quiet");
  const list = el("div");
  let shown = "";

  function card({ total, faces }, index) {
    const whole = (act) => async () => {
      if (await act((await get("group", { face: faces[0], all: 1 })).faces)) await show(index);
    };
    return el(
      "div.card.group",
      { role: "group", "aria-label": `Group ${index + 1}: ${counted(total, "face")}` },
      el(
        "a.strip",
        { href: link("group", { face: faces[0] }), "aria-label": `See all ${number(total)} faces` },
        faces.map((id) => picture("face", id)),
        total > faces.length && el("span.picture.face", {}, `+${number(total - faces.length)}`),
      ),
      el(
        "div.buttons",
        {},
        button(`Name ${counted(total, "face")}…`, whole(name), "primary"),
        button("Ignore", whole(give("nobody"))),
      ),
    );
  }

  async function show(
    focused = [...list.children].findIndex((one) => one.contains(document.activeElement)),
  ) {
    const page = await get("groups", parameters);
    if (shown === (shown = JSON.stringify(page))) return;
    count.textContent = `${counted(page.total, "group")}, largest first. Open one to name only some of its faces.`;
    fill(
      list,
      page.total ? page.groups.map(card) : empty("No unnamed face recurs"),
      pager(page, "unknown", parameters),
    );
    list.children[focused]?.querySelector("button")?.focus({ preventScroll: true });
  }

  listen("spread", () => show());
  fill(root, heading("Unknown", count), list);
  await show();
}

export async function group(root, parameters, listen) {
  const count = el("p.quiet");
  const footer = el("div");
  const actions = [
    ["Name…", name, "primary"],
    ["Ignore", give("nobody")],
    ["Not a face", give("not_a_face")],
  ];
  const grid = selectableFaces(actions, show);
  let members = [parameters.face];

  // The group is known by one of its faces, and that one may just have been named.
  async function find() {
    for (const face of members) {
      const page = await get("group", { ...parameters, face });
      if (page.total) return { face, page };
    }
    return { page: { total: 0, size: 1, faces: [] } };
  }

  async function show() {
    const { face, page } = await find();
    members = [
      ...new Set([face ?? parameters.face, ...page.faces.map((one) => one.id), ...members]),
    ];
    count.textContent = counted(page.total, "face");
    grid.show(page.faces);
    grid.node.hidden = !page.total;
    const back = el("a.button.primary", { href: "#unknown" }, "All groups");
    fill(
      footer,
      page.total
        ? pager(page, "group", { ...parameters, face })
        : empty("No face is left in this group", back),
    );
  }

  listen("spread", show);
  fill(root, heading("Unknown group", count), grid.node, footer);
  await show();
}
