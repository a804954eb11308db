// How far ahead images are held.

/** A decoded pixel takes four bytes. This is ten scanned pages, or two images of 7680×4320. */
const MOST_PIXELS = 40_000_000;

/**
 * The images to hold: all of the first item's, and then the nearest until the budget is spent.
 * @param {string[][]} items Each item's images, the nearest first.
 * @param {(image: string) => number} pixelsOf 0 for an image that has not arrived.
 */
export function withinBudget([first = [], ...later], pixelsOf) {
  const held = new Set(first);
  let pixels = [...held].reduce((sum, image) => sum + pixelsOf(image), 0);
  for (const image of later.flat()) {
    if (pixels >= MOST_PIXELS) break;
    if (!held.has(image)) pixels += pixelsOf(image);
    held.add(image);
  }
  return [...held];
}
