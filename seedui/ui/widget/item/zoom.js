// Zoom and pan for the image or the sheet of images in an `.s-stage`: wheel, pinch, drag, double click, keys and [data-zoom] buttons.

import { closest, isShown } from "../dom.js";
import { FullDetail } from "./detail.js";

/** @typedef {{clientX: number, clientY: number}} Point A position in the window. */

const LARGEST_SCALE = 8;
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] };

/** @type {WeakMap<HTMLElement, Zoom>} */
const zooms = new WeakMap();

export class Zoom {
  scale = 1;
  x = 0;
  y = 0;
  /** @type {Map<number, Point>} */
  pointers = new Map();
  #detail;

  /** @param {HTMLElement} stage */
  static of(stage) {
    const zoom = zooms.get(stage) ?? new Zoom(stage);
    zooms.set(stage, zoom);
    return zoom;
  }

  /** @param {HTMLElement} stage */
  constructor(stage) {
    this.stage = stage;
    this.#detail = new FullDetail(stage);
  }

  reset() {
    this.#set(1, 0, 0);
  }

  /**
   * Fills the stage with one figure of a sheet.
   * @param {Element} figure
   */
  to(figure) {
    this.reset();
    const [box, room] = [figure, this.stage].map((node) => node.getBoundingClientRect());
    const image = (figure.querySelector("img") ?? figure).getBoundingClientRect();
    const scale = Math.min(this.#largest, Math.max(1.5, Math.min(room.width / image.width, room.height / box.height)));
    const [x, y] = [room.x - box.x + (room.width - box.width) / 2, room.y - box.y + (room.height - box.height) / 2];
    this.#set(scale, x * scale, y * scale);
  }

  /** An image on a sheet starts smaller, and must get as large. However many pixels one has, each can be seen. */
  get #largest() {
    const images = [...this.stage.querySelectorAll("img")];
    const doubled = images.map((image) => (image.offsetWidth ? (2 * image.naturalWidth) / image.offsetWidth : 0));
    return Math.max(LARGEST_SCALE * Math.sqrt(images.length || 1), ...doubled);
  }

  /**
   * @param {number} factor
   * @param {Point} [at] The point that stays where it is.
   */
  by(factor, at) {
    const box = this.stage.getBoundingClientRect();
    const [x, y] = at ? [at.clientX - box.x - box.width / 2, at.clientY - box.y - box.height / 2] : [0, 0];
    const scale = Math.min(this.#largest, Math.max(1, this.scale * factor));
    const change = scale / this.scale;
    this.#set(scale, x - (x - this.x) * change, y - (y - this.y) * change);
  }

  /** @param {PointerEvent} event */
  moved(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const other = [...this.pointers.values()].find((each) => each !== before);
    const share = other ? 0.5 : 1;
    this.pointers.set(event.pointerId, event);
    this.#pan((event.clientX - before.clientX) * share, (event.clientY - before.clientY) * share);
    if (!other) return;
    /** @param {Point} from */
    const apart = (from) => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) || 1;
    const middle = { clientX: (event.clientX + other.clientX) / 2, clientY: (event.clientY + other.clientY) / 2 };
    this.by(apart(event) / apart(before), middle);
  }

  /**
   * Whether the key was one of the zoom's.
   * @param {string} key
   */
  key(key) {
    const step = ARROWS[key];
    if (key === "+" || key === "=") this.by(1.5);
    else if (key === "-") this.by(1 / 1.5);
    else if (key === "0") this.reset();
    else if (step && this.scale > 1) this.#pan(...step);
    else return false;
    return true;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #pan(x, y) {
    this.#set(this.scale, this.x + x, this.y + y);
  }

  /**
   * @param {number} scale
   * @param {number} x
   * @param {number} y
   */
  #set(scale, x, y) {
    const { stage } = this;
    /** @type {HTMLElement | null} */
    const image = stage.querySelector(".s-sheet, img");
    /** @type {(offset: number, size: number, room: number) => number} */
    const within = (offset, size, room) => {
      const most = Math.max(0, (size * scale - room) / 2);
      return Math.min(most, Math.max(-most, offset));
    };
    const zoomed = image !== null && scale > 1;
    this.scale = scale;
    this.x = zoomed ? within(x, image.offsetWidth, stage.clientWidth) : 0;
    this.y = zoomed ? within(y, image.offsetHeight, stage.clientHeight) : 0;
    stage.classList.toggle("s-zoomed", zoomed);
    if (image) image.style.transform = zoomed ? `translate(${this.x}px, ${this.y}px) scale(${scale})` : "";
    this.#detail.update();
  }
}

/**
 * @template {keyof DocumentEventMap} Type
 * @param {Type} type
 * @param {(zoom: Zoom, event: DocumentEventMap[Type]) => unknown} act
 */
function onStage(type, act) {
  /** @param {DocumentEventMap[Type]} event */
  const listener = (event) => {
    const stage = closest(event, ".s-stage");
    if (stage && !closest(event, "button")) act(Zoom.of(stage), event);
  };
  document.addEventListener(type, listener, { passive: false });
}

/**
 * Zooms to the image that a text names.
 * @param {HTMLElement} placed
 */
function showPlaced(placed) {
  const stage = [...document.querySelectorAll(".s-stage")].find(isShown);
  if (!(stage instanceof HTMLElement)) return;
  const figure = stage.querySelector(`[data-figure="${placed.dataset.image}"]`);
  if (figure) Zoom.of(stage).to(figure);
  stage.scrollIntoView({ block: "nearest" });
}

/** Listens on the document, so that a stage which the server draws later zooms too. */
export function enableZoom() {
  onStage("wheel", (zoom, event) => {
    // Where the page scrolls, the plain wheel is for that.
    if (!event.ctrlKey && zoom.scale === 1 && document.documentElement.scrollHeight > innerHeight + 1) return;
    event.preventDefault();
    zoom.by(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event);
  });
  onStage("dblclick", (zoom, event) => {
    // The stage has captured the pointer, so it is the event's target.
    const figure = document.elementFromPoint(event.clientX, event.clientY)?.closest("[data-figure]");
    if (zoom.scale > 1) zoom.reset();
    else if (figure) zoom.to(figure);
    else zoom.by(2.5, event);
  });
  onStage("dragstart", (_, event) => event.preventDefault());
  onStage("pointerdown", (zoom, event) => {
    zoom.stage.setPointerCapture(event.pointerId);
    zoom.pointers.set(event.pointerId, event);
  });
  onStage("pointermove", (zoom, event) => zoom.moved(event));
  onStage("pointerup", (zoom, event) => zoom.pointers.delete(event.pointerId));
  onStage("pointercancel", (zoom, event) => zoom.pointers.delete(event.pointerId));
  document.addEventListener("click", (event) => {
    const key = closest(event, "[data-zoom]")?.dataset.zoom;
    const stage = closest(event, ".s-viewer")?.querySelector(".s-stage");
    if (key && stage instanceof HTMLElement) Zoom.of(stage).key(key);
    const placed = closest(event, "button[data-image]");
    if (placed) showPlaced(placed);
  });
}
