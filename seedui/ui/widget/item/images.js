// Images, loaded and decoded before they are needed, and with them what maths needs.

/** @import { Item } from "../types.js" */
import { el } from "../dom.js";
import { ROOT } from "../identity.js";
import { t } from "../text.js";
import { withinBudget } from "./budget.js";
import { FOR_SCREEN } from "./detail.js";
import { mathsFor } from "./maths.js";

/**
 * @typedef {object} LoadingImage
 * @property {HTMLImageElement} node
 * @property {string} path
 * @property {boolean} ready Whether it can be painted at once.
 * @property {number} pixels As it first came, and 0 until then.
 * @property {Promise<void>} settled
 */

/**
 * The server may not know its own address behind a proxy, so only the path from the app's root is used.
 * @param {string} url
 */
const pathOf = (url) => url.slice(url.indexOf("api/v1/")) + FOR_SCREEN;

/** @param {string} url */
export const addressOf = (url) => new URL(pathOf(url), ROOT).href;

export class ImageCache {
  /** @type {Map<string, LoadingImage>} */
  #images = new Map();
  #loading = false;
  #upcoming;

  /** @param {() => Item[]} upcoming The items whose images are worth holding, the nearest first. */
  constructor(upcoming) {
    this.#upcoming = upcoming;
  }

  /**
   * A failed load is forgotten, so asking again retries.
   * @param {string} url
   */
  get(url) {
    return this.#get(pathOf(url));
  }

  /** One at a time, so that the nearest image has the whole connection. */
  async preload() {
    if (this.#loading) return;
    this.#loading = true;
    const wanted = () => withinBudget(this.#upcoming().map((item) => item.image_urls.map(pathOf)), (path) => this.#images.get(path)?.pixels ?? 0);
    const tried = new Set();
    for (let path; (path = wanted().find((each) => !tried.has(each))); ) {
      tried.add(path);
      await this.#get(path).settled;
    }
    const held = wanted();
    for (const path of this.#images.keys()) if (!held.includes(path)) this.#images.delete(path);
    this.#loading = false;
    this.#upcoming().some(mathsFor);
  }

  /** @param {string} path */
  #get(path) {
    const image = this.#images.get(path) ?? this.#load(path);
    this.#images.set(path, image);
    return image;
  }

  /** @param {string} path */
  #load(path) {
    const node = el("img", { alt: t("image.alt") });
    /** @type {LoadingImage} */
    const image = {
      node,
      path,
      ready: false,
      pixels: 0,
      settled: new Promise((resolve) => {
        const ready = () => {
          image.ready = true;
          image.pixels ||= node.naturalWidth * node.naturalHeight;
          resolve();
        };
        // Decoding ahead only saves time. Where it is refused, the browser decodes as it paints.
        node.onload = () => node.decode().then(ready, ready);
        node.onerror = () => {
          this.#images.delete(path);
          resolve();
        };
      }),
    };
    node.src = new URL(path, ROOT).href;
    return image;
  }
}
