// A dataset's text as nodes, with its images in place and its maths set. None of it is ever read as HTML.

import { el } from "../dom.js";
import { imageName } from "./gallery.js";
import { addressOf } from "./images.js";
import { piecesOf } from "./markup.js";
import { formulaNode } from "./maths.js";

/**
 * @param {string} text
 * @param {string[]} urls The item's images.
 * @param {{inChoice?: boolean}} [where] In a choice a click picks, so an image there is no button.
 */
export function richText(text, urls, { inChoice = false } = {}) {
  return piecesOf(text, urls.length).map((piece) => {
    if (typeof piece === "string") return piece;
    // A choice has the room for a fraction at full size.
    if ("tex" in piece) return formulaNode(inChoice ? { ...piece, tex: `\\displaystyle ${piece.tex}` } : piece);
    const marks = { class: "s-placed", "data-image": piece.image };
    const children = [el("img", { src: addressOf(urls[piece.image - 1]), alt: "" }), imageName(piece.image)];
    return inChoice ? el("span", marks, ...children) : el("button", { type: "button", ...marks }, ...children);
  });
}

/**
 * The same for texts that the server drew and marked `data-rich`. Calling it again changes only those drawn since.
 * @param {ParentNode} root
 * @param {string[]} urls
 */
export function enrich(root, urls) {
  for (const node of root.querySelectorAll("[data-rich]")) {
    if (node.childElementCount) continue;
    const nodes = richText(node.textContent ?? "", urls, { inChoice: Boolean(node.closest(".s-choice")) });
    if (nodes.some((each) => typeof each !== "string")) node.replaceChildren(...nodes);
  }
}
