// An item's images in an `.s-stage`: one by itself, or several on a numbered sheet.

/** @import { ImageCache, LoadingImage } from "./images.js" */
import { request } from "../client.js";
import { el } from "../dom.js";
import { Refusal } from "../errors.js";
import { t } from "../text.js";
import { pause } from "../time.js";
import { Zoom } from "./zoom.js";

/** @param {number} number */
export const imageName = (number) => t("image.numbered", { number });

/** An image that the server has sent so often, and the browser still can't draw, is broken. */
const MOST_DELIVERIES = 2;

/**
 * What the server does when asked for an image that failed to load.
 * @param {string} path
 * @returns {Promise<"sent" | "refused" | "away">}
 */
async function askFor(path) {
  try {
    await (await request(path)).blob();
    return "sent";
  } catch (error) {
    return error instanceof Refusal ? "refused" : "away";
  }
}

export class Gallery {
  /** @type {string[] | null} */
  #urls = null;
  #images;
  #prefix;

  /**
   * @param {HTMLElement} stage
   * @param {ImageCache} images
   * @param {string} prefix For test ids.
   */
  constructor(stage, images, prefix) {
    this.stage = stage;
    this.#images = images;
    this.#prefix = prefix;
  }

  /**
   * Draws before it returns where the images were loaded ahead.
   * @param {string[]} urls
   * @param {(whole: boolean) => void} [shown] Told whether every image came. Not called if other images are asked for meanwhile.
   */
  async show(urls, shown) {
    this.#urls = urls;
    /** @type {(LoadingImage | null)[]} Null for one that is lost. */
    const images = urls.map((url) => this.#images.get(url));
    for (let index = 0; index < images.length; index++) {
      let deliveries = 0;
      for (let image; (image = images[index]) && !image.ready; ) {
        this.stage.replaceChildren(el("p", { class: "s-wait" }, t("image.loading")));
        await image.settled;
        const outcome = image.ready ? null : await askFor(image.path);
        if (outcome === "sent") deliveries += 1;
        const lost = outcome === "refused" || deliveries >= MOST_DELIVERIES;
        if (!image.ready && !lost) await pause(1);
        if (this.#urls !== urls) return;
        if (!image.ready) images[index] = lost ? null : this.#images.get(urls[index]);
      }
    }
    this.#draw(images.map((image) => image?.node));
    shown?.(images.every(Boolean));
  }

  clear() {
    this.#urls = null;
  }

  /** @param {(HTMLImageElement | undefined)[]} nodes */
  #draw(nodes) {
    const [first] = nodes;
    if (nodes.length > 1) this.stage.replaceChildren(this.#sheet(nodes));
    else if (first) this.stage.replaceChildren(first);
    else if (nodes.length) this.stage.replaceChildren(el("p", { class: "s-lost" }, t("image.lost")));
    else this.stage.replaceChildren(el("p", { class: "s-no-image" }, t("image.none")));
    // A node may have served another item in another place.
    for (const [index, node] of [...this.stage.querySelectorAll("img")].entries()) {
      node.dataset.testid = `${this.#prefix}item-image${index ? `-${index + 1}` : ""}`;
      node.style.transform = "";
    }
    Zoom.of(this.stage).reset();
  }

  /** @param {(HTMLImageElement | undefined)[]} nodes */
  #sheet(nodes) {
    const figures = nodes.map((node, index) => {
      const image = node && nodes.indexOf(node) < index ? node.cloneNode() : node;
      const caption = el("figcaption", {}, imageName(index + 1));
      return el("figure", { "data-figure": index + 1 }, caption, el("div", {}, image ?? el("p", { class: "s-lost" }, t("image.lost"))));
    });
    return el("div", { class: "s-sheet", style: `--columns: ${this.#bestColumns(nodes)}` }, ...figures);
  }

  /**
   * The number of columns that shrinks the images least.
   * @param {(HTMLImageElement | undefined)[]} nodes
   */
  #bestColumns(nodes) {
    // A stage on a tab that is not shown has no size yet.
    const [width, height] = [this.stage.clientWidth || 600, this.stage.clientHeight || 600];
    const sizes = nodes.map((_, index) => {
      const columns = index + 1;
      const rows = Math.ceil(nodes.length / columns);
      const scales = nodes.map((node) => (node ? Math.min(width / columns / node.naturalWidth, height / rows / node.naturalHeight) : 1));
      return scales.reduce((product, scale) => product * scale);
    });
    return sizes.indexOf(Math.max(...sizes)) + 1;
  }
}
