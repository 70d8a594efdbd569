// Modal questions. Each resolves to the user's choice, or to null if they cancel.

import { button, counted, el, fill, picture, whileTyping } from "./dom.js";
import { get } from "./server.js";

function ask(title, build) {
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
    lines.map((line) => el("p", {}, line)),
    el(
      "div.buttons",
      {},
      button("Cancel", () => finish(null)),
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

const nameField = (value, attributes) =>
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
function isEnter(event) {
  if (event.key !== "Enter" || event.isComposing || event.repeat) return false;
  event.preventDefault();
  return true;
}

const plain = (name) =>
  name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ");

// Somebody whom the project knows or, if `allowNew`, any name.
export function choosePerson(title, { allowNew = true, except = null } = {}) {
  return ask(title, (finish) => {
    let options = [];
    let active = 0;
    const list = el("ul.options", { id: "options", role: "listbox", "aria-label": "People" });
    const input = nameField("", {
      role: "combobox",
      placeholder: "Type a name",
      "aria-controls": "options",
      "aria-autocomplete": "list",
      "aria-expanded": "false",
    });

    function highlight(index) {
      active = (index + options.length) % options.length || 0;
      [...list.children].forEach((item, i) => item.setAttribute("aria-selected", i === active));
      input.setAttribute("aria-expanded", options.length > 0);
      input.setAttribute("aria-activedescendant", options.length ? `option-${active}` : "");
    }

    const searching = whileTyping(input, async (text) => {
      const typed = text.trim();
      const people = typed ? (await get("names", { q: typed })).people : [];
      options = people.filter(({ name }) => name !== except);
      if (allowNew && typed && !people.some(({ name }) => name === typed)) {
        // "Ann Lee" is not "Joann Leeds": Enter takes a known name only if the typed words begin its words.
        const begins = ({ name }) =>
          plain(typed)
            .split(" ")
            .every((word) => ` ${plain(name)}`.includes(` ${word}`));
        options = [
          ...options.filter(begins),
          { name: typed, isNew: true },
          ...options.filter((one) => !begins(one)),
        ];
      }
      fill(
        list,
        options.map((option, i) => offer(option, i, () => finish(option.name))),
      );
      highlight(0);
    });

    input.addEventListener("keydown", async (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) {
        event.preventDefault();
        highlight(active + step);
      } else if (isEnter(event)) {
        await searching();
        if (options.length) finish(options[active].name);
      }
    });
    return [
      input,
      list,
      el(
        "div.buttons",
        {},
        button("Cancel", () => finish(null)),
      ),
    ];
  });
}

function offer({ name, faces, cover, isNew }, index, onclick) {
  return el(
    "li",
    { id: `option-${index}`, role: "option", onclick },
    cover
      ? picture("face", cover)
      : el("span.picture.face", { "aria-hidden": "true" }, isNew ? "+" : "?"),
    el("bdi", {}, name),
    el("small", {}, isNew ? "New person" : faces ? counted(faces, "face") : "No face yet"),
  );
}
