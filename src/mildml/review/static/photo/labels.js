// Where each face's label goes, so that it covers no face and no other label.

const LINE = 15;
const PADDING = 3;
const GAP = 1;
const ruler = new OffscreenCanvas(1, 1).getContext("2d");
ruler.font = "600 12px system-ui, sans-serif"; // as in the style sheet

const overlap = ([x, y, width, height], [left, top, across, down]) =>
  x < left + across && left < x + width && y < top + down && top < y + height;

// The fullest wording first. The last resort is the number that the face has in the list.
function wordings({ number, name }) {
  const words = name?.split(" ") ?? [];
  const half = Math.ceil(words.length / 2);
  const twoLines = [words.slice(0, half).join(" "), words.slice(half).join(" ")];
  return [name && [name], words.length > 1 && twoLines, number && [`${number}`]].filter(Boolean);
}

function places([x, y, across, down], width, height) {
  const [centre, middle] = [x + (across - width) / 2, y + (down - height) / 2];
  return [
    [centre, y + down + GAP],
    [centre, y - height - GAP],
    // A name beside a face could be taken for its neighbour's.
    ...(width < 2 * LINE
      ? [
          [x - width - GAP, middle],
          [x + across + GAP, middle],
        ]
      : []),
  ].map((corner) => [...corner, width, height]);
}

// `faces` are {box, number, name} in screen pixels. Each gets {lines, place}, or null for no room.
export function placeLabels(faces, [left, top, right, bottom]) {
  const taken = faces.map((face) => face.box);
  const isFree = (place) =>
    place[1] >= top &&
    place[1] + place[3] <= bottom &&
    !taken.some((other) => overlap(place, other));
  // A label keeps to its own share of the row, or the first would crowd out the next.
  const room = ({ box }) =>
    Math.min(
      ...faces
        .filter((other) => other.box !== box && Math.abs(other.box[1] - box[1]) < box[3] * 0.6)
        .map((other) => Math.abs(other.box[0] + other.box[2] / 2 - box[0] - box[2] / 2) - GAP),
    );
  return faces.map((face) => {
    for (const lines of wordings(face)) {
      const width = Math.max(...lines.map((line) => ruler.measureText(line).width)) + 2 * PADDING;
      if (lines[0] !== `${face.number}` && width > room(face)) continue;
      const place = places(face.box, width, LINE * lines.length)
        .map(([x, ...rest]) => [Math.max(left, Math.min(x, right - width)), ...rest])
        .find(isFree);
      if (!place) continue;
      taken.push(place);
      return { lines, place };
    }
    return null;
  });
}
