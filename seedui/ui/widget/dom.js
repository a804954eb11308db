// Making, finding and watching nodes.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Children that are strings become text nodes, so nothing is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | ((event: Event) => unknown)>} [attributes]
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice("on".length), value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @param {string} html From the server's `markdown_html`, and from nowhere else. */
export function prose(html) {
  const node = el("div", { class: "s-prose" });
  // eslint-disable-next-line no-restricted-properties
  node.innerHTML = html;
  return node;
}

/** @param {string} text */
export const paragraphs = (text) =>
  text.trim().split(/\n\s*\n/).map((each) => el("p", { class: "s-text" }, each));

/**
 * The node that a template marks with `data-part`.
 * @template {HTMLElement} Kind
 * @param {ParentNode} root
 * @param {string} name
 * @param {new () => Kind} kind
 */
export function part(root, name, kind) {
  const node = root.querySelector(`[data-part="${name}"]`);
  if (node instanceof kind) return node;
  throw new Error(`The template has no ${kind.name} with data-part="${name}".`);
}

/**
 * The nearest match at or above an event's target.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export const closest = ({ target }, selector) => (target instanceof Element ? target.closest(selector) : null);

/** @param {Event} event */
export const isTyping = (event) =>
  Boolean(closest(event, "textarea, select, dialog, input:not([type=radio], [type=checkbox])"));

/** @param {KeyboardEvent} event */
export const isShortcut = (event) => !(isTyping(event) || event.ctrlKey || event.metaKey || event.altKey);

/** @param {Element} node */
export const isShown = (node) => !document.hidden && node.getClientRects().length > 0;

/**
 * Calls back whenever the node may have come into view or left it, with the window or with its tab.
 * @param {Element} node
 * @param {(shown: boolean) => void} turned
 */
export function watchShown(node, turned) {
  const tell = () => node.isConnected && turned(isShown(node));
  document.addEventListener("visibilitychange", tell);
  new ResizeObserver(tell).observe(node.parentElement ?? node);
}

/**
 * @param {Element} node
 * @param {number} seconds
 * @param {() => void} tick
 */
export function whileShown(node, seconds, tick) {
  const timer = setInterval(() => {
    if (!node.isConnected) clearInterval(timer);
    else if (isShown(node.closest("[role=tabpanel]") ?? node)) tick();
  }, seconds * 1000);
}
