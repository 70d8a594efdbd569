// Faces that recur without a name: all the groups, and one group's faces.

import { button, counted, el, empty, fill, heading, link, number, pager, picture } from "../dom.js";
import { live, turn } from "../input.js";
import { choosePerson } from "../naming.js";
import { saying, selectableFaces } from "../selection.js";
import { get, post } from "../server.js";

const FACES_PER_CARD = 9;

async function name(faces) {
  const title =
    faces.length === 1 ? "Who is this?" : `Who is in these ${number(faces.length)} faces?`;
  const person = await choosePerson(title, { faces });
  return person && saying("confirm", person)(faces);
}

export async function unknown(root, parameters) {
  const count = el("p.quiet");
  const list = el("div");

  function card(faces, index) {
    const whole = (prepare) => async () => {
      const save = await prepare(faces);
      if (!save) return;
      await turn(async () => {
        await save();
        await show();
        list.children[index]?.querySelector("button")?.focus({ preventScroll: true });
      });
    };
    return el(
      "div.card.group",
      { role: "group", "aria-label": `Group ${index + 1}: ${counted(faces.length, "face")}` },
      el(
        "a.strip",
        {
          href: link("group", { face: faces[0].id }),
          "aria-label": `See all ${number(faces.length)} faces`,
        },
        faces.slice(0, FACES_PER_CARD).map(({ id }) => picture("face", id)),
        faces.length > FACES_PER_CARD &&
          el("span.picture.face", {}, `+${number(faces.length - FACES_PER_CARD)}`),
      ),
      el(
        "div.buttons",
        {},
        button(`Name ${counted(faces.length, "face")}…`, whole(name), "primary"),
        button("Leave unknown", whole(saying("nobody"))),
      ),
    );
  }

  const show = live(
    () => get("groups", parameters),
    (page) => {
      count.textContent = `${counted(page.total, "group")}, largest first. Open one to name only some of its faces.`;
      fill(
        list,
        page.total ? page.groups.map(card) : empty("No unnamed face recurs"),
        pager(page, "unknown", parameters),
      );
    },
  );
  fill(root, heading("Unknown", count), list);
  await show();
  return show;
}

// Answers dissolve a group. Its faces stay here until each is answered, also after Back or a reload.
export async function group(root, { face }) {
  const members = history.state.members ?? (await get("group", { id: face })).faces;
  history.replaceState({ ...history.state, members }, "");
  const count = el("p.quiet");
  const footer = el("div");
  const actions = [
    ["Name…", name, "primary"],
    ["Leave unknown", saying("nobody")],
    ["Not a face", saying("not_a_face")],
  ];
  const badge = ({ person, status }) =>
    person && `${person.name}${status === "suggested" ? "?" : ""}`;
  const grid = selectableFaces(actions, { badge, refresh: () => show() });

  const show = live(
    () => post("faces", { faces: members }),
    (page) => {
      const faces = page.faces.filter(({ verdict }) => !verdict);
      const guessed = faces.filter(({ person }) => person).length;
      fill(
        count,
        `${counted(faces.length, "face")} without an answer.`,
        guessed && ` Your answers gave a name to ${number(guessed)} of them: check it.`,
      );
      grid.node.hidden = !faces.length;
      const back = el("a.button.primary", { href: "#unknown" }, "All groups");
      fill(footer, !faces.length && empty("No face is left in this group", back));
      return grid.show(faces);
    },
  );
  fill(root, heading("Unknown group", count), grid.node, footer);
  await show();
  return show;
}
