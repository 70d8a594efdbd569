// Whether two sets of faces are one person: a proposed merge, or a proposed split.

import { button, el, keyed, percent, personLink, strip } from "../dom.js";

// `decide(path, body)` saves the answer. Only the one pair of a question has keys.
export function pairCard({ kind, person, other, faces, sides, probability }, decide, extras) {
  const control = (label, keys, path, body, style) =>
    extras
      ? keyed(label, keys, () => decide(path, body), style)
      : button(label, () => decide(path, body), style);
  const merge = (gone, kept, keys, style) =>
    control(
      ["One person: ", el("bdi", {}, kept.name)],
      keys,
      "merge",
      { person: gone.id, other: kept.id },
      style,
    );
  const isMerge = kind === "merge";
  const buttons = isMerge
    ? [
        merge(person, other, "Y 1", "primary"),
        merge(other, person, "2"),
        control("Two people", "N", "keep-apart", { person: person.id, other: other.id }),
      ]
    : [
        control("One person", "Y", "keep-together", { person: person.id, faces }, "primary"),
        control("Two people", "N", "split", { person: person.id, faces }),
      ];
  const side = (title, ids) =>
    el("div.side", {}, el("strong", {}, title), strip(ids, "Their faces"));
  return el(
    "section.card.pair",
    { "aria-label": isMerge ? `${person.name} and ${other.name}` : person.name },
    el(
      "h2",
      { tabindex: -1, "data-start": Boolean(extras) },
      "Are these one person? ",
      el("small", {}, `${percent(isMerge ? probability : 1 - probability)} likely`),
    ),
    side(personLink(person), sides[0]),
    side(isMerge ? personLink(other) : ["Also listed as ", el("bdi", {}, person.name)], sides[1]),
    el("div.others", {}, buttons, extras),
  );
}

export const pairQuestion = (pair, { decide, extras }) => ({
  node: pairCard(pair, decide, extras),
});
