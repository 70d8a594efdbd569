// The question about one face. A spot check asks it about the name that the face has.

import { counted, el, keyed, link, percent, picture, strip } from "../dom.js";
import { choosePerson } from "../naming.js";
import { SOURCES, caption } from "../photo/caption.js";
import { Seating } from "../photo/seating.js";
import { Viewer } from "../photo/viewer.js";

export function faceQuestion({ face, photo, candidates }, { finish, extras, isCheck }) {
  const best = candidates[0]?.person;
  const seating = new Seating(photo);
  const give = (action, person) => finish([{ face, action, person }]);

  async function type() {
    const person = await choosePerson("Who is this?", { faces: [face], offered: seating.unused });
    if (person) await give("confirm", person);
  }

  const viewer = new Viewer(photo);
  viewer.mark(
    photo.faces
      .filter((one) => one.verdict !== "not_a_face")
      .map(({ id, box, person, status }) =>
        id === face.id
          ? { id, box, kind: "suggested", isChosen: true }
          : { id, box, kind: status, name: person?.name },
      ),
  );
  viewer.reveal(face.box, true);
  const choices = candidates.map((one, i) => choice(one, i, () => give("confirm", one.person)));

  function move(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    choices.at((choices.indexOf(event.target) + step) % choices.length).focus();
  }

  const place = photo.faces.findIndex((one) => one.id === face.id) + 1;
  const node = el(
    "div.split",
    {},
    el(
      "div.pictured",
      {},
      viewer.node,
      el("div.said", { id: "said" }, caption(photo, best)),
      el("a.path", { href: link("photo", { id: photo.id, face: face.id }) }, photo.path),
    ),
    el(
      "section.card.question",
      { "aria-labelledby": "asked", "aria-describedby": "said", "data-face": face.id },
      el(
        "div.asked",
        {},
        picture("face", face.id, "The face in question"),
        el(
          "h2",
          { id: "asked" },
          isCheck && best ? ["Is this ", el("bdi", {}, best.name), "?"] : "Who is this?",
          el("span.unseen", {}, ` Face ${place} of ${photo.faces.length} in ${photo.path}.`),
        ),
      ),
      el("div.choices", { onkeydown: move }, choices),
      el(
        "div.others",
        {},
        best && keyed(isCheck ? "No" : "Not the first", "N R", () => give("reject", best)),
        keyed("Type a name", "T", type),
        keyed("Unknown", "0", () => give("nobody")),
        keyed("Not a face", "X", () => give("not_a_face")),
        extras,
      ),
    ),
  );
  return { node };
}

function choice({ person, probability, listed_as, source, support }, index, onclick) {
  const spelling = listed_as === person.name ? "" : `, as “${listed_as}”`;
  return el(
    "button.choice",
    {
      onclick,
      "data-start": index === 0,
      "aria-keyshortcuts": index ? `${index + 1}` : "1 Y Enter",
    },
    el("kbd", { "aria-hidden": "true" }, `${index + 1}`),
    el(
      "span.who",
      {},
      el("strong", { dir: "auto" }, person.name),
      el(
        "small",
        {},
        listed_as ? `From ${SOURCES[source]}${spelling}` : "Not listed for this photo",
        !support.length && "; no other face",
      ),
    ),
    el("span.chance", {}, percent(probability)),
    el("span.meter", {}, el("span", { style: { width: `${100 * probability}%` } })),
    support.length > 0 && strip(support, counted(support.length, "other face")),
  );
}
