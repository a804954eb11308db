// Formulas, set by KaTeX. It is fetched when the first item with maths is in sight, and never otherwise.

/** @import { Item } from "../types.js" */
/** @import { Formula } from "./markup.js" */
import { el } from "../dom.js";
import { ROOT } from "../identity.js";
import { pause } from "../time.js";
import { hasMaths } from "./markup.js";

/** @typedef {{render: (tex: string, node: HTMLElement, options: object) => void}} Katex */

/** Without `trust`, a formula can't hold a link, an image, a class or a style. */
const OPTIONS = { trust: false, strict: "ignore", maxSize: 10, throwOnError: true };
const LONGEST_WAIT_SECONDS = 3;

/** @type {Katex | undefined} */
let katex;
/** @type {Promise<void> | undefined} */
let loading;

/**
 * Null where the item can be drawn at once. The promise is kept even if loading fails or stalls: the TeX shows as written.
 * @param {Item} item
 */
export const mathsFor = ({ context, question, choices }) =>
  !katex && [context, question, ...choices].some(hasMaths) ? Promise.race([load(), pause(LONGEST_WAIT_SECONDS)]) : null;

/** @param {Formula} formula */
export function formulaNode(formula) {
  const node = el("span", { class: "s-formula" }, formula.source);
  if (katex) typeset(node, formula);
  else load().then(() => typeset(node, formula));
  return node;
}

/**
 * @param {HTMLElement} node
 * @param {Formula} formula
 */
function typeset(node, { tex, display, source }) {
  if (!katex) return;
  try {
    // In TeX a bare % starts a comment, which would hide the rest of the formula.
    const meant = tex.replace(/\\.|%/gs, (found) => (found === "%" ? "\\%" : found)).replaceAll("√{", "\\sqrt{");
    katex.render(meant, node, { ...OPTIONS, displayMode: display });
  } catch {
    // It was not TeX after all.
    node.textContent = source;
  }
}

const load = () => (loading ??= fetchKatex());

async function fetchKatex() {
  /** @param {string} name */
  const address = (name) => new URL(`api/v1/katex/${name}`, ROOT).href;
  const nodes = [el("link", { rel: "stylesheet", href: address("katex.min.css") }), el("script", { src: address("katex.min.js") })];
  document.head.append(...nodes);
  try {
    await Promise.all(nodes.map((node) => new Promise((onload, onerror) => Object.assign(node, { onload, onerror }))));
  } catch {
    // Forgotten, so that the next formula tries again.
    for (const node of nodes) node.remove();
    loading = undefined;
    return;
  }
  // All at once, or a later formula would shift as its font arrives, or lack it offline.
  await Promise.allSettled([...document.fonts].filter(({ family }) => family.includes("KaTeX")).map((font) => font.load()));
  katex = Reflect.get(window, "katex");
}
