// The response control for an item with choices.

/** @import { Item } from "../types.js" */
/** @import { ControlOptions, ResponseControl } from "./view.js" */
import { el } from "../dom.js";
import { richText } from "./rich-text.js";

const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
/** Keys that follow each other within this time spell one number. */
const NUMBER_MS = 1000;

/** @implements {ResponseControl} */
export class ChoiceControl {
  #typed = { text: "", at: 0 };
  #hasDigit;
  #choices;
  #changed;

  /**
   * @param {Item} item
   * @param {ControlOptions} options
   */
  constructor(item, { prefix, changed }) {
    this.#changed = changed;
    this.#choices = item.choices.map((text, index) => {
      const letter = LETTERS[index];
      const input = el("input", { type: "radio", name: `${prefix}choice`, value: index, "aria-label": `${letter}: ${text}` });
      input.onchange = () => this.#pick(input);
      const marks = { class: "s-choice", "data-testid": `${prefix}choice`, "data-letter": letter };
      const content = el("span", { class: "s-text" }, ...richText(text, item.image_urls, { inChoice: true }));
      return { letter, text: text.trim(), input, label: el("label", marks, input, content) };
    });
    this.nodes = this.#choices.map(({ label }) => label);
    // Beside a choice that reads "3", that key can't also mean the third.
    this.#hasDigit = this.#choices.some(({ text }) => /^\d$/.test(text));
    this.takesUsualKeys = this.#hasDigit || this.#choices.length > LETTERS.indexOf("F");
  }

  get given() {
    const picked = this.#choices.find(({ input }) => input.checked);
    return picked ? { choice: picked.letter } : null;
  }

  /** @param {string} key */
  key(key) {
    const spelt = (performance.now() - this.#typed.at < NUMBER_MS ? this.#typed.text : "") + key;
    this.#typed = { text: /^[\d.-]$/.test(key) ? spelt : "", at: performance.now() };
    const byText = /^\d$/.test(key) && (this.#reading(spelt) ?? this.#reading(key));
    const place = /^[1-9]$/.test(key) && !this.#hasDigit ? Number(key) - 1 : LETTERS.indexOf(key.toUpperCase());
    const input = (byText || this.#choices[place])?.input;
    if (input && !input.matches(":disabled")) this.#pick(input);
    return Boolean(input);
  }

  /** @type {ResponseControl["mark"]} */
  mark({ stored, right, wrong }) {
    for (const { letter, input, label } of this.#choices) {
      if (stored) input.checked = letter === stored;
      label.classList.toggle("s-right", right.includes(letter));
      label.classList.toggle("s-wrong", wrong && letter === stored);
    }
  }

  /** @param {string} text */
  #reading(text) {
    return this.#choices.find((choice) => choice.text === text);
  }

  /** @param {HTMLInputElement} input */
  #pick(input) {
    input.checked = true;
    input.focus({ preventScroll: true });
    this.#changed();
  }
}
