// Modal questions. Each resolves to the user's choice, or to null if they cancel.

import { button, el, fill } from "./dom.js";

export function ask(title, build) {
  return new Promise((resolve) => {
    const dialog = el("dialog", { "aria-labelledby": "dialog-title" });
    const finish = (choice) => {
      dialog.close();
      dialog.remove();
      resolve(choice);
    };
    dialog.addEventListener("cancel", () => finish(null));
    dialog.addEventListener("close", () => finish(null));
    fill(dialog, el("h2", { id: "dialog-title" }, title), build(finish));
    document.body.append(dialog);
    dialog.showModal();
  });
}

export function confirmed(title, lines, label, kind = "primary") {
  return ask(title, (finish) => [
    lines.map((line) => (line instanceof Node ? line : el("p", {}, line))),
    el(
      "div.buttons",
      {},
      button(label ? "Cancel" : "Close", () => finish(null)),
      label && button(label, () => finish(true), kind),
    ),
  ]);
}

// Keeps the page from being used while a long job runs.
export async function during(title, job) {
  const dialog = el(
    "dialog",
    { "aria-label": title, closedby: "none" },
    el("h2", {}, title),
    el("progress", { "aria-label": title }),
  );
  document.body.append(dialog);
  dialog.showModal();
  try {
    return await job;
  } finally {
    dialog.close();
    dialog.remove();
  }
}

export const nameField = (value, attributes) =>
  el("input", {
    type: "text",
    value,
    maxlength: 200,
    autocomplete: "off",
    spellcheck: "false",
    "aria-label": "Name",
    ...attributes,
  });

export function typeName(title, hint, value, label) {
  return ask(title, (finish) => {
    const submit = () => input.value.trim() && finish(input.value.trim());
    const input = nameField(value, {
      onfocus: () => input.select(),
      onkeydown: (event) => isEnter(event) && submit(),
    });
    return [
      el("p", {}, hint),
      input,
      el(
        "div.buttons",
        {},
        button("Cancel", () => finish(null)),
        button(label, submit, "primary"),
      ),
    ];
  });
}

// The key must not go on to press the button that regains the focus.
export function isEnter(event) {
  if (event.key !== "Enter" || event.isComposing || event.repeat) return false;
  event.preventDefault();
  return true;
}
