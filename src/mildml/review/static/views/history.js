// Every decision in force, the latest first. Each can be undone.

import { undoDecision } from "../decisions.js";
import { counted, el, empty, fill, heading, link, pager, picture } from "../dom.js";
import { live } from "../input.js";
import { get } from "../server.js";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export async function decisions(root, parameters) {
  const count = el("p.quiet");
  const list = el("div");
  const show = live(
    () => get("history", parameters),
    (page) => {
      count.textContent = counted(page.total, "decision");
      fill(
        list,
        page.total
          ? el("ul.card.entries", {}, page.entries.map(entry))
          : empty("You have decided nothing yet"),
        pager(page, "history", parameters),
      );
    },
  );
  fill(root, heading("History", count), list);
  await show();
  return show;
}

function entry({ number, made, words, faces, final }) {
  async function undo() {
    await undoDecision(number);
    document.querySelector("h1").focus({ preventScroll: true });
  }
  const thumbnail = ({ id, photo_id, path }) =>
    el(
      "a",
      { href: link("photo", { id: photo_id, face: id }) },
      picture("face", id, `A face in ${path}`),
    );
  return el(
    "li",
    {},
    el(
      "div",
      {},
      el("p", { id: `decision-${number}` }, words),
      el("small", {}, `No. ${number}`, made && ` · ${when.format(new Date(made))}`),
    ),
    el("span.strip", {}, faces.map(thumbnail)),
    final
      ? el("small", {}, "Final")
      : el("button", { onclick: undo, "aria-describedby": `decision-${number}` }, "Undo"),
  );
}
