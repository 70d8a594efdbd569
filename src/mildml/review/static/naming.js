// The dialog that asks for a person. Enter takes the very words typed, unless the user chose a line.

import { ask, isEnter, nameField } from "./dialogs.js";
import { button, counted, el, fill, picture, strip, whileTyping } from "./dom.js";
import { get } from "./server.js";

// Resolves to {id, name}, to {name} alone for what was typed, or to null.
// `faces` are shown, and `offered` people are listed until something is typed.
export function choosePerson(title, { faces = [], offered = [], allowNew = true, except } = {}) {
  return ask(title, (finish) => {
    let found = { text: "", people: [], same: null };
    let options = [];
    let chosen = null;
    const list = el("ul.options", { id: "options", role: "listbox", "aria-label": "People" });
    const input = nameField("", {
      role: "combobox",
      placeholder: "Type a name",
      autofocus: true,
      "aria-controls": "options",
      "aria-autocomplete": "list",
    });
    const typed = () => input.value.trim();
    const isOffered = ({ id }) => offered.some((one) => one.id === id);

    // Whom the typed words are: the person of that very name, or else a new one.
    function asTyped() {
      const isKnown = found.text === typed();
      const same = isKnown && found.people.find(({ id }) => id === found.same);
      if (same) return same.id === except?.id ? null : same;
      return typed() && allowNew ? { name: typed(), note: isKnown ? "New person" : "" } : null;
    }

    function listed() {
      const noted = (one) => (isOffered(one) ? { ...one, note: "In the caption" } : one);
      const others = (typed() ? found.people : offered)
        .filter(({ id }) => id !== asTyped()?.id && id !== except?.id)
        .sort((a, b) => isOffered(b) - isOffered(a));
      return [asTyped(), ...others].filter(Boolean).map(noted);
    }

    function show() {
      const next = listed();
      // A late reply must not take away the line that the user has moved to.
      if (!chosen || next.some(({ id }) => id === chosen.id)) options = next;
      const meant = chosen ?? asTyped();
      const active = meant ? options.findIndex(({ id }) => id === meant.id) : -1;
      fill(
        list,
        options.map((one, i) => offer(one, i, i === active, () => take(one))),
      );
      input.ariaExpanded = options.length > 0;
      input.setAttribute("aria-activedescendant", active < 0 ? "" : `option-${active}`);
      list.children[active]?.scrollIntoView({ block: "nearest" });
      return active;
    }

    const take = ({ id, name }) => finish({ id, name });

    input.addEventListener("input", () => {
      chosen = null;
      show();
    });
    whileTyping(input, async (text) => {
      found = { text: text.trim(), ...(await get("names", { q: text })) };
      show();
    });
    input.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step && options.length) {
        event.preventDefault();
        const option = options.at(Math.max(show() + step, -1) % options.length);
        chosen = option.id ? option : null;
        show();
      } else if (isEnter(event) && (chosen ?? asTyped())) take(chosen ?? asTyped());
    });
    show();
    return [
      faces.length > 0 &&
        el(
          "div.in-question",
          { tabindex: faces.length > 12 && 0 },
          strip(
            faces.map(({ id }) => id),
            counted(faces.length, "face"),
          ),
        ),
      input,
      list,
      el(
        "div.buttons",
        {},
        el("small", {}, "Choose a line with ↓, then press Enter."),
        el("span.spacer"),
        button("Cancel", () => finish(null)),
      ),
    ];
  });
}

function offer({ id, name, faces, cover, note }, index, isActive, onclick) {
  return el(
    "li",
    { id: `option-${index}`, role: "option", "aria-selected": `${isActive}`, onclick },
    cover
      ? picture("face", cover)
      : el("span.picture.face", { "aria-hidden": "true" }, id ? "?" : "+"),
    el("bdi", {}, name),
    el("small", {}, note ?? (faces ? counted(faces, "face") : "No face yet")),
  );
}
