// The panel beside a photo: the list of its faces, the unused names, and the buttons.

import { button, counted, el, fill, keyed, personLink, picture } from "../dom.js";
import { standing } from "../statuses.js";
import { SOURCES } from "./caption.js";
import { isSame } from "./seating.js";

const BOX_HINT = "The arrow keys move it, and with Shift they resize it.";

// `act` holds what each control does. `extras` are the queue's own buttons.
export function panel(act, extras) {
  let seating, chosen, carried, drawing, canDraw;
  let news = 0; // faces for which the namer now has another name than the one shown
  const pictures = new Map();
  const [top, unused, about, actions] = ["accepting", "unused", "about", "actions"].map((name) =>
    el(`div.${name}`),
  );
  const list = el("div.seats", {
    role: "listbox",
    tabindex: 0,
    "aria-label": "Faces",
    "data-start": true,
    onkeydown: act.move,
  });

  function show(state) {
    if (state.seating !== seating) news = 0;
    ({ seating, chosen, carried, drawing, canDraw } = state);
    fill(list, seating.photo.faces.map(row));
    list.hidden = !chosen;
    fill(top, drawing ? boxButtons() : carried ? carryButtons() : acceptButtons());
    showUnused();
    showAbout();
    fill(actions, !drawing && !carried && faceButtons());
    if (!chosen) return;
    list.setAttribute("aria-activedescendant", `seat-${chosen.id}`);
    if (!drawing && !document.querySelector("dialog")) list.focus({ preventScroll: true });
    scrollToChosen();
  }

  function showNews(count) {
    if (news !== (news = count)) showAbout();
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
        ondragstart: (event) => act.carry(event, person),
        onclick: () => act.pick(face),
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
    const few = [null, "the name", "both names"][all.length];
    const everyone = `Confirm ${few ?? `all ${all.length} names`}`;
    return [
      hasWork && keyed(label, "Enter", () => act.accept(open), "primary"),
      !hasWork && extras && keyed("Next question", "Enter", () => act.accept([]), "primary"),
      all.length > open.length && keyed(everyone, "A", () => act.accept(all)),
      extras,
    ];
  }

  const cancel = () => keyed("Cancel", "Esc Escape", act.cancel);

  const boxButtons = () => [
    el(
      "p.hint",
      { role: "status" },
      drawing.face ? "Drag the box or its corners. " : "Drag a box around the face. ",
      BOX_HINT,
    ),
    keyed("Save the box", "Enter", act.saveBox, "primary"),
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
    keyed("Put the name here", "Enter M", () => act.put(chosen), "primary"),
    cancel(),
  ];

  function showUnused() {
    const chip = (person, i) => {
      const place = () => act.give(chosen, person);
      const label = el("bdi", {}, person.name);
      const node = i < 9 ? keyed(label, `${i + 1}`, place) : button(label, place);
      node.disabled = !chosen;
      return el(
        "li.chip",
        { draggable: "true", ondragstart: (event) => act.carry(event, person) },
        node,
        el(
          "button",
          {
            onclick: () => act.hide(person),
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
      news && keyed(counted(news, "new suggestion"), "G", act.takeNews, "news"),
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
    const action = (label, keys, isPossible, onclick) =>
      Object.assign(keyed(label, keys, onclick), { disabled: !isPossible });
    return [
      about,
      action("Confirm", "Y", person && kind !== "confirmed", act.say("confirm", person)),
      action("Wrong", "N", person, act.say("reject", person)),
      action("Name…", "T", isFace, act.name),
      action("Move name", "M", person, () => act.lift(person)),
      action("Shift left", "[ ,", hasRow, () => act.shift(-1)),
      action("Shift right", "] .", hasRow, () => act.shift(1)),
      action("Hidden", "H", isListed, () => act.hide(person)),
      action("Unknown", "0", isFace && kind !== "nobody", act.say("nobody")),
      action("Not a face", "X", isFace, act.say("not_a_face")),
      action("Clear", "C", wasAnswered, act.say("clear")),
      action("Move box", "B", isFace && canDraw, () => act.draw(chosen)),
      action("Add a face", "D", canDraw, () => act.draw(null)),
    ];
  }

  new ResizeObserver(scrollToChosen).observe(list);
  const node = el("section.card.sheet", { "aria-label": "Names" }, top, list, unused, actions);
  return { node, list, pictures, show, showNews };
}
