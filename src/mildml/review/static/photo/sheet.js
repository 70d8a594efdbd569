// A whole photo: its names on their faces, and the list in which they are changed and accepted.

import { allSaved, answer, decide, remember } from "../decisions.js";
import { button, counted, el, fill, keyed, link, personLink, picture } from "../dom.js";
import { isBusy, turn } from "../input.js";
import { choosePerson } from "../naming.js";
import { get } from "../server.js";
import { spreading } from "../status.js";
import { standing } from "../statuses.js";
import { SOURCES, caption } from "./caption.js";
import { outline } from "./outline.js";
import { Seating, isSame } from "./seating.js";
import { Viewer } from "./viewer.js";

const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
const BOX_HINT = "The arrow keys move it, and with Shift they resize it.";

// In the queue, `finish(answers, restore)` saves the last answers and goes on, and `extras` are its buttons.
export function sheet(photo, { face: linked, finish, extras } = {}) {
  let seating = new Seating(photo);
  let news = 0; // faces for which the namer now has another name than the one shown
  let carried = null; // a person whose name is being moved
  let drawing = null;
  const faceById = (id) => seating.photo.faces.find((face) => face.id === id);
  let chosen = faceById(linked) ?? seating.ofKind("suggested")[0] ?? photo.faces[0];

  const viewer = new Viewer(photo, {
    onPick: (id) => pick(faceById(id)),
    onCarry: (event, id) => carry(event, seating.of(faceById(id)).person),
  });
  const pictures = new Map();
  const [said, top, unused, about, actions] = [
    "said",
    "accepting",
    "unused",
    "about",
    "actions",
  ].map((name) => el(`div.${name}`));
  const list = el("div.seats", {
    role: "listbox",
    tabindex: 0,
    "aria-label": "Faces",
    "data-start": true,
    onkeydown: move,
  });

  // Changes

  // Shown at once, and saved in its turn.
  function change(edit, details) {
    const restore = wayBack();
    const answers = edit();
    [carried, news] = [null, 0];
    show();
    return answer(answers, { restore, ...details });
  }

  function wayBack() {
    const [then, back, face] = [seating, seating.mark(), chosen];
    return () => {
      back();
      [seating, chosen, carried, news] = [then, face, null, 0];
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
    else list.focus();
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

  function stopDrawing() {
    drawing?.remove();
    drawing = carried = null;
    show();
  }

  function saveBox() {
    const body = { photo: photo.id, face: drawing.face?.id ?? null, box: drawing.box() };
    stopDrawing();
    return turn(async () => {
      const { face } = await decide("box", body);
      await spreading();
      pictures.delete(face);
      await refresh({ anew: true, face });
    });
  }

  // Keeping up. Names that the user has seen change only at their word.

  async function refresh({ anew, face = chosen?.id }) {
    await allSaved();
    const latest = new Seating(await get("photo", { id: photo.id }));
    if (anew) adopt(latest, face);
    else if (news !== (news = seating.news(latest).length)) showAbout();
  }

  function adopt(latest, face) {
    [seating, news, carried] = [latest, 0, null];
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
    fill(list, faces.map(row));
    list.hidden = !faces.length;
    fill(top, drawing ? boxButtons() : carried ? carryButtons() : acceptButtons());
    showUnused();
    showAbout();
    fill(actions, !drawing && !carried && faceButtons());
    if (!chosen) return;
    list.setAttribute("aria-activedescendant", `seat-${chosen.id}`);
    if (!drawing && !document.querySelector("dialog")) list.focus({ preventScroll: true });
    scrollToChosen();
  }

  // Only the list scrolls, so that the photo stays in view.
  function scrollToChosen() {
    const seat = list.querySelector("[aria-selected=true]");
    if (!seat) return;
    const lowest = seat.offsetTop + seat.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), seat.offsetTop);
  }

  function row(face, index, faces) {
    const { kind, person, probability } = seating.of(face);
    const source = seating.photo.mentions.find((one) => isSame(one.person, person))?.source;
    if (!pictures.has(face.id)) pictures.set(face.id, picture("face", face.id));
    return el(
      index && face.row !== faces[index - 1].row ? "div.seat.new-row" : "div.seat",
      {
        id: `seat-${face.id}`,
        role: "option",
        "aria-selected": `${face === chosen}`,
        "data-face": face.id,
        draggable: `${Boolean(person)}`,
        ondragstart: (event) => carry(event, person),
        onclick: () => pick(face),
      },
      el("span.number", {}, `${index + 1}`),
      pictures.get(face.id),
      el(
        "span.who",
        {},
        person && el("strong", { dir: "auto" }, person.name),
        el(
          "small",
          {},
          el(`span.dot.${kind}`),
          standing(kind, probability),
          source && kind !== "confirmed" && `, from ${SOURCES[source]}`,
        ),
      ),
    );
  }

  function acceptButtons() {
    const [open, all] = [seating.ofKind("suggested"), seating.ofKind("suggested", "named")];
    const hasWork = open.length > 0 || seating.bared.length > 0;
    const label =
      open.length === 1
        ? "Accept the suggestion"
        : open.length
          ? `Accept all ${open.length} suggestions`
          : "Accept";
    const everyone = `Confirm ${all.length === 1 ? "the name" : `all ${all.length} names`}`;
    return [
      hasWork && keyed(label, "Enter", () => accept(open), "primary"),
      !hasWork && finish && keyed("Next question", "Enter", () => accept([]), "primary"),
      all.length > open.length &&
        keyed(
          everyone,
          hasWork || finish ? "A" : "Enter A",
          () => accept(all),
          hasWork || finish ? "plain" : "primary",
        ),
      extras,
    ];
  }

  const cancel = () => keyed("Cancel", "Esc Escape", stopDrawing);

  const boxButtons = () => [
    el(
      "p.hint",
      { role: "status" },
      drawing.face ? "Drag the box or its corners. " : "Drag a box around the face. ",
      BOX_HINT,
    ),
    keyed("Save the box", "Enter", saveBox, "primary"),
    cancel(),
  ];

  const carryButtons = () => [
    el(
      "p.hint",
      { role: "status" },
      "Click the face of ",
      el("bdi", {}, carried.name),
      ", or go to it with the arrow keys.",
    ),
    keyed("Put the name here", "Enter M", () => put(chosen), "primary"),
    cancel(),
  ];

  function showUnused() {
    const chip = (person, i) => {
      const place = () => give(chosen, person);
      const label = el("bdi", {}, person.name);
      const node = i < 9 ? keyed(label, `${i + 1}`, place) : button(label, place);
      node.disabled = !chosen;
      return el(
        "li.chip",
        { draggable: "true", ondragstart: (event) => carry(event, person) },
        node,
        el(
          "button",
          {
            onclick: () => hide(person),
            "aria-label": `${person.name} is hidden`,
            title: "Their face does not show",
          },
          "Hidden",
        ),
      );
    };
    const isIdle = !drawing && !carried;
    fill(
      unused,
      isIdle &&
        seating.unused.length > 0 && [
          el("h2", {}, "Names without a face"),
          el("ul", {}, seating.unused.map(chip)),
        ],
      seating.hidden.length > 0 &&
        el("small", {}, `Hidden: ${seating.hidden.map((one) => one.name).join(", ")}`),
    );
  }

  function showAbout() {
    const person = chosen && seating.of(chosen).person;
    fill(
      about,
      el(
        "p",
        {},
        chosen
          ? `Face ${seating.photo.faces.indexOf(chosen) + 1}`
          : "No face was found in this photo.",
        person?.id && [": ", personLink(person)],
        chosen?.rejected.length > 0 &&
          el("small", {}, ` not ${chosen.rejected.map((one) => one.name).join(", ")}`),
      ),
      news && keyed(counted(news, "new suggestion"), "G", takeNews, "news"),
    );
  }

  // Every button keeps its place from face to face, so that a click cannot land on another.
  function faceButtons() {
    const { kind, person, isAnswered } = chosen ? seating.of(chosen) : {};
    const isFace = Boolean(chosen) && kind !== "not_a_face";
    const isListed = seating.listed.some((one) => isSame(one, person));
    const hasRow =
      isFace && seating.photo.faces.some((face) => face !== chosen && face.row === chosen.row);
    const wasAnswered = isAnswered ?? Boolean(chosen?.verdict || chosen?.rejected.length);
    const canDraw = !viewer.node.classList.contains("blank");
    const action = (label, keys, isPossible, act) =>
      Object.assign(keyed(label, keys, act), { disabled: !isPossible });
    return [
      about,
      action("Confirm", "Y", person && kind !== "confirmed", say("confirm", person)),
      action("Wrong", "N", person, say("reject", person)),
      action("Name…", "T", isFace, name),
      action("Move name", "M", person, () => lift(person)),
      action("Shift left", "[ ,", hasRow, () => shift(-1)),
      action("Shift right", "] .", hasRow, () => shift(1)),
      action("Hidden", "H", isListed, () => hide(person)),
      action("Unknown", "0", isFace && kind !== "nobody", say("nobody")),
      action("Not a face", "X", isFace, say("not_a_face")),
      action("Clear", "C", wasAnswered, say("clear")),
      action("Move box", "B", isFace && canDraw, () => draw(chosen)),
      action("Add a face", "D", canDraw, () => draw(null)),
    ];
  }

  takeDrops(viewer.frame, (event) => viewer.faceAt(event));
  takeDrops(list, (event) => Number(event.target.closest(".seat")?.dataset.face));
  new ResizeObserver(scrollToChosen).observe(list);
  adopt(seating, chosen?.id);
  if (linked && chosen) viewer.reveal(chosen.box, true);
  const path = finish && el("a.path", { href: link("photo", { id: photo.id }) }, photo.path);
  const node = el(
    "div.split",
    { "data-photo": photo.id },
    el("div.pictured", {}, viewer.node, said, path),
    el("section.card.sheet", { "aria-label": "Names" }, top, list, unused, actions),
  );
  return { node, refresh };
}
