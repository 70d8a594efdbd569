// Drawing a box on a photo, or moving and resizing one, by pointer or by keyboard.

import { el, within } from "../dom.js";
import { placed } from "./viewer.js";

const LEAST_SIDE = 6; // screen pixels; less is a click
const KEY_STEPS = 12; // across the box
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CORNERS = [
  [0, 0],
  [1, 0],
  [0, 1],
  [1, 1],
];

const between = ([x, y], [u, v]) => [
  Math.min(x, u),
  Math.min(y, v),
  Math.abs(x - u),
  Math.abs(y - v),
];

// Shows a box, [x, y, width, height] in the photo's pixels, until `remove` is called.
// Dragging outside it draws another, and `onDrawn` is called when that is let go.
export function outline(viewer, box, { onDrawn, canGrab }) {
  const { size } = viewer;
  let follow = null;
  const corners = CORNERS.map(([x, y]) =>
    el("span.corner", { style: { left: `${100 * x}%`, top: `${100 * y}%` } }),
  );
  const frame = el(canGrab ? "span.outline.grabbable" : "span.outline", {}, canGrab && corners);
  const layer = el(
    "div.drawing",
    { tabindex: 0, role: "application", "aria-label": "The face's box" },
    frame,
  );
  const pointOf = (event) => viewer.pointOf(event).map((at, axis) => within(at, 0, size[axis]));
  const isLargeEnough = ([, , width, height]) =>
    Math.min(width, height) * viewer.scale > LEAST_SIDE;

  function place(next) {
    if (isLargeEnough(next)) box = next;
    Object.assign(frame.style, placed(box, size));
  }

  const moved = ([x, y, width, height], across, down) => [
    within(x + across, 0, size[0] - width),
    within(y + down, 0, size[1] - height),
    width,
    height,
  ];

  layer.addEventListener("pointerdown", (event) => {
    event.stopPropagation();
    layer.setPointerCapture(event.pointerId);
    const [from, first] = [pointOf(event), box];
    const corner = CORNERS[corners.indexOf(event.target)];
    const anchor = corner?.map((side, axis) => box[axis] + (1 - side) * box[axis + 2]) ?? from;
    const shape =
      event.target === frame
        ? ([x, y]) => moved(first, x - from[0], y - from[1])
        : (point) => between(anchor, point);
    follow = (later) => {
      place(shape(pointOf(later)));
      return box !== first;
    };
  });
  layer.addEventListener("pointermove", (event) => follow?.(event));
  layer.addEventListener("pointercancel", () => (follow = null));
  layer.addEventListener("pointerup", (event) => {
    const hasChanged = follow?.(event);
    follow = null;
    if (hasChanged) onDrawn?.();
  });
  layer.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const [x, y, width, height] = box;
    const [across, down] = ARROWS[event.key].map(
      (sign) => (sign * Math.max(width, height)) / KEY_STEPS,
    );
    place(
      event.shiftKey
        ? [x, y, Math.min(width + across, size[0] - x), Math.min(height + down, size[1] - y)]
        : moved(box, across, down),
    );
    viewer.reveal(box);
  });
  place(box);
  viewer.world.append(layer);
  layer.focus({ preventScroll: true });
  return { box: () => box, remove: () => layer.remove() };
}
