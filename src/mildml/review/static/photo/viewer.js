// A photo that can be zoomed and panned, with boxes on its faces and labels that keep clear of them.

import { el, fill, keyed, picture, within } from "../dom.js";
import { placeLabels } from "./labels.js";

const SIZES = [
  ["photo", 2048],
  ["large", 5000],
  ["full", Infinity],
];
const ZOOM_STEP = 1.6;
const MOST_MAGNIFIED = 4; // screen pixels to one of the photo's
const LEAST_DRAG = 5; // screen pixels; less is a click
const LEAST_FACE = 36; // screen pixels, for a face that is to be recognised
let showsLabels = true;

export function placed([x, y, width, height], [across, down]) {
  const share = (length, whole) => `${(100 * length) / whole}%`;
  return {
    left: share(x, across),
    top: share(y, down),
    width: share(width, across),
    height: share(height, down),
  };
}

export class Viewer {
  #marks = [];
  #zoom = 1;
  #centre;
  #loaded = 0;
  #wanted = null; // a box to bring into view, once the frame has a size
  #boxes = el("div");
  #labels = el("div.labels", { hidden: !showsLabels });
  #image = el("div");

  // `onPick(id)` is for a click on a face. `onCarry(event, id)` is for dragging its label away.
  constructor(photo, { onPick, onCarry } = {}) {
    Object.assign(this, { photo, onPick, onCarry, size: [photo.width, photo.height] });
    this.#centre = this.size.map((side) => side / 2);
    this.world = el(
      "div.world",
      {},
      this.#image,
      el("div", { "aria-hidden": "true" }, this.#boxes, this.#labels),
    );
    this.frame = el("div.frame", {}, this.world);
    const back =
      photo.has_back &&
      el(
        "a.verso",
        { href: `back/${photo.id}`, target: "_blank" },
        picture("back", photo.id, "The back of the photo"),
      );
    this.node = el("div.viewer", {}, this.frame, back, this.#tools());
    this.#showImage(photo.problem);
    this.#followPointer();
    new ResizeObserver(() => this.#layOut()).observe(this.frame);
  }

  // Each mark is {id, box, number, name, kind, isChosen}.
  mark(marks) {
    this.#marks = marks;
    fill(
      this.#boxes,
      marks.map(({ id, box, kind, isChosen }) =>
        el(`span.box.${kind}${isChosen ? ".chosen" : ""}`, {
          style: placed(box, this.size),
          "data-face": id,
        }),
      ),
    );
    this.#layOut();
  }

  // Pans to a box if it is out of sight. With `closely`, also zooms until it can be recognised.
  reveal(box, closely = false) {
    this.#wanted = { box, closely };
    this.#layOut();
  }

  get scale() {
    return (
      this.#zoom *
      Math.min(this.frame.clientWidth / this.size[0], this.frame.clientHeight / this.size[1])
    );
  }

  // In the photo's pixels.
  pointOf({ clientX, clientY }) {
    const { left, top } = this.world.getBoundingClientRect();
    return [(clientX - left) / this.scale, (clientY - top) / this.scale];
  }

  // Where boxes overlap, the face is the one whose centre is nearest.
  faceAt(event) {
    const label = event.target.closest?.(".label");
    if (label) return Number(label.dataset.face);
    const [x, y] = this.pointOf(event);
    const offset = ({ box: [left, top, width, height] }) => [
      (x - left) / width - 0.5,
      (y - top) / height - 0.5,
    ];
    return this.#marks
      .filter((mark) => offset(mark).every((share) => Math.abs(share) <= 0.5))
      .sort((a, b) => Math.hypot(...offset(a)) - Math.hypot(...offset(b)))[0]?.id;
  }

  #showImage(problem) {
    const onretry = () => this.#showImage(null);
    this.#loaded = 0;
    this.node.classList.toggle("blank", Boolean(problem));
    fill(
      this.#image,
      problem
        ? el("p.unavailable", { onretry }, `This photo cannot be shown: ${problem}.`)
        : picture("photo", this.photo.id, `The photo ${this.photo.path}`),
    );
  }

  #tools() {
    const labels = keyed(
      "Labels",
      "L",
      () => {
        labels.ariaPressed = showsLabels = !showsLabels;
        this.#labels.hidden = !showsLabels;
      },
      "repeats.tool",
    );
    labels.ariaPressed = showsLabels;
    // A click on a tool leaves the focus where it is, so that Enter still answers the question.
    return el(
      "div.tools.harmless",
      { onmousedown: (event) => event.preventDefault() },
      keyed("Zoom in", "+ =", () => this.#zoomBy(ZOOM_STEP), "repeats.tool"),
      keyed("Zoom out", "-", () => this.#zoomBy(1 / ZOOM_STEP), "repeats.tool"),
      keyed("Fit", "F", () => this.#zoomBy(0), "tool"),
      labels,
    );
  }

  // The point `fixed` stays where it is on the screen.
  #zoomBy(factor, fixed) {
    const [x, y, width, height] = this.#marks.find((mark) => mark.isChosen)?.box ?? [
      ...this.#centre,
      0,
      0,
    ];
    fixed ??= [x + width / 2, y + height / 2];
    const most = Math.max((MOST_MAGNIFIED * this.#zoom) / this.scale, 2);
    const zoom = within(this.#zoom * factor, 1, most);
    this.#centre = this.#centre.map(
      (at, axis) => fixed[axis] + ((at - fixed[axis]) * this.#zoom) / zoom,
    );
    this.#zoom = zoom;
    this.#layOut();
  }

  #followPointer() {
    const { frame } = this;
    let drag = null;
    frame.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        this.#zoomBy(
          Math.exp(-within(event.deltaY, -100, 100) / (event.ctrlKey ? 100 : 400)),
          this.pointOf(event),
        );
      },
      { passive: false },
    );
    // The focus stays in the list. A label needs the event, to start its drag.
    frame.addEventListener(
      "mousedown",
      (event) => event.target.draggable || event.preventDefault(),
    );
    frame.addEventListener("pointerdown", (event) => {
      if (event.button || event.target.closest(".label[draggable=true]")) return;
      frame.setPointerCapture(event.pointerId);
      drag = {
        from: [event.clientX, event.clientY],
        centre: this.#centre,
        face: this.faceAt(event),
      };
    });
    frame.addEventListener("pointermove", (event) => {
      if (!drag)
        return frame.classList.toggle("on-face", Boolean(this.onPick && this.faceAt(event)));
      const moved = [event.clientX - drag.from[0], event.clientY - drag.from[1]];
      if (Math.hypot(...moved) >= LEAST_DRAG) drag.face = undefined;
      this.#centre = drag.centre.map((at, axis) => at - moved[axis] / this.scale);
      this.#move();
    });
    frame.addEventListener("pointerup", () => {
      if (drag?.face) this.onPick?.(drag.face);
      drag = null;
    });
    frame.addEventListener("pointercancel", () => (drag = null));
  }

  #move() {
    const frame = [this.frame.clientWidth, this.frame.clientHeight];
    const halves = frame.map((side, axis) => Math.min(side / this.scale, this.size[axis]) / 2);
    this.#centre = this.#centre.map((at, axis) =>
      within(at, halves[axis], this.size[axis] - halves[axis]),
    );
    const [left, top] = this.#centre.map((at, axis) => `${frame[axis] / 2 - at * this.scale}px`);
    const [width, height] = this.size.map((side) => `${side * this.scale}px`);
    Object.assign(this.world.style, { left, top, width, height });
  }

  #layOut() {
    if (!this.frame.clientWidth) return;
    if (this.#wanted) this.#bringIntoView(this.#wanted);
    this.#wanted = null;
    this.#move();
    this.#sharpen();
    const { scale } = this;
    const faces = this.#marks.map((mark) => ({
      ...mark,
      box: mark.box.map((length) => length * scale),
    }));
    const [width, height] = this.size.map((side) => side * scale);
    const [across, down] = [this.frame.clientWidth - width, this.frame.clientHeight - height].map(
      (spare) => Math.max(spare / 2, 0),
    );
    const labels = placeLabels(faces, [-across, -down, width + across, height + down]);
    fill(
      this.#labels,
      labels.map((label, i) => label && this.#label(faces[i], label)),
    );
  }

  #bringIntoView({ box: [x, y, width, height], closely }) {
    if (closely && width * this.scale < LEAST_FACE)
      this.#zoom *= (2 * LEAST_FACE) / (width * this.scale);
    const middle = [x + width / 2, y + height / 2];
    const reach = [
      this.frame.clientWidth / this.scale - width,
      this.frame.clientHeight / this.scale - height,
    ];
    if (closely || middle.some((at, axis) => Math.abs(at - this.#centre[axis]) > reach[axis] / 2))
      this.#centre = middle;
  }

  #label({ id, name, kind, isChosen }, { lines, place }) {
    const [left, top, width] = place.map((length) => `${length}px`);
    const canCarry = Boolean(name && this.onCarry);
    return el(
      `span.label.${kind}${isChosen ? ".chosen" : ""}`,
      {
        style: { left, top, width },
        dir: "auto",
        title: name,
        "data-face": id,
        draggable: `${canCarry}`,
        ondragstart: (event) => this.onCarry(event, id),
        onclick: () => canCarry && this.onPick(id),
      },
      lines.join("\n"),
    );
  }

  // A larger image replaces the one on show once it has arrived.
  #sharpen() {
    const longest = Math.max(...this.size);
    const needed = Math.min(longest * this.scale * devicePixelRatio, longest);
    const level = SIZES.findIndex(([, side]) => side >= needed);
    const shown = this.#image.querySelector("img");
    if (!shown || level <= this.#loaded) return;
    this.#loaded = level;
    const sharper = el("img", {
      src: `${SIZES[level][0]}/${this.photo.id}`,
      alt: shown.alt,
      draggable: "false",
    });
    sharper.decode().then(
      () => this.#loaded === level && this.#image.querySelector("img")?.replaceWith(sharper),
      () => {}, // The smaller one stays.
    );
  }
}
