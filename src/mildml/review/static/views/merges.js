// People who may be one.

import { tell, watchSpreading } from "../answers.js";
import { button, counted, el, empty, fill, heading, link, percent, picture } from "../dom.js";
import { get, post } from "../server.js";

export async function merges(root) {
  const count = el("p.quiet");
  const list = el("div");
  async function show() {
    const page = await get("merges");
    count.textContent = `${counted(page.total, "pair")}, likeliest first`;
    fill(
      list,
      page.total ? page.merges.map((one) => mergeCard(one, show)) : empty("No merge is in doubt"),
    );
    root.querySelector("h1").focus({ preventScroll: true });
  }
  fill(root, heading("Proposed merges", count), list);
  await show();
}

export async function mergePeople(person, into) {
  await post("rename", { person, name: into, merge: true });
  tell(`${person} is now part of ${into}.`);
  watchSpreading();
}

// `afterwards` gets the name that is left, if the two were merged.
export function mergeCard({ person, into, probability, faces }, afterwards) {
  const side = (name, ids) =>
    el(
      "a.side",
      { href: link("person", { name }) },
      el("strong", { dir: "auto" }, name),
      el(
        "span.strip",
        {},
        ids.map((id) => picture("face", id)),
      ),
    );
  const merge = (gone, kept, kind) =>
    button(
      ["Merge as ", el("bdi", {}, kept)],
      () => mergePeople(gone, kept).then(() => afterwards(kept)),
      kind,
    );
  const decline = () => post("keep-apart", { person, into }).then(() => afterwards(null));
  return el(
    "div.card.merge",
    { role: "group", "aria-label": `Are ${person} and ${into} one person?` },
    side(person, faces[0]),
    el("p.quiet", {}, "One person? ", el("br"), percent(probability)),
    side(into, faces[1]),
    el(
      "div.buttons",
      {},
      merge(person, into, "primary"),
      merge(into, person),
      button("Two people", decline),
    ),
  );
}
