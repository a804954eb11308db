// The response control for an item that is answered by a click on its image.

/** @import { Item } from "../types.js" */
/** @import { ControlOptions, ResponseControl } from "./view.js" */
import { el } from "../dom.js";
import { t } from "../text.js";
import { Overlay, coordinatesIn } from "./overlay.js";
import { Zoom } from "./zoom.js";

export const HINT_SIGN = "AI";
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** In CSS pixels, so that zooming in makes it finer. With Shift, a step is one. */
const STEP = 12;

/** @implements {ResponseControl} */
export class PointControl {
  /** @type {number[] | null} */
  #point = null;
  #size;
  #stage;
  #overlay;
  #readout;
  #changed;

  /**
   * @param {Item} item
   * @param {ControlOptions} options
   */
  constructor(item, { prefix, changed, stage }) {
    this.#size = item.image_size ?? [];
    this.#stage = stage;
    this.#changed = changed;
    this.#overlay = Overlay.of(stage);
    this.#overlay.onclick = (point) => this.#isOpen && this.#place(point);
    if (item.hint) this.#overlay.draw("hint", [{ at: coordinatesIn(item.hint), label: HINT_SIGN, look: "other" }]);
    this.#readout = el("output", { class: "s-choice s-point", tabindex: 0, "data-testid": `${prefix}point` }, t("point.none"));
    this.nodes = [el("p", { class: "s-instruction" }, item.instruction), this.#readout];
  }

  get given() {
    return this.#point && { text: this.#point.join(", ") };
  }

  focus() {
    this.#readout.focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  key({ key, shiftKey, target }) {
    const [point, arrow, zoom] = [this.#point, ARROWS[key], Zoom.of(this.#stage)];
    // On Compare the arrows also go from item to item.
    if (!this.#isOpen || !(point || target === this.#readout)) return false;
    const room = this.#stage.getBoundingClientRect();
    const from = point ? this.#overlay.inWindow(point) : { clientX: room.x + room.width / 2, clientY: room.y + room.height / 2 };
    if (!from) return false;
    if (key === "+" || key === "=") zoom.by(1.5, from);
    if (!arrow) return key === "+" || key === "=";
    const step = point ? (shiftKey ? 1 : STEP) : 0;
    const to = { clientX: from.clientX + arrow[0] * step, clientY: from.clientY + arrow[1] * step };
    const moved = this.#overlay.inImage(to) ?? [];
    // Under a strong zoom, a step is less than one of the image's pixels.
    this.#place(moved.map((each, axis) => (point && Math.round(each) === point[axis] ? each + arrow[axis] : each)));
    if (to.clientX < room.left || to.clientX > room.right || to.clientY < room.top || to.clientY > room.bottom) zoom.key(key);
    return true;
  }

  /** @type {ResponseControl["mark"]} */
  mark({ stored, right, wrong }) {
    if (stored) this.#show(coordinatesIn(stored));
    const boxes = right.map(coordinatesIn).filter((at) => at.length > 2);
    this.#overlay.draw("key", boxes.map((at) => ({ at })));
    // The box may lie outside the part in view.
    if (wrong) Zoom.of(this.#stage).reset();
    this.#readout.classList.toggle("s-right", Boolean(stored) && right.length > 0 && !wrong);
    this.#readout.classList.toggle("s-wrong", wrong === true);
  }

  get #isOpen() {
    return this.#readout.matches("fieldset:enabled > *");
  }

  /** @param {number[]} point */
  #place(point) {
    this.#show(point.map((each, axis) => Math.min(this.#size[axis], Math.max(0, Math.round(each)))));
    this.#changed();
  }

  /** @param {number[]} point */
  #show(point) {
    this.#point = point;
    this.#overlay.draw("own", [{ at: point }]);
    this.#readout.textContent = t("point.placed", { point: point.join(", ") });
    this.#readout.classList.add("s-picked");
  }
}
