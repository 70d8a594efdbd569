// How a face stands, in words.

import { percent } from "./dom.js";

export const STATUS = {
  confirmed: "Confirmed",
  imported: "Imported",
  named: "Named",
  suggested: "Suggested",
  unknown: "No name",
  nobody: "Left unknown",
  not_a_face: "Not a face",
};

export function standing(kind, probability) {
  const isGuess = (kind === "named" || kind === "suggested") && probability !== undefined;
  return STATUS[kind] + (isGuess ? ` ${percent(probability)}` : "");
}
