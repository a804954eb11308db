// The clock of an item with a time limit. It goes by the time of day and is kept in the browser, so that
// neither a reload nor another tab buys more time.

/** @import { Item } from "../types.js" */
import { storage } from "../identity.js";
import { t } from "../text.js";

const URGENT_SECONDS = 5;

export class Countdown {
  #limit = 0;
  #name = "";
  /** @type {number | null} */
  #deadline = null;
  #timer = 0;
  #node;
  #ranOut;

  /**
   * @param {HTMLElement} node
   * @param {() => void} ranOut
   */
  constructor(node, ranOut) {
    this.#node = node;
    this.#ranOut = ranOut;
  }

  /** The time used so far, or null where there is no limit. */
  get seconds() {
    return this.#limit ? this.#limit - this.#left : null;
  }

  get hasRunOut() {
    return this.#limit > 0 && this.#left === 0;
  }

  /** @param {Item & {ticket?: string} | null} item */
  show(item) {
    this.stop();
    this.#limit = item?.time_limit ?? 0;
    this.#name = `deadline:${item?.ticket}`;
    this.#deadline = this.#limit ? storage.get(this.#name) : null;
    this.#node.hidden = !this.#limit;
    this.#draw();
  }

  start() {
    if (!this.#limit) return;
    this.#deadline = storage.get(this.#name) ?? Date.now() + this.#limit * 1000;
    storage.set(this.#name, this.#deadline);
    this.#tick();
  }

  stop() {
    clearTimeout(this.#timer);
  }

  /** The item is answered. */
  forget() {
    if (this.#limit) storage.remove(this.#name);
  }

  get #left() {
    if (this.#deadline === null) return this.#limit;
    return Math.min(Math.max((this.#deadline - Date.now()) / 1000, 0), this.#limit);
  }

  #tick() {
    this.#draw();
    if (this.hasRunOut) this.#ranOut();
    else this.#timer = setTimeout(() => this.#tick(), (this.#left % 1 || 1) * 1000);
  }

  #draw() {
    this.#node.textContent = t("clock.left", { seconds: Math.ceil(this.#left) });
    this.#node.classList.toggle("s-urgent", this.#left <= Math.min(URGENT_SECONDS, this.#limit / 2));
  }
}
