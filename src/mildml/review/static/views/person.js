// One person's faces, least certain first, and what can be done to the person.

import { answer, tell, watchSpreading } from "../answers.js";
import { choosePerson, confirmed, during, typeName } from "../dialogs.js";
import { button, counted, el, empty, fill, link, number, pager, picture } from "../dom.js";
import { selectableFaces } from "../selection.js";
import { get, post } from "../server.js";
import { mergeCard, mergePeople } from "./merges.js";

export async function person(root, parameters, listen) {
  let name;
  const title = el("h1", { tabindex: -1, dir: "auto" });
  const [portrait, facts, proposals, footer] = [
    el("div"),
    el("div.quiet"),
    el("details"),
    el("div"),
  ];
  const give = (action, details) => (faces) =>
    answer(action, faces, { person: name, ...details }).then(() => true);
  const open = (other) => location.replace(link("person", { name: other }));

  async function move(faces) {
    const other = await choosePerson(`Move ${counted(faces.length, "face")} to`, { except: name });
    return other && give("confirm", { person: other })(faces);
  }

  async function split(faces) {
    const hint = `Someone else who is also called ${name}, or was taken for them. Give them a name of their own.`;
    const other = await typeName(
      `Split off ${counted(faces.length, "face")}`,
      hint,
      `${name} (2)`,
      "Split",
    );
    return other && give("confirm", { person: other, apart_from: name })(faces);
  }

  async function rename() {
    const typed = await typeName(
      "Rename",
      "The new name holds for all their photos, and for those you add.",
      name,
      "Rename",
    );
    if (!typed || typed === name) return;
    open((await post("rename", { person: name, name: typed })).name);
    watchSpreading();
  }

  async function merge() {
    const into = await choosePerson(`Merge ${name} into`, { allowNew: false, except: name });
    const lines = [
      `All faces and mentions of ${name} go to ${into}, whose name stays. Only a split takes them apart again.`,
    ];
    if (into && (await confirmed("Merge these two?", lines, "Merge"))) {
      await mergePeople(name, into);
      open(into);
    }
  }

  async function forget() {
    const lines = [
      "Their names, face vectors and thumbnails are erased from the project, and later runs leave them out. The photos stay as they are.",
      "This cannot be undone.",
    ];
    if (!(await confirmed(`Forget ${name}?`, lines, "Forget", "danger"))) return;
    const { faces } = await during(
      "Erasing, and learning the metric again",
      post("forget", { person: name }),
    );
    location.replace("#people");
    tell(
      `Erased ${counted(faces, "face")}. The next export takes back the regions that we wrote for them.`,
    );
  }

  const grid = selectableFaces(
    [
      ["Confirm", give("confirm"), "primary"],
      ["Reject", give("reject")],
      ["Move to…", move],
      ["Split off…", split],
      ["Not a face", give("not_a_face")],
    ],
    show,
  );

  async function show() {
    const page = await get("person", parameters);
    const { faces, suggested, cover } = page.person;
    title.textContent = name = page.person.name;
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
      page.spellings.length > 0 && el("p", {}, `Also listed as ${page.spellings.join("; ")}`),
    );
    const others = page.merges.map((one) => (one.person === name ? one.into : one.person));
    const merged = (kept) => (kept && kept !== name ? open(kept) : show());
    fill(
      proposals,
      el("summary", {}, `May be the same as ${others.join(" or ")}`),
      page.merges.map((one) => mergeCard(one, merged)),
    );
    proposals.hidden = !others.length;
    grid.show(page.faces);
    grid.node.hidden = !page.faces.length;
    fill(footer, !faces && empty("No face has this name"), pager(page, "person", parameters));
  }

  listen("spread", show);
  const changes = el(
    "div.buttons",
    {},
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
    proposals,
    grid.node,
    footer,
  );
  await show();
}
