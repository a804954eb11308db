// Completes an item whose texts the server draws, as on Audit: its images, any points on them, and the marks and maths in those texts.

/** @import { Item } from "../types.js" */
import { part } from "../dom.js";
import { Gallery } from "./gallery.js";
import { ImageCache } from "./images.js";
import { Overlay, marksIn } from "./overlay.js";
import { enrich } from "./rich-text.js";

/**
 * @param {HTMLElement} block The server draws it anew, with the item or null as JSON in `data-described`.
 * @param {string} viewerSelector What holds the stage. Gradio may mount it after the block.
 * @param {string} prefix For test ids.
 * @param {() => Item[]} [upcoming] Those whose images to load ahead.
 */
export function followDrawnItem(block, viewerSelector, prefix, upcoming = () => []) {
  /** @type {Item | null} */
  let item = null;
  /** @type {Gallery | undefined} */
  let gallery;
  let described = "";
  const images = new ImageCache(() => (item ? [item, ...upcoming()] : []));
  const follow = () => {
    const viewer = document.querySelector(viewerSelector);
    if (!(viewer instanceof HTMLElement)) return;
    const latest = block.querySelector("[data-described]")?.getAttribute("data-described") ?? "null";
    if (latest !== described) {
      described = latest;
      item = JSON.parse(latest);
      viewer.hidden = !item;
      gallery ??= new Gallery(part(viewer, "stage", HTMLElement), images, prefix);
      gallery.show(item?.image_urls ?? []);
      Overlay.of(gallery.stage).reset(item?.image_size);
      images.preload();
    }
    if (gallery) Overlay.of(gallery.stage).draw("drawn", marksIn(block));
    if (item) enrich(block, item.image_urls);
  };
  new MutationObserver(follow).observe(block, { subtree: true, childList: true, characterData: true, attributeFilter: ["data-described", "data-mark"] });
}
