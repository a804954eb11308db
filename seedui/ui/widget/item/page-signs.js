// What the page can see of outside help, in a study that sets `watch_page`. Never what was copied or pasted.

/** @import { PageSign } from "../types.js" */

export class PageWatch {
  /** @type {Set<PageSign>} */
  #seen = new Set();
  /** @type {AbortController | null} */
  #watching = null;
  #root;

  /** @param {HTMLElement} root Holds the item, its response control and its buttons. */
  constructor(root) {
    this.#root = root;
  }

  /** Nothing listens until this is called. */
  start() {
    this.stop();
    const { signal } = (this.#watching = new AbortController());
    /** @type {(source: EventTarget, types: string[], sign: PageSign, shows: (event: Event) => unknown) => void} */
    const note = (source, types, sign, shows) => {
      for (const type of types) source.addEventListener(type, (event) => shows(event) && this.#seen.add(sign), { signal, capture: true });
    };
    const inField = (/** @type {Event} */ { target }) => target instanceof HTMLInputElement && target.type === "text";
    note(this.#root, ["paste", "drop"], "pasted", inField);
    note(document, ["copy"], "copied", (event) => !inField(event) && this.#holdsSelection());
    note(window, ["keydown"], "scripted", (event) => !event.isTrusted);
    // Buttons alone, since the page's own shortcut clicks Unsure.
    note(this.#root, ["click"], "scripted", (event) => !event.isTrusted && event.target instanceof HTMLButtonElement);
    if (navigator.webdriver) this.#seen.add("scripted");
  }

  stop() {
    this.#watching?.abort();
    this.#watching = null;
    this.#seen.clear();
  }

  /** What goes with the answer. */
  get signs() {
    return this.#watching ? { page_signs: [...this.#seen] } : {};
  }

  #holdsSelection() {
    const selection = getSelection();
    // A dialog lies over the item, so what is copied then is the dialog's: the person's own link, say.
    if (!selection || selection.isCollapsed || document.querySelector("dialog[open]")) return false;
    return selection.getRangeAt(0).intersectsNode(this.#root);
  }
}
