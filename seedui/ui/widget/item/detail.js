// A heavy image comes as a copy that suits the screen. The original takes its place when the copy would not do.

import { el } from "../dom.js";
import { t } from "../text.js";

/** A copy's longest side, as in `items/screen_copies.py`. */
const SIDES = [1300, 2100, 3300];
/** The most that a stage usually takes of the screen's longer side. */
const STAGE_SHARE = 0.65;
/** Zooming in asks for the original this much before it is needed, as it takes a while. */
const LEAD = 1.5;
const RETRY_MS = 3000;

const needed = STAGE_SHARE * Math.max(screen.width, screen.height) * devicePixelRatio;
const side = SIDES.find((each) => each >= needed) ?? Math.max(...SIDES);

/** Added to an image's address, it lets the server send a copy. */
export const FOR_SCREEN = `?side=${side}`;

/** @param {HTMLImageElement} image */
const isCopy = (image) => image.src.endsWith(FOR_SCREEN) && Math.max(image.naturalWidth, image.naturalHeight) === side;

export class FullDetail {
  /** @type {Map<HTMLImageElement, HTMLImageElement>} For each copy, its original that is on the way. */
  #loading = new Map();
  #hasFailed = false;
  #stage;

  /** @param {HTMLElement} stage */
  constructor(stage) {
    this.#stage = stage;
    new ResizeObserver(() => this.update()).observe(stage);
    new MutationObserver(() => this.update()).observe(stage, { childList: true });
  }

  update() {
    const stage = this.#stage;
    for (const [copy, original] of this.#loading) {
      if (stage.contains(copy)) continue;
      // Or it would keep the connection from the next items' images.
      original.onload = original.onerror = null;
      original.removeAttribute("src");
      this.#loading.delete(copy);
    }
    for (const image of stage.querySelectorAll("img")) {
      if (isCopy(image) && !this.#loading.has(image) && this.#needsMore(image)) this.#load(image);
    }
    this.#hasFailed &&= this.#loading.size > 0;
    if (this.#loading.size) stage.dataset.detail = t(this.#hasFailed ? "image.detail_failed" : "image.detail_loading");
    else delete stage.dataset.detail;
  }

  /** @param {HTMLImageElement} copy */
  #needsMore(copy) {
    const [box, room] = [copy, this.#stage].map((node) => node.getBoundingClientRect());
    const inView = box.right > room.left && box.left < room.right && box.bottom > room.top && box.top < room.bottom;
    const lead = this.#stage.classList.contains("s-zoomed") ? LEAD : 1;
    return inView && Math.max(box.width, box.height) * Math.max(1, devicePixelRatio) * lead >= side;
  }

  /** @param {HTMLImageElement} copy */
  #load(copy) {
    const original = el("img");
    /** @param {() => void} [last] */
    const finish = (last) => {
      if (this.#loading.get(copy) !== original) return;
      this.#loading.delete(copy);
      last?.();
      this.update();
    };
    // The node stays, and with it the zoom and whatever else the page has put on it.
    const swap = () => finish(() => (copy.src = original.src));
    original.onload = () => original.decode().then(swap, swap);
    original.onerror = () => {
      this.#hasFailed = true;
      this.update();
      setTimeout(finish, RETRY_MS);
    };
    this.#loading.set(copy, original);
    original.src = copy.src.slice(0, -FOR_SCREEN.length);
  }
}
