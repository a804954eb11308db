// What a person is asked: the context, the question and the images. It knows nothing of how they answer.

/** @import { Item } from "../types.js" */
/** @import { ImageCache } from "./images.js" */
import { part } from "../dom.js";
import { Gallery } from "./gallery.js";
import { mathsFor } from "./maths.js";
import { richText } from "./rich-text.js";
import { Zoom } from "./zoom.js";

/** In characters. A longer question is a passage, and is set as one. */
const LONGEST_HEADING = 300;

export class Stimulus {
  /** @type {Item | null} */
  #item = null;
  #context;
  #gallery;

  /**
   * @param {HTMLElement} root
   * @param {ImageCache} images
   * @param {string} prefix For test ids.
   */
  constructor(root, images, prefix) {
    this.#context = part(root, "context", HTMLElement);
    this.question = part(root, "question", HTMLElement);
    this.stage = part(root, "stage", HTMLElement);
    this.zoom = Zoom.of(this.stage);
    this.#gallery = new Gallery(this.stage, images, prefix);
  }

  /** 0 says that there is no image, so one in a hidden part of the page has no width at all. */
  get shownWidth() {
    const image = this.stage.querySelector("img");
    return image ? image.offsetWidth || null : 0;
  }

  /**
   * @param {Item} item
   * @param {(whole: boolean) => void} shown Called once all is in place, or an image is lost: at once, where it was loaded ahead.
   */
  show(item, shown) {
    this.#item = item;
    this.#context.hidden = !item.context;
    this.#context.replaceChildren(...richText(item.context, item.image_urls));
    this.question.classList.toggle("s-passage", item.question.length > LONGEST_HEADING);
    this.question.replaceChildren(...richText(item.question, item.image_urls));
    const maths = mathsFor(item);
    this.#gallery.show(item.image_urls, maths ? (whole) => maths.then(() => this.#item === item && shown(whole)) : shown);
  }

  clear() {
    this.#item = null;
    this.#gallery.clear();
  }
}
