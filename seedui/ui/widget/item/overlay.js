// Points and boxes over the image in an `.s-stage`, and clicks on it. All are in the image's own pixels,
// which are found from the share of its width and height, so neither the zoom nor a smaller copy changes them.

import { el } from "../dom.js";

/** @typedef {{at: number[], label?: string, look?: string}} Mark Two numbers are a point, and four a box. */

/** A press that moves further than this, in CSS pixels, is a drag. */
const SLOP = { mouse: 5, touch: 10 };

/** @type {WeakMap<HTMLElement, Overlay>} */
const overlays = new WeakMap();

/** @param {string} text As the server writes a point or a box. */
export const coordinatesIn = (text) => text.split(",").map(Number);

/**
 * The marks that the server has drawn as `data-mark`, with any `data-label` and `data-look`.
 * @param {ParentNode} root
 * @returns {Mark[]}
 */
export const marksIn = (root) =>
  [...root.querySelectorAll("[data-mark]")].map((node) => ({
    at: coordinatesIn(node.getAttribute("data-mark") ?? ""),
    label: node.getAttribute("data-label") ?? "",
    look: node.getAttribute("data-look") ?? "",
  }));

export class Overlay {
  /** @type {((point: number[]) => void) | null} */
  onclick = null;
  /** @type {number[] | undefined} */
  #size;
  #node = el("div", { class: "s-overlay", "aria-hidden": "true" });
  /** @type {Map<string, {drawn: string, node: HTMLElement}>} */
  #layers = new Map();
  /** @type {PointerEvent | null} Null once it is a drag or a pinch. */
  #press = null;
  #watcher = new MutationObserver(() => this.#follow());
  #stage;

  /** @param {HTMLElement} stage */
  static of(stage) {
    const overlay = overlays.get(stage) ?? new Overlay(stage);
    overlays.set(stage, overlay);
    return overlay;
  }

  /** @param {HTMLElement} stage */
  constructor(stage) {
    this.#stage = stage;
    this.#watcher.observe(stage, { childList: true, subtree: true, attributeFilter: ["style"] });
    new ResizeObserver(() => this.#follow()).observe(stage);
    stage.addEventListener("pointerdown", (event) => (this.#press = event.isPrimary && !event.button ? event : null));
    stage.addEventListener("pointermove", ({ clientX, clientY, pointerType }) => {
      const from = this.#press;
      const slop = pointerType === "mouse" ? SLOP.mouse : SLOP.touch;
      if (from && Math.hypot(clientX - from.clientX, clientY - from.clientY) > slop) this.#press = null;
    });
    stage.addEventListener("pointerup", () => {
      const point = this.#press && this.inImage(this.#press);
      this.#press = null;
      if (point?.every((each, axis) => each >= 0 && each <= (this.#size?.[axis] ?? -1))) this.onclick?.(point);
    });
  }

  /** @param {number[]} [size] That of the next item's image, if it is one to click on. */
  reset(size) {
    this.#size = size;
    this.onclick = this.#press = null;
    this.#layers.clear();
    this.#node.replaceChildren();
    this.#follow();
  }

  /**
   * @param {string} name Of a layer, which replaces what was drawn under that name.
   * @param {Mark[]} marks
   */
  draw(name, marks) {
    const [size, drawn] = [this.#size, JSON.stringify(marks)];
    const layer = this.#layers.get(name);
    if (!size || layer?.drawn === drawn) return;
    const nodes = marks.map(({ at, label = "", look = "" }) => {
      const [left, top, right, bottom] = at.map((each, index) => (100 * each) / size[index % 2]);
      const style = `left: ${left}%; top: ${top}%;` + (at.length > 2 ? `width: ${right - left}%; height: ${bottom - top}%` : "");
      return el("span", { class: at.length > 2 ? "s-box" : "s-dot", style, "data-look": look }, label && el("b", {}, label));
    });
    const node = el("div", { "data-layer": name }, ...nodes);
    layer?.node.remove();
    this.#layers.set(name, { drawn, node });
    this.#node.append(node);
  }

  /**
   * Null while there is no image to click on.
   * @param {{clientX: number, clientY: number}} position
   */
  inImage({ clientX, clientY }) {
    const [frame, size] = [this.#frame, this.#size];
    return frame && size ? [((clientX - frame.x) / frame.width) * size[0], ((clientY - frame.y) / frame.height) * size[1]] : null;
  }

  /** @param {number[]} point */
  inWindow([x, y]) {
    const [frame, size] = [this.#frame, this.#size];
    return frame && size ? { clientX: frame.x + (x / size[0]) * frame.width, clientY: frame.y + (y / size[1]) * frame.height } : null;
  }

  /** Where the image is in the window. Someone who is to guess without it gets an empty frame of its shape. */
  get #frame() {
    const [stage, size] = [this.#stage, this.#size];
    if (!size || !stage.querySelector(".s-no-image")) return size && stage.querySelector("img")?.getBoundingClientRect();
    const room = stage.getBoundingClientRect();
    const [width, height] = size.map((side) => side * 0.95 * Math.min(room.width / size[0], room.height / size[1]));
    return new DOMRect(room.x + (room.width - width) / 2, room.y + (room.height - height) / 2, width, height);
  }

  #follow() {
    const [stage, node] = [this.#stage, this.#node];
    if (!this.#size || !stage.querySelector("img, .s-no-image")) node.remove();
    else if (node.parentNode !== stage) stage.append(node);
    const frame = this.#frame;
    if (frame) {
      const room = stage.getBoundingClientRect();
      const [left, top] = [frame.x - room.x - stage.clientLeft, frame.y - room.y - stage.clientTop];
      node.style.cssText = `left: ${left}px; top: ${top}px; width: ${frame.width}px; height: ${frame.height}px`;
    }
    // Or this change would call for another.
    this.#watcher.takeRecords();
  }
}
