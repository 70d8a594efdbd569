// One person's faces, least certain first, and what can be done to the person.

import { decide } from "../decisions.js";
import { confirmed, during, typeName } from "../dialogs.js";
import { button, counted, el, empty, fill, link, number, picture } from "../dom.js";
import { live, turn } from "../input.js";
import { choosePerson } from "../naming.js";
import { tell } from "../notice.js";
import { saying, selectableFaces } from "../selection.js";
import { get, post } from "../server.js";
import { statusBadge } from "../tiles.js";
import { pairCards } from "./pairs.js";

export async function person(root, { id }) {
  let shown; // After a merge this is the other person, and after its undoing the first again.
  const title = el("h1", { tabindex: -1, dir: "auto" });
  const [portrait, facts, namesake, proposals, footer] = [
    "div",
    "div.quiet",
    "div.hint",
    "details.pairs",
    "div.pager",
  ].map((tag) => el(tag));
  const change = (path, body) =>
    turn(async () => {
      await decide(path, { person: shown.id, ...body });
      await show();
    });

  async function move(faces) {
    const other = await choosePerson(`Move ${counted(faces.length, "face")} to`, {
      faces,
      except: shown,
    });
    return other && saying("confirm", other)(faces);
  }

  async function split(faces) {
    const hint = `They become a new person. If that person is also called ${shown.name}, keep the name, and they get a number.`;
    const name = await typeName(
      `Split off ${counted(faces.length, "face")}`,
      hint,
      shown.name,
      "Split",
    );
    const body = {
      person: shown.id,
      faces: faces.map((face) => face.id),
      name: name === shown.name ? null : name,
    };
    return name && (() => decide("split", body));
  }

  async function rename() {
    const hint = "The new name holds for all their photos, and for those you add.";
    const name = await typeName("Rename", hint, shown.name, "Rename");
    if (!name || name === shown.name) return;
    const { same } = await turn(() => get("names", { q: name }));
    if (!same || same === shown.id) return change("rename", { name });
    const lines = [
      "If they are two people, this one gets a number after the name. If they are one, use Merge.",
    ];
    if (await confirmed("Somebody has that name already", lines, "They are two people"))
      await change("rename", { name, namesake: true });
  }

  async function merge() {
    const into = await choosePerson(`Merge ${shown.name} into`, { allowNew: false, except: shown });
    if (into) await change("merge", { other: into.id });
  }

  async function forget() {
    const { people } = await turn(() => get("related", { id: shown.id }));
    const boxes = people.map(() => el("input", { type: "checkbox", checked: true }));
    const option = (one, i) =>
      el(
        "label.related",
        {},
        boxes[i],
        one.cover && picture("face", one.cover),
        el("bdi", {}, one.name),
        el("small", {}, counted(one.faces, "face")),
      );
    const lines = [
      "Their names, face vectors and thumbnails are erased from the project and its history, and later runs leave them out. The photos stay as they are.",
      people.length > 0 &&
        el(
          "fieldset",
          {},
          el("legend", {}, "These related spellings go too, unless they are somebody else:"),
          people.map(option),
        ),
      "This cannot be undone.",
    ];
    if (!(await confirmed(`Forget ${shown.name}?`, lines.filter(Boolean), "Forget", "danger")))
      return;
    const also = people.filter((_, i) => boxes[i].checked).map((one) => one.id);
    const { words } = await during(
      "Erasing, and learning the metric again",
      post("forget", { person: shown.id, also }),
    );
    location.replace("#people");
    tell(`${words} The next export takes back the regions that we wrote for them.`);
  }

  function loadAll() {
    history.replaceState({ ...history.state, all: true }, "");
    return show();
  }

  const grid = selectableFaces(
    [
      ["Confirm", (faces) => saying("confirm", shown)(faces), "primary"],
      ["Reject", (faces) => saying("reject", shown)(faces)],
      ["Move to…", move],
      ["Split off…", split],
      ["Not a face", saying("not_a_face")],
    ],
    { badge: statusBadge, refresh: () => show(), loadAll },
  );

  function paint(page) {
    const { faces, suggested, cover, name } = page.person;
    shown = { id: page.person.id, name };
    title.textContent = name;
    fill(portrait, cover && picture("face", cover));
    fill(
      facts,
      el(
        "p",
        {},
        counted(faces, "face"),
        suggested && `, ${number(suggested)} to review`,
        faces > 1 && ". The least certain come first.",
      ),
      page.spellings.length > 0 && el("p", {}, `Also known as ${page.spellings.join("; ")}`),
    );
    fill(
      namesake,
      page.is_provisional && [
        el(
          "p",
          {},
          "The number tells this person from a namesake. Give them a name of their own, or accept this one, so that it can be exported.",
        ),
        button("Accept this name", () => change("accept-label")),
      ],
    );
    const others = page.pairs.map((pair) =>
      pair.kind === "split"
        ? "two people"
        : `the same as ${(pair.person.id === shown.id ? pair.other : pair.person).name}`,
    );
    fill(
      proposals,
      el("summary", {}, `May be ${others.join(", or ")}`),
      pairCards(page.pairs, show),
    );
    proposals.hidden = !others.length;
    grid.node.hidden = !page.faces.length;
    fill(
      footer,
      !faces && empty("No face has this name"),
      faces > page.faces.length && button(`Show all ${number(faces)} faces`, () => turn(loadAll)),
    );
    photos.href = link("photos", { person: shown.id });
    return grid.show(page.faces) || others.length > 0;
  }

  const show = live(() => get("person", { id, all: Boolean(history.state.all) }), paint);
  const photos = el("a.button", {}, "Photos");
  const changes = el(
    "div.buttons",
    {},
    photos,
    button("Rename…", rename),
    button("Merge…", merge),
    button("Forget…", forget, "danger"),
  );
  fill(
    root,
    el(
      "div.heading.portrait",
      {},
      portrait,
      el("div", {}, title, facts),
      el("span.spacer"),
      changes,
    ),
    namesake,
    proposals,
    grid.node,
    footer,
  );
  await show();
  return show;
}
