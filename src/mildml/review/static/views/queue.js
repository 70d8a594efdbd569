// One question at a time: the queue, and the spot check, which asks about named faces at random.

import { answer, undo, watchSpreading } from "../answers.js";
import { choosePerson } from "../dialogs.js";
import {
  button,
  counted,
  el,
  empty,
  fill,
  heading,
  isTyping,
  link,
  percent,
  picture,
} from "../dom.js";
import { post } from "../server.js";
import { caption, placed, stage } from "../stage.js";
import { precision } from "./overview.js";

const MILLISECONDS_FOR_IMAGES = 400;
const skipped = { question: [], check: [] };

export const queue = (root, _, listen) => askAway(root, listen, "question");
export const check = (root, _, listen) => askAway(root, listen, "check");

async function askAway(root, listen, source) {
  const isCheck = source === "check";
  const summary = el("p.quiet");
  const body = el("div");
  const steps = []; // the faces skipped here, and null for each answer
  let isBusy = false;

  async function next(face = 0) {
    let reply = await post(source, { skipped: skipped[source], face });
    if (!reply.question && reply.spreading) {
      await watchSpreading();
      reply = await post(source, { skipped: skipped[source] });
    }
    const content = reply.question ? ask(reply.question) : nothingLeft();
    await imagesOf(content);
    summary.textContent = isCheck
      ? precision(reply.check)
      : "The answers that settle the most faces come first.";
    fill(body, content);
    if (!document.querySelector("dialog"))
      body.querySelector("[data-start]")?.focus({ preventScroll: true });
  }

  // A key pressed before the next question shows would answer it unseen.
  async function alone(work) {
    if (isBusy) return;
    root.ariaBusy = isBusy = true;
    try {
      await work();
    } finally {
      root.ariaBusy = isBusy = false;
    }
  }

  async function back() {
    const face = steps.pop();
    if (!face) return undo();
    skipped[source] = skipped[source].filter((id) => id !== face);
    await next(face);
  }

  function ask({ face, photo, candidates }) {
    const best = candidates[0]?.person;
    async function give(action, person) {
      await answer(action, [face], { person, checking: isCheck ? (face.person ?? "") : "" });
      steps.push(null);
      await next();
    }
    async function type() {
      const person = await choosePerson("Who is this?");
      if (person) await give("confirm", person);
    }
    async function skip() {
      skipped[source].push(face.id);
      steps.push(face.id);
      await next();
    }
    const action = (label, key, work) =>
      el(
        "button",
        { "data-key": key.toLowerCase(), "aria-keyshortcuts": key, onclick: () => alone(work) },
        label,
        el("kbd", { "aria-hidden": "true" }, key),
      );
    const choices = candidates.map((one, i) =>
      choice(one, i, () => alone(() => give("confirm", one.person))),
    );
    const boxes = photo.faces
      .filter((one) => one.verdict !== "not_a_face")
      .map((one) => box(one, face, photo));
    return el(
      "div.split",
      {},
      el(
        "div",
        {},
        stage(photo, boxes),
        el("div", { id: "said" }, caption(photo, best)),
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
            isCheck && best ? ["Is this ", el("bdi", {}, best), "?"] : "Who is this?",
            el("span.unseen", {}, whereIs(face, photo)),
          ),
        ),
        el("div.choices", {}, choices),
        el(
          "div.others",
          {},
          action("Type a name", "T", type),
          best && action("Reject the first", "R", () => give("reject", best)),
          action("Nobody listed", "N", () => give("nobody")),
          action("Not a face", "X", () => give("not_a_face")),
          action("Skip", "S", skip),
          action("Undo", "U", back),
        ),
      ),
    );
  }

  function nothingLeft() {
    const passed = skipped[source].length;
    const again = () => {
      skipped[source] = [];
      return alone(next);
    };
    return empty(
      isCheck ? "No named face is left to check" : "No questions left",
      el(
        "p",
        {},
        passed
          ? `You skipped ${counted(passed, "face")}.`
          : "Faces that no caption names are under Unknown.",
      ),
      el(
        "div.buttons",
        {},
        el("a.button.primary", { href: "#overview", "data-start": true }, "Overview"),
        passed && button("Ask those again", again),
        steps.length && el("button", { "data-key": "u", onclick: () => alone(back) }, "Undo"),
      ),
    );
  }

  listen("keydown", (event) => {
    if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const choices = [...body.querySelectorAll(".choice")];
    const step = { arrowdown: 1, arrowup: -1 }[key];
    const accepts = key === "y" || (key === "enter" && !event.target.matches("a, button"));
    const target = accepts
      ? choices[0]
      : [...body.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
    if (target) event.preventDefault();
    if (!event.repeat) target?.click();
    if (step && choices.includes(event.target)) {
      event.preventDefault();
      choices.at((choices.indexOf(event.target) + step) % choices.length).focus();
    }
  });
  // A check counts only faces that were drawn for it.
  listen("undone", ({ detail }) => next(detail.isCheck === isCheck ? detail.face : 0));

  fill(root, heading(isCheck ? "Spot check" : "Queue", summary), body);
  await next();
}

function choice({ person, probability, listed_as, support }, index, onclick) {
  const source = !listed_as
    ? "Not in the caption"
    : listed_as === person
      ? "In the caption"
      : `In the caption as “${listed_as}”`;
  const keys = index ? `${index + 1}` : "1 Y";
  return el(
    "button.choice",
    { onclick, "data-key": index + 1, "data-start": index === 0, "aria-keyshortcuts": keys },
    el("kbd", { "aria-hidden": "true" }, `${index + 1}`),
    el(
      "span.who",
      {},
      el("strong", { dir: "auto" }, person),
      el("small", {}, source, !support.length && "; no other face"),
    ),
    el("span.chance", {}, percent(probability)),
    el("span.meter", {}, el("span", { style: { width: `${100 * probability}%` } })),
    support.length > 0 &&
      el(
        "span.strip",
        { role: "img", "aria-label": counted(support.length, "other face") },
        support.map((id) => picture("face", id)),
      ),
  );
}

function box(one, asked, photo) {
  const label =
    one.id !== asked.id && one.person && `${one.person}${one.status === "suggested" ? "?" : ""}`;
  return el(
    one.id === asked.id ? "span.box.chosen" : "span.box",
    { style: placed(one.box, photo), "aria-hidden": "true" },
    label && el("bdi", {}, label),
  );
}

function whereIs(face, photo) {
  const place = photo.faces.findIndex((one) => one.id === face.id) + 1;
  return ` Face ${place} of ${photo.faces.length} from the left in ${photo.path}.`;
}

// The question appears with its pictures, unless they are slow.
function imagesOf(content) {
  const loads = [...content.querySelectorAll("img")].map((image) => {
    image.loading = "eager";
    return image.decode();
  });
  return Promise.race([
    Promise.allSettled(loads),
    new Promise((done) => setTimeout(done, MILLISECONDS_FOR_IMAGES)),
  ]);
}
