// The response control for an item with choices: one of them, all that apply, or an order.

/** @import { Item } from "../types.js" */
/** @import { ControlOptions, ResponseControl } from "./view.js" */
import { el } from "../dom.js";
import { t } from "../text.js";
import { richText } from "./rich-text.js";

const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
/** Keys that follow each other within this time spell one number. */
const NUMBER_MS = 1000;

/** @implements {ResponseControl} */
export class ChoiceControl {
  #typed = { text: "", at: 0 };
  /** @type {string[]} The letters, in the order picked. */
  #picked = [];
  #item;
  #isList;
  #hasDigit;
  #choices;
  #changed;

  /**
   * @param {Item} item
   * @param {ControlOptions} options
   */
  constructor(item, { prefix, changed }) {
    this.#changed = changed;
    this.#item = item;
    this.#isList = item.answer_type !== "choice";
    const type = this.#isList ? "checkbox" : "radio";
    this.#choices = item.choices.map((text, index) => {
      const letter = LETTERS[index];
      const input = el("input", { type, name: `${prefix}choice`, value: index, "aria-label": `${letter}: ${text}` });
      input.onchange = () => this.#pick(letter);
      const marks = { class: "s-choice", "data-testid": `${prefix}choice`, "data-letter": letter };
      const content = el("span", { class: "s-text" }, ...richText(text, item.image_urls, { inChoice: true }));
      const tick = el("span", { class: "s-tick", "aria-hidden": "true" });
      return { letter, text: text.trim(), input, tick, label: el("label", marks, input, this.#isList && tick, content) };
    });
    const instruction = this.#isList ? [el("p", { class: "s-instruction" }, item.instruction)] : [];
    this.nodes = [...instruction, ...this.#choices.map(({ label }) => label)];
    // Beside a choice that reads "3", that key can't also mean the third.
    this.#hasDigit = this.#choices.some(({ text }) => /^\d$/.test(text));
    this.takesUsualKeys = this.#hasDigit || this.#choices.length > LETTERS.indexOf("F");
  }

  get given() {
    if (!this.#picked.length) return null;
    return this.#isList ? { text: this.#picked.join(", ") } : { choice: this.#picked[0] };
  }

  get objection() {
    return this.#item.orders_all && this.#picked.length < this.#choices.length ? t("list.unfinished") : "";
  }

  /** @param {KeyboardEvent} event */
  key({ key, repeat }) {
    // In a list, 1 and then 2 are two picks.
    const spelt = (!this.#isList && performance.now() - this.#typed.at < NUMBER_MS ? this.#typed.text : "") + key;
    this.#typed = { text: /^[\d.-]$/.test(key) ? spelt : "", at: performance.now() };
    const byText = /^\d$/.test(key) && (this.#reading(spelt) ?? this.#reading(key));
    const place = /^[1-9]$/.test(key) && !this.#hasDigit ? Number(key) - 1 : LETTERS.indexOf(key.toUpperCase());
    const choice = byText || this.#choices[place];
    if (choice && !choice.input.matches(":disabled") && !(repeat && this.#isList)) this.#pick(choice.letter);
    return Boolean(choice);
  }

  /** @type {ResponseControl["mark"]} */
  mark({ stored, right, wrong }) {
    if (stored) this.#show(stored.split(", "));
    const picked = stored ? this.#picked : [];
    const key = !this.#isList ? right : stored && right.length && !wrong ? picked : (right[0]?.split(", ") ?? []);
    for (const { letter, label } of this.#choices) {
      const inPlace = this.#item.answer_type !== "sequence" || key.indexOf(letter) === picked.indexOf(letter);
      const isRight = key.includes(letter) && inPlace;
      label.classList.toggle("s-right", isRight);
      label.classList.toggle("s-wrong", wrong === true && !isRight && picked.includes(letter));
    }
  }

  /** @param {string} text */
  #reading(text) {
    return this.#choices.find((choice) => choice.text === text);
  }

  /** @param {string} letter In a list, picking it again takes it back. */
  #pick(letter) {
    const others = this.#picked.filter((each) => each !== letter);
    this.#show(!this.#isList ? [letter] : others.length < this.#picked.length ? others : [...others, letter]);
    this.#choices[LETTERS.indexOf(letter)].input.focus({ preventScroll: true });
    this.#changed();
  }

  /** @param {string[]} picked */
  #show(picked) {
    this.#picked = picked;
    for (const { letter, input, tick } of this.#choices) {
      const number = picked.indexOf(letter) + 1;
      input.checked = number > 0;
      if (this.#item.answer_type !== "sequence") continue;
      tick.textContent = number ? String(number) : "";
      input.setAttribute("aria-description", number ? t("list.place", { number }) : "");
    }
  }
}
