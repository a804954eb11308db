// The answering widget: a stimulus, a response control and their buttons, in the markup of `templates/item.html`.
// The page that holds it says which item shows, and what becomes of an answer.

/** @import { Answer, Given, Item, Verdict } from "../types.js" */
/** @import { Problem } from "./flag.js" */
/** @import { ImageCache } from "./images.js" */
import { closest, el, isShown, part } from "../dom.js";
import { pieces, t } from "../text.js";
import { Stopwatch } from "../time.js";
import { ChoiceControl } from "./choices.js";
import { ConfidenceScale } from "./confidence.js";
import { Countdown } from "./countdown.js";
import { openFlagDialog, problemsFor, sendFlag } from "./flag.js";
import { richText } from "./rich-text.js";
import { Stimulus } from "./stimulus.js";
import { TypedControl } from "./typed.js";

/** @typedef {{stored: string | null, right: string[], wrong: boolean}} Marks The stored answer, and as much of the key as may be seen. */

/** @typedef {{prefix: string, changed: () => void, enter: () => void}} ControlOptions */

/**
 * @typedef {object} ResponseControl One way to answer. Each item gets a new one.
 * @property {Node[]} nodes
 * @property {Given | null} given Null until there is something to confirm.
 * @property {string} [objection] Why what is given can't be confirmed as it stands.
 * @property {(key: string) => boolean} [key] Whether the key was one of the control's shortcuts.
 * @property {(event: KeyboardEvent) => boolean} [takes] Whether the control took the focus, to have the key typed into it.
 * @property {() => void} [focus]
 * @property {(marks: Marks) => void} mark
 */

/**
 * @typedef {object} ItemHost
 * @property {ImageCache} images
 * @property {(answer: Answer) => void} confirm
 * @property {(use: (ticket: string) => void) => void} withTicket
 * @property {boolean} [focusesField] Whether a typed item takes the keyboard as it appears.
 * @property {() => void} [next] What Confirm does once the item is locked. Without it, the button goes.
 */

export class ItemView {
  watch = new Stopwatch();
  /** @type {ResponseControl | null} */
  #control = null;
  /** @type {"loading" | "answering" | "rating" | "locked"} */
  #step = "loading";
  #keyShown = false;
  #asksConfidence = false;
  #hasChoices = true;
  /** @type {EventTarget | null} */
  #tabbedTo = null;
  #host;
  #prefix;
  #parts;
  #countdown;
  #scale;

  /**
   * @param {HTMLElement} root
   * @param {ItemHost} host
   */
  constructor(root, host) {
    this.#host = host;
    const parts = (this.#parts = {
      ask: part(root, "ask", HTMLElement),
      actions: part(root, "actions", HTMLElement),
      practice: part(root, "practice", HTMLElement),
      screening: part(root, "screening", HTMLElement),
      hint: part(root, "hint", HTMLElement),
      response: part(root, "response", HTMLFieldSetElement),
      verdict: part(root, "verdict", HTMLElement),
      confirm: part(root, "confirm", HTMLElement),
      unsure: part(root, "unsure", HTMLInputElement),
    });
    this.#prefix = parts.response.dataset.prefix ?? "";
    this.stimulus = new Stimulus(root, host.images, this.#prefix);
    this.#countdown = new Countdown(part(root, "clock", HTMLElement), () => this.#timeOut());
    this.#scale = new ConfidenceScale(part(root, "confidence", HTMLElement));
    parts.confirm.onclick = (event) => {
      // The second click of a double click must not skip the verdict.
      if (event.detail < 2 || this.#step === "answering") this.#enter();
    };
    part(root, "flag", HTMLElement).onclick = () => this.#flag();
    addEventListener("keyup", (event) => {
      if (event.key === "Tab") this.#tabbedTo = event.target;
    });
    addEventListener("pointerdown", () => (this.#tabbedTo = null));
  }

  get canConfirm() {
    return this.#step === "answering" && Boolean(this.#control?.given);
  }

  /** @param {Item} item */
  show(item) {
    const { ask, practice, response, confirm, unsure } = this.#parts;
    const watch = (this.watch = new Stopwatch());
    this.#step = "loading";
    this.#keyShown = false;
    this.#hasChoices = item.answer_type === "choice";
    const Control = this.#hasChoices ? ChoiceControl : TypedControl;
    this.#control = new Control(item, { prefix: this.#prefix, changed: () => this.#changed(), enter: () => this.#enter() });
    this.#rescueFocus();
    response.replaceChildren(...this.#control.nodes);
    ask.scrollTop = 0;
    practice.hidden = !item.practice;
    this.#showConditions(item);
    unsure.checked = unsure.disabled = response.disabled = confirm.hidden = false;
    confirm.textContent = t("item.confirm");
    this.#changed();
    // A phone's keyboard would cover the item before it is read.
    if (this.#host.focusesField && !matchMedia("(pointer: coarse)").matches) this.#control.focus?.();
    this.stimulus.show(item, () => {
      if (this.#step === "loading") this.#step = "answering";
      requestAnimationFrame(() => watch.start(isShown(this.stimulus.question), () => watch === this.watch && this.#countdown.start()));
    });
  }

  clear() {
    this.#step = "loading";
    this.#control = null;
    this.#countdown.show(null);
    this.stimulus.clear();
  }

  /** The answer can no longer change. */
  lock() {
    const { response, confirm, unsure } = this.#parts;
    this.#step = "locked";
    this.#scale.close();
    confirm.textContent = t("item.next");
    confirm.setAttribute("aria-disabled", "false");
    confirm.hidden = !this.#host.next;
    if (confirm.hidden) this.#rescueFocus();
    else confirm.focus({ preventScroll: true });
    unsure.disabled = response.disabled = true;
  }

  /** @param {Marks} marks */
  mark(marks) {
    this.#keyShown = marks.right.length > 0;
    this.#control?.mark(marks);
  }

  /** @param {Verdict} verdict */
  showVerdict({ choice, text, key, correct, points, assisted }) {
    const stored = choice ?? text ?? "";
    this.mark({ stored, right: correct ? [key, stored] : [key], wrong: !correct });
    const wording = correct ? "verdict.right" : points ? "verdict.partly" : stored ? "verdict.wrong" : "verdict.timeout";
    const values = { key: el("span", {}, ...richText(key, [])), points: points?.toFixed(2) };
    const verdict = el("span", {}, ...pieces(wording, values));
    this.say(assisted ? el("span", {}, ...pieces("verdict.assisted", { verdict })) : verdict, correct ? "s-good" : "s-bad");
    this.#bringIntoView(".s-right, .s-typed");
  }

  /** @param {string | Node} message */
  say(message, tone = "") {
    this.#parts.verdict.replaceChildren(message);
    this.#parts.verdict.className = `s-verdict ${tone}`;
  }

  /**
   * Whether the key was used.
   * @param {KeyboardEvent} event
   */
  key(event) {
    const { key, code, target } = event;
    if (this.#step === "rating") return this.#scale.key(event);
    if (key === "Enter") {
      // Another button keeps its Enter while it has the keyboard's focus, but not just for having been clicked.
      if (target === this.#tabbedTo && target !== this.#parts.confirm && closest(event, "button, a, summary")) return false;
      if (!event.repeat) this.#enter();
      return true;
    }
    if (this.#control?.takes?.(event)) return false;
    if (this.#control?.key?.(key)) return true;
    // Some keyboards need Shift to type a digit at all.
    const shiftedDigit = event.shiftKey && !/^[1-9]$/.test(key) ? Number(code.replace("Digit", "")) : 0;
    const problem = this.#problems[shiftedDigit - 1];
    if (problem) this.#flag(problem);
    else if (key.toLowerCase() === "u") this.#parts.unsure.click();
    else if (key.toLowerCase() === "f") this.#flag();
    else return this.stimulus.zoom.key(key);
    return true;
  }

  get #problems() {
    return problemsFor({ keyShown: this.#keyShown, hasChoices: this.#hasChoices });
  }

  /** @param {Item} item */
  #showConditions(item) {
    const { screening, hint } = this.#parts;
    screening.hidden = !item.screening;
    hint.hidden = !item.hint;
    hint.replaceChildren(...pieces("item.hint", { answer: el("strong", {}, item.hint) }));
    this.#asksConfidence = Boolean(item.asks_confidence);
    this.#scale.close();
    this.#countdown.show(item);
  }

  #changed() {
    this.#parts.confirm.setAttribute("aria-disabled", String(!this.#control?.given));
    this.say("");
    if (this.#control?.given) this.#bringIntoView(":has(> :checked), .s-typed");
  }

  /** @param {string} selector A part of the response control. */
  #bringIntoView(selector) {
    const { response, actions } = this.#parts;
    // Where the buttons stick to the foot of the window, they cover that much of it.
    response.style.setProperty("--actions-height", `${actions.offsetHeight}px`);
    response.querySelector(selector)?.scrollIntoView({ block: "nearest" });
  }

  /** A control that is removed or disabled would take the keyboard's focus with it. */
  #rescueFocus() {
    if (this.#parts.response.contains(document.activeElement)) this.stimulus.question.focus({ preventScroll: true });
  }

  #enter() {
    if (this.#step === "locked") return this.#host.next?.();
    const given = this.#control?.given;
    if (this.#step !== "answering" || !given) return;
    // A browser may hold a timer back.
    if (this.#countdown.hasRunOut) return this.#timeOut();
    if (this.#control?.objection) {
      this.say(this.#control.objection, "s-objection");
      return this.#control.focus?.();
    }
    const answer = this.#finish(given);
    if (!this.#asksConfidence) return this.#send(answer);
    this.#step = "rating";
    this.#scale.ask((confidence) => this.#send({ ...answer, confidence }));
    this.#parts.response.disabled = true;
    this.say(t("confidence.question"));
  }

  #timeOut() {
    if (this.#step !== "answering") return;
    this.say(t("clock.ran_out"), "s-objection");
    this.#send(this.#finish({ timed_out: true }));
  }

  /**
   * Stops the clock, so that rating an answer takes none of its time.
   * @param {Given | {timed_out: true}} given
   * @returns {Answer}
   */
  #finish(given) {
    this.#countdown.stop();
    return {
      ...given,
      seconds: this.#countdown.seconds ?? this.watch.seconds,
      unsure: this.#parts.unsure.checked,
      shown_width: this.stimulus.shownWidth,
      screen_width: innerWidth,
      tab_leaves: this.watch.leaves,
    };
  }

  /** @param {Answer} answer */
  #send(answer) {
    this.#countdown.forget();
    this.#host.confirm(answer);
  }

  /** @param {Problem} [problem] */
  #flag(problem) {
    this.#host.withTicket((ticket) => {
      if (problem) this.say(sendFlag(ticket, problem));
      else openFlagDialog(this.#problems, (picked, comment) => this.say(sendFlag(ticket, picked, comment)));
    });
  }
}
