// Drawing a box on a photo, by pointer or by keyboard.

import { el } from "./dom.js";
import { placed } from "./stage.js";

const LEAST_DRAG = 6; // screen pixels; less is a click
const KEY_STEPS = 80; // across the photo
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const within = (value, low, high) => Math.min(Math.max(value, low), high);

// Resolves to [x, y, width, height] in the photo's pixels, or to null.
export function drawBox(stage, photo, signal) {
  return new Promise((resolve) => {
    const side = Math.min(photo.width, photo.height) / 5;
    let box = [(photo.width - side) / 2, (photo.height - side) / 2, side, side];
    let start = null;
    const outline = el("span.box.chosen");
    const layer = el(
      "div.drawing",
      { tabindex: 0, role: "application", "aria-label": "The box to draw" },
      outline,
    );

    function place(next) {
      box = next;
      Object.assign(outline.style, placed(box, photo));
    }

    function finish(result) {
      layer.remove();
      resolve(result);
    }

    function pointOf(event) {
      const { left, top, width } = layer.getBoundingClientRect();
      const scale = photo.width / width;
      return [
        within((event.clientX - left) * scale, 0, photo.width),
        within((event.clientY - top) * scale, 0, photo.height),
      ];
    }

    function drag(event) {
      const [x, y] = pointOf(event);
      place([
        Math.min(x, start[0]),
        Math.min(y, start[1]),
        Math.abs(x - start[0]),
        Math.abs(y - start[1]),
      ]);
    }

    layer.addEventListener("pointerdown", (event) => {
      layer.setPointerCapture(event.pointerId);
      start = pointOf(event);
    });
    layer.addEventListener("pointermove", (event) => start && drag(event));
    layer.addEventListener("pointercancel", () => (start = null));
    layer.addEventListener("pointerup", (event) => {
      if (!start) return;
      drag(event);
      start = null;
      if (Math.min(box[2], box[3]) > (LEAST_DRAG * photo.width) / layer.clientWidth) finish(box);
    });
    layer.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow && event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      if (!arrow) return finish(event.key === "Enter" ? box : null);
      const step = Math.max(photo.width, photo.height) / KEY_STEPS;
      const [across, down] = arrow.map((sign) => sign * step);
      const [x, y, width, height] = box;
      place(
        event.shiftKey
          ? [
              x,
              y,
              within(width + across, step, photo.width - x),
              within(height + down, step, photo.height - y),
            ]
          : [
              within(x + across, 0, photo.width - width),
              within(y + down, 0, photo.height - height),
              width,
              height,
            ],
      );
    });
    signal.addEventListener("abort", () => finish(null));
    place(box);
    stage.append(layer);
    layer.focus({ preventScroll: true });
  });
}
