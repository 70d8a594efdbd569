// One question after another: the queue, and the spot check, which asks about named faces at random.

import { answer, decide, remember, undo } from "../decisions.js";
import { button, counted, el, empty, fill, heading, keyed, link, pause } from "../dom.js";
import { turn } from "../input.js";
import { sheet } from "../photo/sheet.js";
import { faceQuestion } from "../questions/face.js";
import { groupQuestion, peopleQuestion } from "../questions/many.js";
import { pairQuestion } from "../questions/pair.js";
import { post } from "../server.js";
import { spreading } from "../status.js";
import { precision } from "./overview.js";

const MILLISECONDS_FOR_IMAGES = 400;
const MILLISECONDS_FOR_FACES = 30_000;
const TAKE_OUT = "Click any face that does not belong, or use the arrow keys and Space.";
const KINDS = {
  face: [faceQuestion, "Choose the name, or type another."],
  photo: [
    ({ photo }, controls) => sheet(photo, controls),
    "Check the amber names. Drag a name to move it.",
  ],
  people: [peopleQuestion, TAKE_OUT],
  group: [groupQuestion, TAKE_OUT],
  merge: [pairQuestion, "Two names may mean the same person."],
  split: [pairQuestion, "Two people may share one name."],
};
const CHOICES = {
  "": "Whatever settles most",
  photo: "Whole photos",
  people: "People",
  face: "One face at a time",
};
const skipped = { question: [], check: [] };

export const queue = (root, { only }) => askAway(root, "question", only);
export const check = (root) => askAway(root, "check");

async function askAway(root, source, only) {
  const isCheck = source === "check";
  const summary = el("p.quiet");
  const body = el("div");
  let current;

  function show(screen) {
    current = screen;
    summary.textContent = screen.summary;
    fill(body, screen.node);
    body.querySelector("[data-start]")?.focus({ preventScroll: true });
  }

  const fetchNext = () => post(source, { skipped: skipped[source].flat(), kind: only });

  async function next(signal) {
    let reply = await fetchNext();
    while (!reply.question && reply.is_spreading && !signal?.aborted) {
      await spreading();
      reply = await fetchNext();
    }
    const screen = reply.question ? ask(reply.question) : nothingLeft();
    if (isCheck) screen.summary = precision(reply.check);
    await imagesOf(screen.node);
    if (signal?.aborted) return;
    show(screen);
    if (root.isConnected) scrollTo(0, 0);
  }

  function ask(question) {
    const [build, hint] = KINDS[question.kind];
    // Undoing shows this very screen again at once, so the next key has the same meaning as before.
    const goOn = (save, restore) =>
      turn(async (signal) => {
        await save(() => {
          show(screen);
          restore?.();
        });
        await next(signal);
      });
    const skip = (restore) => {
      skipped[source].push(question.topics);
      remember("Skipped a question", restore);
    };
    const unskip = () => skipped[source].pop();
    const details = isCheck ? { checking: question.face.person?.id } : {};
    const screen = build(question, {
      isCheck,
      finish: (answers, undoHere) =>
        goOn(
          (restore) =>
            answers.length
              ? answer(answers, { restore, ...details })
              : remember("Went on", restore),
          undoHere,
        ),
      decide: (path, request) => goOn((restore) => decide(path, request, restore)),
      extras: [keyed("Skip", "S", () => goOn(skip, unskip)), keyed("Undo", "U", undo)],
    });
    return Object.assign(screen, { summary: hint });
  }

  function nothingLeft() {
    const passed = skipped[source].length;
    const again = () => {
      skipped[source] = [];
      return turn(next);
    };
    const node = empty(
      isCheck ? "No named face is left to check" : `No ${only ? "such " : ""}questions left`,
      el(
        "p",
        {},
        passed
          ? `You skipped ${counted(passed, "question")}.`
          : "You can still name any face in its photo.",
      ),
      el(
        "div.buttons",
        {},
        el("a.button.primary", { href: "#overview", "data-start": true }, "Overview"),
        passed && button("Ask those again", again),
      ),
    );
    return { node, summary: "", isEmpty: true };
  }

  fill(
    root,
    heading(isCheck ? "Spot check" : "Review", summary, !isCheck && kindChooser(only)),
    body,
  );
  await next();

  // A question stays as it was asked, whatever changes meanwhile.
  return async ({ anew, signal }) => {
    if (current.refresh) return current.refresh({ anew });
    if (anew) return next(signal);
    if (current.isEmpty && (await fetchNext()).question && current.isEmpty) await turn(next);
  };
}

function kindChooser(only = "") {
  const option = ([value, label]) => el("option", { value, selected: value === only }, label);
  const onchange = ({ target }) =>
    location.replace(link("queue", target.value ? { only: target.value } : {}));
  return el("select", { "aria-label": "Ask about", onchange }, Object.entries(CHOICES).map(option));
}

// Enter would confirm faces unseen, so a question waits for them, but only briefly for its photo.
function imagesOf(content) {
  const loaded = (selector, milliseconds) => {
    const images = [...content.querySelectorAll(selector)];
    for (const image of images) image.loading = "eager";
    return Promise.race([
      Promise.allSettled(images.map((image) => image.decode())),
      pause(milliseconds),
    ]);
  };
  return Promise.all([
    loaded(".tile img, .asked img, .pair img", MILLISECONDS_FOR_FACES),
    loaded("img", MILLISECONDS_FOR_IMAGES),
  ]);
}
