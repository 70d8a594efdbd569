// A key to a photo, for printing: its faces numbered, and their names beneath.

import { button, el, fill, heading, link, picture } from "../dom.js";
import { placeLabels } from "../photo/labels.js";
import { placed } from "../photo/viewer.js";
import { get } from "../server.js";

const PAPER = [680, 560]; // the pixels that the photo may take when printed

export async function key(root, { id }) {
  const photo = await get("photo", { id });
  const faces = photo.faces.filter((face) => face.verdict !== "not_a_face");
  const names = el("div.names");
  const guesses = el("input", { type: "checkbox", onchange: showNames });

  // A relative will take a printed name as fact, so a suggestion is left for them to fill in.
  function entry(face) {
    const isGuess = face.status === "suggested";
    const name =
      face.person && (!isGuess || guesses.checked) && `${face.person.name}${isGuess ? " (?)" : ""}`;
    return el(
      "li",
      { value: faces.indexOf(face) + 1 },
      name ? el("bdi", {}, name) : el("span.unfilled", {}, el("span.unseen", {}, "Not known")),
    );
  }

  function showNames() {
    const rows = [...Map.groupBy(faces, (face) => face.row).values()];
    const title = (i) =>
      i === 0 ? "Back row" : i === rows.length - 1 ? "Front row" : `Row ${i + 1} from the back`;
    fill(
      names,
      rows.map((row, i) =>
        el(
          "section",
          {},
          el("h2", {}, rows.length > 1 ? `${title(i)}, from the left` : "From the left"),
          el("ol", {}, row.map(entry)),
        ),
      ),
    );
  }

  showNames();
  root.classList.add("harmless");
  const hidden = photo.mentions.filter((one) => one.is_hidden).map((one) => one.person.name);
  fill(
    root,
    heading(
      "Key to the photo",
      el("span.spacer"),
      faces.some((face) => face.status === "suggested") &&
        el("label", {}, guesses, " Include suggested names"),
      el("a.button", { href: link("photo", { id }) }, "Back to the photo"),
      button("Print", () => print(), "primary"),
    ),
    el(
      "article.paper",
      {},
      numbered(photo, faces),
      names,
      hidden.length > 0 && el("p", {}, `Hidden: ${hidden.join(", ")}`),
      photo.caption.length > 0 &&
        el("p", { dir: "auto" }, `Caption: ${photo.caption.map(([text]) => text).join("")}`),
      el("small", {}, photo.path),
    ),
  );
}

// A number that finds no room clear of all faces goes on its own face's chin.
function numbered(photo, faces) {
  const scale = Math.min(PAPER[0] / photo.width, PAPER[1] / photo.height);
  const size = [photo.width * scale, photo.height * scale];
  const marks = faces.map((face, i) => ({
    box: face.box.map((length) => length * scale),
    number: i + 1,
  }));
  const numbers = placeLabels(marks, [0, 0, ...size]).map((label, i) => {
    const [x, y, width, height] = label?.place ?? marks[i].box;
    const { left, top } = placed([x + width / 2, y + (label ? height / 2 : height), 0, 0], size);
    return el("span.numeral", { style: { left, top } }, `${i + 1}`);
  });
  const style = { width: `min(100%, ${size[0]}px)`, aspectRatio: `${photo.width / photo.height}` };
  return el(
    "div.numbered",
    { style },
    picture("large", photo.id, `The photo ${photo.path}`),
    el("div", { "aria-hidden": "true" }, numbers),
  );
}
