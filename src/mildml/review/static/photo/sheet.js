// A whole photo with its names on their faces, and what the user can do to them.

import { allSaved, answer, decide, remember } from "../decisions.js";
import { el, fill, link } from "../dom.js";
import { isBusy, turn } from "../input.js";
import { choosePerson } from "../naming.js";
import { get } from "../server.js";
import { spreading } from "../status.js";
import { caption } from "./caption.js";
import { outline } from "./outline.js";
import { panel } from "./panel.js";
import { Seating, isSame } from "./seating.js";
import { Viewer } from "./viewer.js";

const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

// In the queue, `finish(answers, restore)` saves the last answers and goes on.
export function sheet(photo, { face: linked, finish, extras } = {}) {
  let seating = new Seating(photo);
  let carried = null; // a person whose name is being moved
  let drawing = null;
  const faceById = (id) => seating.photo.faces.find((face) => face.id === id);
  let chosen = faceById(linked) ?? seating.ofKind("suggested")[0] ?? photo.faces[0];

  const viewer = new Viewer(photo, {
    onPick: (id) => pick(faceById(id)),
    onCarry: (event, id) => carry(event, seating.of(faceById(id)).person),
  });
  const said = el("div.said");

  // Changes

  // Shown at once, and saved in its turn.
  function change(edit, details) {
    const restore = wayBack();
    const answers = edit();
    carried = null;
    show();
    return answer(answers, { restore, ...details });
  }

  function wayBack() {
    const [then, back, face] = [seating, seating.mark(), chosen];
    return () => {
      back();
      [seating, chosen, carried] = [then, face, null];
      show();
    };
  }

  const say = (action, person) => () => change(() => seating.say(chosen, action, person));

  function give(face, person) {
    chosen = face;
    return change(() => seating.give(face, person));
  }

  async function name() {
    const face = chosen;
    const person = await choosePerson("Who is this?", { faces: [face], offered: seating.unused });
    if (person) await give(face, person);
    else names.list.focus();
  }

  const hide = (person) =>
    change(() => seating.hide(person), { hidden: { photo: photo.id, person: person.id } });

  function shift(step) {
    const restore = wayBack();
    seating.shift(chosen, step);
    show();
    remember(`Shifted the names to the ${step > 0 ? "right" : "left"}`, restore);
  }

  function accept(faces) {
    if (!finish) return change(() => seating.accept(faces));
    const restore = wayBack();
    return finish(seating.accept(faces), restore);
  }

  // Moving a name

  function carry(event, person) {
    if (!person || isBusy()) return event.preventDefault();
    event.dataTransfer.setData("application/x-name", "");
    carried = person;
    event.target.addEventListener("dragend", () => (carried = null), { once: true });
  }

  function takeDrops(node, faceAt) {
    const target = (event) => carried && faceById(faceAt(event));
    node.addEventListener("dragover", (event) => target(event) && event.preventDefault());
    node.addEventListener("drop", (event) => target(event) && put(target(event)));
  }

  function lift(person) {
    carried = person;
    show();
  }

  const put = (face) =>
    isSame(seating.of(face).person, carried) ? lift(null) : give(face, carried);

  function pick(face) {
    if (carried && !isBusy()) return put(face);
    chosen = face;
    show();
    viewer.reveal(face.box);
  }

  function move(event) {
    if (!STEPS[event.key] || !chosen) return;
    event.preventDefault();
    const { faces } = seating.photo;
    chosen = faces[faces.indexOf(chosen) + STEPS[event.key]] ?? chosen;
    show();
    viewer.reveal(chosen.box);
  }

  // Boxes

  function draw(face) {
    const side = Math.min(photo.width, photo.height) / 6;
    const box = face?.box ?? [(photo.width - side) / 2, (photo.height - side) / 2, side, side];
    viewer.reveal(box, Boolean(face));
    drawing = {
      face,
      ...outline(viewer, box, { canGrab: Boolean(face), onDrawn: face ? null : saveBox }),
    };
    show();
  }

  function cancel() {
    drawing?.remove();
    drawing = carried = null;
    show();
  }

  function saveBox() {
    const body = { photo: photo.id, face: drawing.face?.id ?? null, box: drawing.box() };
    cancel();
    return turn(async () => {
      const { face } = await decide("box", body);
      await spreading();
      names.pictures.delete(face);
      await refresh({ anew: true, face });
    });
  }

  // Keeping up. Names that the user has seen change only at their word.

  async function refresh({ anew, face = chosen?.id }) {
    await allSaved();
    const latest = new Seating(await get("photo", { id: photo.id }));
    if (anew) adopt(latest, face);
    else names.showNews(seating.news(latest).length);
  }

  function adopt(latest, face) {
    [seating, carried] = [latest, null];
    chosen = faceById(face) ?? latest.photo.faces[0];
    fill(said, caption(latest.photo));
    show();
  }

  const takeNews = () => turn(() => refresh({ anew: true }));

  // Showing

  function show() {
    const { faces } = seating.photo;
    viewer.mark(
      faces
        .map((face, i) => ({
          id: face.id,
          box: face.box,
          number: i + 1,
          isChosen: face === chosen,
          kind: seating.of(face).kind,
          name: seating.of(face).person?.name,
        }))
        .filter((mark) => mark.kind !== "not_a_face" && mark.id !== drawing?.face?.id),
    );
    const canDraw = !viewer.node.classList.contains("blank");
    names.show({ seating, chosen, carried, drawing, canDraw });
  }

  const names = panel(
    {
      accept,
      say,
      name,
      give,
      hide,
      shift,
      carry,
      lift,
      put,
      pick,
      move,
      draw,
      saveBox,
      cancel,
      takeNews,
    },
    extras,
  );
  takeDrops(viewer.frame, (event) => viewer.faceAt(event));
  takeDrops(names.list, (event) => Number(event.target.closest(".seat")?.dataset.face));
  adopt(seating, chosen?.id);
  if (linked && chosen) viewer.reveal(chosen.box, true);
  const path = finish && el("a.path", { href: link("photo", { id: photo.id }) }, photo.path);
  const node = el(
    "div.split",
    { "data-photo": photo.id },
    el("div.pictured", {}, viewer.node, said, path),
    names.node,
  );
  return { node, refresh };
}
