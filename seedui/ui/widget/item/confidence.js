// The scale from 1 to 5 that takes the place of the buttons once an answer is confirmed.

import { el } from "../dom.js";
import { t } from "../text.js";

const LEVELS = [1, 2, 3, 4, 5];

export class ConfidenceScale {
  /** @type {((level: number) => void) | null} */
  #rated = null;
  #node;

  /** @param {HTMLElement} node */
  constructor(node) {
    this.#node = node;
    const buttons = LEVELS.map((level) => {
      const button = el("button", { type: "button", class: "s-button" }, String(level));
      // The second click of a double click on Confirm lands here.
      button.onclick = (event) => event.detail < 2 && this.#rate(level);
      return button;
    });
    const [lowest, highest] = [t("confidence.lowest"), t("confidence.highest")].map((text) => el("span", { class: "s-muted" }, text));
    node.replaceChildren(lowest, ...buttons, highest);
  }

  /** @param {(level: number) => void} rated */
  ask(rated) {
    this.#rated = rated;
    this.#node.hidden = false;
    this.#node.focus({ preventScroll: true });
  }

  close() {
    this.#rated = null;
    this.#node.hidden = true;
  }

  /**
   * Whether the key gave a level. Its place counts too, as some keyboards need Shift for a digit.
   * @param {KeyboardEvent} event
   */
  key({ key, code, repeat }) {
    const level = LEVELS.find((each) => key === String(each) || code === `Digit${each}`);
    if (level && !repeat) this.#rate(level);
    return Boolean(level);
  }

  /** @param {number} level */
  #rate(level) {
    this.#rated?.(level);
  }
}
