// The response control for an item whose answer is typed.

/** @import { Item } from "../types.js" */
/** @import { ControlOptions, ResponseControl } from "./view.js" */
import { el } from "../dom.js";
import { t } from "../text.js";
import { LONGEST_ANSWER, objectionTo } from "./entry.js";

/** Safari ends a composition before it sends the Enter that did so, and only this code tells. */
const INPUT_METHOD_KEY = 229;

/** @implements {ResponseControl} */
export class TypedControl {
  #item;
  #input;
  #box;

  /**
   * @param {Item} item
   * @param {ControlOptions} options
   */
  constructor(item, { prefix, changed, enter }) {
    this.#item = item;
    const instruction = el("p", { class: "s-instruction", id: `s-${prefix}instruction` }, item.instruction);
    // Text for a number too: a phone's number pad may have no minus sign, and a comma for its point.
    const input = (this.#input = el("input", {
      type: "text",
      maxlength: LONGEST_ANSWER,
      placeholder: t(item.answer_type === "number" ? "typed.number" : "typed.text"),
      "aria-label": t("typed.text"),
      "aria-describedby": instruction.id,
      "data-testid": `${prefix}typed-answer`,
      enterkeyhint: "done",
      autocomplete: "off",
      autocorrect: "off",
      autocapitalize: "off",
      spellcheck: "false",
    }));
    input.oninput = changed;
    input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing || event.keyCode === INPUT_METHOD_KEY) return;
      // Confirming moves the focus to a button, which this same key would then press.
      event.preventDefault();
      if (!event.repeat) enter();
    };
    this.#box = el("div", { class: "s-choice s-typed" }, input);
    this.nodes = [instruction, this.#box];
  }

  get given() {
    const text = this.#input.value.trim();
    return text ? { text } : null;
  }

  get objection() {
    return objectionTo(this.#input.value, this.#item);
  }

  focus() {
    this.#input.focus({ preventScroll: true });
  }

  /**
   * A character belongs in the field wherever the focus is, so it is never a shortcut.
   * @param {KeyboardEvent} event
   */
  takes({ key }) {
    if (this.#input.matches(":disabled") || !/^(\S|Backspace)$/u.test(key)) return false;
    this.#input.focus();
    return true;
  }

  /** @type {ResponseControl["mark"]} */
  mark({ stored, right, wrong }) {
    if (stored) this.#input.value = stored;
    this.#box.classList.toggle("s-right", Boolean(stored) && right.length > 0 && wrong === false);
    this.#box.classList.toggle("s-wrong", wrong === true);
  }
}
