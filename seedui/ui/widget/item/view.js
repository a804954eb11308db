// The answering widget: a stimulus, a response control and their buttons, in the markup of `widget/item.html`.
// The page that holds it says which item shows, and what becomes of an answer.

/** @import { Answer, Given, Item, NotGiven, Verdict } from "../types.js" */
/** @import { Problem } from "./flag.js" */
/** @import { ImageCache } from "./images.js" */
import { closest, el, isShown, part } from "../dom.js";
import { storage } from "../identity.js";
import { pieces, t } from "../text.js";
import { Stopwatch } from "../time.js";
import { ChoiceControl } from "./choices.js";
import { ConfidenceScale } from "./confidence.js";
import { Countdown } from "./countdown.js";
import { openFlagDialog, problemsFor, sendFlag } from "./flag.js";
import { Overlay } from "./overlay.js";
import { HINT_SIGN, PointControl } from "./point.js";
import { richText } from "./rich-text.js";
import { Stimulus } from "./stimulus.js";
import { TypedControl } from "./typed.js";

/** @typedef {{stored: string | null, right: string[], wrong: boolean | null}} Marks The stored answer, and as much of the key as may be seen. `wrong` is null while it is ungraded. */

/** @typedef {{prefix: string, stage: HTMLElement, changed: () => void, enter: () => void}} ControlOptions */

/**
 * @typedef {object} ResponseControl One way to answer. Each item gets a new one.
 * @property {Node[]} nodes
 * @property {Given | null} given Null until there is something to confirm.
 * @property {string} [objection] Why what is given can't be confirmed as it stands.
 * @property {(event: KeyboardEvent) => boolean} [key] Whether the key was one of the control's shortcuts.
 * @property {boolean} [takesUsualKeys] Whether a digit, F or U means something else here than on most items.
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

const CONTROLS = { choice: ChoiceControl, list: ChoiceControl, point: PointControl, typed: TypedControl };
/** After a timeout, keys do nothing until there has been none for this long: the person may still be typing. */
const QUIET_MS = 1500;
/** @type {Record<string, number | undefined>} How far each goes, as a share of what is in view. */
const SCROLL_KEYS = { ArrowDown: 0.2, ArrowUp: -0.2, PageDown: 0.8, PageUp: -0.8 };

export class ItemView {
  watch = new Stopwatch();
  /** @type {ResponseControl | null} */
  #control = null;
  /** @type {"loading" | "answering" | "rating" | "skipping" | "locked"} */
  #step = "loading";
  #keyShown = false;
  #asksConfidence = false;
  /** @type {"choice" | "list" | "point" | "typed"} */
  #kind = "choice";
  /** Where the browser keeps this item's answer while it is being rated, for a reload or another tab. */
  #unrated = "";
  #deafUntil = 0;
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
      keys: [...root.querySelectorAll("[data-keys]")],
      hint: part(root, "hint", HTMLElement),
      response: part(root, "response", HTMLFieldSetElement),
      verdict: part(root, "verdict", HTMLElement),
      confirm: part(root, "confirm", HTMLElement),
      unsure: part(root, "unsure", HTMLInputElement),
    });
    this.#prefix = parts.response.dataset.prefix ?? "";
    this.stimulus = new Stimulus(root, host.images, this.#prefix);
    this.#countdown = new Countdown(part(root, "clock", HTMLElement), () => this.#catchUp());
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
    // Before the page hears of another tab's timeout, which would bring the next item under the person's fingers.
    addEventListener("storage", () => this.#catchUp());
  }

  get canConfirm() {
    return this.#step === "answering" && Boolean(this.#control?.given);
  }

  /** @param {Item & {ticket?: string}} item */
  show(item) {
    const { ask, practice, response, confirm, unsure } = this.#parts;
    const watch = (this.watch = new Stopwatch());
    this.#step = "loading";
    this.#keyShown = false;
    this.#unrated = `unrated:${item.ticket}`;
    this.#deafUntil = 0;
    const type = item.answer_type;
    this.#kind = type === "choice" || type === "point" ? type : item.choices.length ? "list" : "typed";
    const { stage } = this.stimulus;
    Overlay.of(stage).reset(item.image_size);
    this.#control = new CONTROLS[this.#kind](item, { prefix: this.#prefix, stage, changed: () => this.#changed(), enter: () => this.#enter() });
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
    this.stimulus.show(item, (whole) => {
      if (this.#step === "loading") this.#open(whole);
      const startClock = () => watch === this.watch && this.#step === "answering" && this.#countdown.start();
      requestAnimationFrame(() => watch.start(isShown(this.stimulus.question), startClock));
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
    // A space that was meant for the field would press the button.
    else (this.#deafUntil ? this.stimulus.question : confirm).focus({ preventScroll: true });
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
    this.mark({ stored, right: correct ? [key, stored] : [key], wrong: correct === null ? null : !correct });
    const shortfall = points ? "verdict.partly" : stored ? "verdict.wrong" : "verdict.timeout";
    const wording = correct ? "verdict.right" : correct === null ? "verdict.ungraded" : shortfall;
    const written = el("span", {}, ...richText(this.#kind === "point" ? t("verdict.box") : key, []));
    // Or the sentence's full stop would read as part of a typed key.
    const quoted = this.#kind !== "typed" ? written : el("span", {}, ...pieces("verdict.typed_key", { key: written }));
    const values = { key: quoted, points: points?.toFixed(2) };
    const verdict = el("span", {}, ...pieces(wording, values));
    const tone = correct ? "s-good" : correct === null ? "s-ungraded" : "s-bad";
    this.say(assisted ? el("span", {}, ...pieces("verdict.assisted", { verdict })) : verdict, tone);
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
    if (this.#isDeaf && key !== "Tab") {
      if (key !== "Enter") this.#deafUntil = performance.now() + QUIET_MS;
      return true;
    }
    if (key === "Enter") {
      // Another button keeps its Enter while it has the keyboard's focus, but not just for having been clicked.
      if (target === this.#tabbedTo && target !== this.#parts.confirm && closest(event, "button, a, summary")) return false;
      if (!event.repeat) this.#enter();
      return true;
    }
    if (this.#control?.takes?.(event)) return false;
    if (this.#control?.key?.(event)) return true;
    // Some keyboards need Shift to type a digit at all.
    const shiftedDigit = event.shiftKey && !/^[1-9]$/.test(key) ? Number(code.replace("Digit", "")) : 0;
    const problem = this.#problems[shiftedDigit - 1];
    if (problem) this.#flag(problem);
    else if (key.toLowerCase() === "u") this.#parts.unsure.click();
    else if (key.toLowerCase() === "f") this.#flag();
    else return this.stimulus.zoom.key(key) || this.#scroll(event);
    return true;
  }

  get #isDeaf() {
    return performance.now() < this.#deafUntil;
  }

  get #problems() {
    return problemsFor({ keyShown: this.#keyShown, hasChoices: this.#kind === "choice" });
  }

  /** @param {Item} item */
  #showConditions(item) {
    const { screening, hint, keys } = this.#parts;
    const shown = this.#kind === "choice" && this.#control?.takesUsualKeys ? "letters" : this.#kind;
    for (const line of keys) line.toggleAttribute("hidden", line.getAttribute("data-keys") !== shown);
    screening.hidden = !item.screening;
    hint.hidden = !item.hint;
    hint.replaceChildren(...pieces("item.hint", { answer: el("strong", {}, this.#kind === "point" ? t("point.hint", { sign: HINT_SIGN }) : item.hint) }));
    this.#asksConfidence = Boolean(item.asks_confidence);
    this.#scale.close();
    this.#countdown.show(item);
  }

  /** @param {boolean} whole Whether every image shows. Where one does not, an answer would be a guess. */
  #open(whole) {
    this.#step = "answering";
    this.#changed();
    if (this.#resumeRating() || whole) return;
    const { response, confirm, unsure } = this.#parts;
    this.#step = "skipping";
    this.#countdown.show(null);
    this.#rescueFocus();
    unsure.disabled = response.disabled = true;
    confirm.textContent = t("item.skip");
    confirm.setAttribute("aria-disabled", "false");
    confirm.hidden = !this.#host.next;
    if (this.#host.next) this.say(t("item.skip_note"), "s-objection");
  }

  #changed() {
    this.#parts.confirm.setAttribute("aria-disabled", String(!this.canConfirm));
    this.say("");
    if (this.#control?.given) this.#bringIntoView(":has(> [type=radio]:checked, > [type=checkbox]:focus), .s-typed");
  }

  /** @param {string} selector A part of the response control. */
  #bringIntoView(selector) {
    const { response, actions } = this.#parts;
    // Where the buttons stick to the foot of the window, they cover that much of it.
    response.style.setProperty("--actions-height", `${actions.offsetHeight}px`);
    response.querySelector(selector)?.scrollIntoView({ block: "nearest" });
  }

  /**
   * A long question scrolls in a box of its own, which a browser's keys reach only while it has the focus.
   * @param {KeyboardEvent} event
   */
  #scroll({ key, target }) {
    const { ask } = this.#parts;
    const movesPick = key.startsWith("Arrow") && target instanceof HTMLInputElement;
    const pages = SCROLL_KEYS[key];
    if (!pages || movesPick) return false;
    const before = ask.scrollTop;
    ask.scrollTop += pages * ask.clientHeight;
    return ask.scrollTop !== before;
  }

  /** A control that is removed or disabled would take the keyboard's focus with it. */
  #rescueFocus() {
    if (this.#parts.response.contains(document.activeElement)) this.stimulus.question.focus({ preventScroll: true });
  }

  #enter() {
    if (this.#isDeaf) return;
    if (this.#step === "locked") return this.#host.next?.();
    if (this.#step === "skipping") return this.#send(this.#finish({ image_missing: true }));
    if (this.#step === "loading" && this.#control?.given) return this.say(t("image.awaited"), "s-objection");
    this.#catchUp();
    const given = this.#control?.given;
    if (this.#step !== "answering" || !given) return;
    if (this.#control?.objection) {
      this.say(this.#control.objection, "s-objection");
      this.#bringIntoView(".s-typed");
      return this.#control.focus?.();
    }
    const answer = this.#finish(given);
    if (!this.#asksConfidence) return this.#send(answer);
    storage.set(this.#unrated, answer);
    this.#resumeRating();
  }

  /** Another tab may have confirmed an answer, and a browser may hold a timer back. */
  #catchUp() {
    if (this.#step !== "answering" || this.#resumeRating() || !this.#countdown.hasRunOut) return;
    this.#deafUntil = performance.now() + QUIET_MS;
    this.say(t("clock.ran_out"), "s-objection");
    this.#send(this.#finish({ timed_out: true }));
  }

  /** Whether there is a confirmed answer to rate. */
  #resumeRating() {
    const answer = this.#asksConfidence && storage.get(this.#unrated);
    if (!answer) return false;
    this.#step = "rating";
    this.#countdown.stop();
    this.#control?.mark({ stored: answer.choice ?? answer.text, right: [], wrong: false });
    this.#scale.ask((confidence) => this.#send({ ...answer, confidence }));
    this.#parts.response.disabled = true;
    this.say(t("confidence.question"));
    return true;
  }

  /**
   * Stops the clock, so that rating an answer takes none of its time.
   * @param {Given | NotGiven} given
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
    if (this.#asksConfidence) storage.remove(this.#unrated);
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
