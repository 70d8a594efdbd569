// Saving decisions in the order that they were made, and undoing them.

import { confirmed } from "./dialogs.js";
import { interrupt, turn } from "./input.js";
import { hush, tell } from "./notice.js";
import { get, post } from "./server.js";

let line = Promise.resolve();
let steps = []; // what was done on this screen, the latest last
let refresh = () => {};

function inOrder(request) {
  const reply = line.then(request);
  line = reply.catch(() => {});
  return reply;
}

export const allSaved = () => line;

export function enterScreen(refreshScreen) {
  [steps, refresh] = [[], refreshScreen];
}

// A step that is not saved, such as a skip. `restore` puts the screen back as it was.
export function remember(words, restore) {
  const step = { words, restore };
  steps.push(step);
  tell(`${words}.`, { undo: () => takeBack(step) });
}

// Without `restore`, undoing reads the screen afresh.
export const decide = (path, body, restore) => save(() => post(path, body), restore);

// Each answer is {face, action, person}. A person without an id is a name that the user typed.
export function answer(answers, { restore, ...details } = {}) {
  let before;
  // The server refuses an answer unless `said` is all that was said of that face so far.
  async function request() {
    before = answers.map(({ face }) => face.said);
    const reply = await post("answer", {
      answers: answers.map(({ face, action, person }) => ({
        face: face.id,
        said: face.said,
        action,
        person: person ? (person.id ?? person.name) : null,
      })),
      ...details,
    });
    for (const { face, action, person } of answers) {
      face.said = reply.faces[face.id].said;
      if (action === "confirm") Object.assign(person, reply.faces[face.id].person);
    }
    return reply;
  }
  return save(request, restore, () => answers.forEach(({ face }, i) => (face.said = before[i])));
}

async function save(request, restore, afterUndo) {
  const step = { restore, afterUndo, saved: inOrder(request) };
  steps.push(step);
  hush();
  try {
    const reply = await step.saved;
    if (!step.isUndone) tell(reply.words, { undo: () => takeBack(step) });
    return reply;
  } catch (error) {
    const wasLast = steps.at(-1) === step;
    steps = steps.filter((other) => other !== step);
    if (error.isOutOfDate || (restore && !wasLast))
      await turn((signal) => refresh({ anew: true, signal }));
    else if (restore) restore();
    throw error;
  }
}

async function withdraw(decision) {
  tell(`Undone: ${(await post("undo", { decision })).words}`);
}

// The number may be a promise.
export const undoDecision = (decision) =>
  turn(async (signal) => {
    await inOrder(async () => withdraw(await decision));
    await refresh({ anew: true, signal });
  });

async function takeBack(step) {
  const isOnScreen = steps.at(-1) === step && step.restore;
  const decision = step.saved?.then((reply) => reply.decision);
  steps = steps.filter((other) => other !== step);
  step.isUndone = true;
  hush();
  if (!isOnScreen) return decision && undoDecision(decision);
  interrupt();
  step.restore();
  if (!decision) return tell(`Undone: ${step.words}.`);
  await inOrder(async () => {
    await withdraw(await decision);
    step.afterUndo?.();
  });
}

// What was done elsewhere is out of sight, so it is named before it is undone.
export async function undo() {
  if (steps.length) return takeBack(steps.at(-1));
  const { entries } = await turn(() => inOrder(() => get("history")));
  const last = entries.find((entry) => !entry.final);
  if (!last) return tell("There is nothing to undo.");
  if (await confirmed("Undo your last decision?", [last.words], "Undo"))
    await undoDecision(last.number);
}
