// One photo with all its faces.

import { answer, tell, watchSpreading } from "../answers.js";
import { choosePerson } from "../dialogs.js";
import { button, el, fill, heading, link, picture } from "../dom.js";
import { drawBox } from "../drawing.js";
import { get, post } from "../server.js";
import { caption, placed, stage, standing } from "../stage.js";

export async function photo(root, parameters, listen) {
  let current = await get("photo", { id: parameters.id });
  let chosen = Number(parameters.face);
  let drawing = null;
  const [boxes, said, list] = [el("div"), el("div"), el("ul.faces")];
  const backdrop = stage(current, boxes);
  const hint = el("p.hint", { role: "status" });
  const drawButton = el(
    "button",
    { onclick: draw, "aria-pressed": "false", disabled: Boolean(current.problem) },
    "Draw a missed face",
  );

  async function refresh() {
    current = await get("photo", { id: current.id });
    show();
  }

  async function give(action, face, person) {
    await answer(action, [face], { person });
    await refresh();
  }

  async function name(face) {
    const person = await choosePerson("Who is this?");
    if (person) await give("confirm", face, person);
  }

  async function draw() {
    if (drawing) return drawing.abort();
    drawing = new AbortController();
    drawButton.ariaPressed = true;
    hint.textContent =
      "Drag a box around the face. Or move the box with the arrow keys, resize it with Shift and the arrows, and press Enter. Escape cancels.";
    const box = await drawBox(backdrop.firstChild, current, drawing.signal);
    [drawing, drawButton.ariaPressed, hint.textContent] = [null, false, ""];
    drawButton.focus({ preventScroll: true });
    if (!box) return;
    const [x, y, width, height] = box;
    chosen = (await post("draw", { photo: current.id, x, y, width, height })).face;
    tell("The face is saved.");
    await refresh();
    list.querySelector(".chosen button")?.focus();
    watchSpreading();
  }

  function highlight(id) {
    chosen = id;
    for (const node of root.querySelectorAll("[data-face]"))
      node.classList.toggle("chosen", Number(node.dataset.face) === id);
  }

  function box(face, index) {
    const onclick = () => list.children[index].querySelector("button").focus();
    const label = face.person
      ? `${face.person}${face.status === "suggested" ? "?" : ""}`
      : `${index + 1}`;
    return el(
      "span.box",
      { style: placed(face.box, current), "data-face": face.id, "aria-hidden": "true", onclick },
      el("bdi", {}, label),
    );
  }

  function row(face, index) {
    const isFace = face.verdict !== "not_a_face";
    const act = (label, action, kind) =>
      button(label, () => give(action, face, face.person ?? ""), kind);
    const follow = () => highlight(face.id);
    return el(
      "li.card",
      { "data-face": face.id, onfocusin: follow, onpointerenter: follow },
      picture("face", face.id),
      el(
        "div",
        { role: "group", "aria-label": `Face ${index + 1}: ${face.person ?? "no name"}` },
        el(
          "strong",
          { dir: "auto" },
          face.person
            ? el("a", { href: link("person", { name: face.person }) }, face.person)
            : `Face ${index + 1}`,
        ),
        el(
          "small",
          {},
          el(`span.dot.${face.status}`),
          standing(face),
          face.rejected.length > 0 && `; not ${face.rejected.join(", ")}`,
        ),
        el(
          "div.buttons",
          {},
          face.person && !face.verdict && act("Confirm", "confirm", "primary"),
          isFace && button("Name…", () => name(face)),
          face.person && !face.verdict && act("Reject", "reject"),
          isFace && act("Not a face", "not_a_face"),
          (face.verdict || face.rejected.length > 0) && act("Clear my answer", "clear"),
        ),
      ),
    );
  }

  let shown = "";

  function show() {
    if (shown === (shown = JSON.stringify(current))) return;
    const hadFocus = list.contains(document.activeElement);
    fill(
      boxes,
      current.faces.map((face, index) => face.verdict !== "not_a_face" && box(face, index)),
    );
    fill(said, caption(current));
    fill(
      list,
      current.faces.length
        ? current.faces.map(row)
        : el("li.quiet", {}, "No face was found in this photo."),
    );
    highlight(chosen);
    if (hadFocus) list.querySelector(".chosen button")?.focus({ preventScroll: true });
  }

  listen("spread", refresh);
  fill(
    root,
    heading(current.path, el("span.spacer"), drawButton),
    el("div.split", {}, el("div", {}, backdrop, hint, said), list),
  );
  show();
}
