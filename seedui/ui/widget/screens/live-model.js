// The owner's switch for a live model, which is then asked each item on screen. Only the owner sees it, so it is in English.

/** @import { LiveOutcome, Task, Upcoming } from "../types.js" */
import { api } from "../client.js";
import { el } from "../dom.js";
import { Refusal } from "../errors.js";
import { tabStorage } from "../identity.js";
import { pause } from "../time.js";

const POLL_SECONDS = 0.5;

export class LiveModel {
  /** @type {NonNullable<Upcoming["live_models"]>} */
  #offered = [];
  /** @type {{ticket: string, model: string} | null} */
  #question = null;
  /** @type {LiveOutcome} */
  #outcome = {};
  #hasVerdict = false;
  #select;
  #changed;

  /**
   * @param {HTMLSelectElement} select
   * @param {(outcome: LiveOutcome) => void} changed
   */
  constructor(select, changed) {
    this.#select = select;
    this.#changed = changed;
    select.addEventListener("change", () => {
      select.blur();
      // For this tab alone, so that a later visit spends nothing unasked.
      tabStorage.set("live-model", select.value);
      changed({});
    });
  }

  get name() {
    return this.#offered.find(({ id }) => id === this.#select.value)?.name;
  }

  /** What there is to say in place of its answer. */
  get note() {
    const { pending, failure } = this.#outcome;
    return pending || failure ? [el("p", { class: `s-text ${failure ? "s-bad" : "s-muted"}`, role: "status" }, pending || failure)] : [];
  }

  /** @param {Upcoming["live_models"]} models */
  offer(models = []) {
    if (JSON.stringify(models) === JSON.stringify(this.#offered)) return;
    this.#offered = models;
    const options = models.map(({ id, name }) => new Option(`Ask ${name}`, id, false, id === tabStorage.get("live-model")));
    this.#select.replaceChildren(new Option("Live model: off", ""), ...options);
    this.#select.setAttribute("aria-label", "Live model");
    this.#select.title = "It is asked each item while you read, and shows beside your verdict.";
    this.#select.hidden = !models.length;
  }

  /**
   * @param {Task | null} item The one that is being read.
   * @param {boolean} hasVerdict
   */
  follow(item, hasVerdict) {
    const model = this.#select.value;
    const question = item && model ? { ticket: item.ticket, model } : null;
    this.#hasVerdict = hasVerdict;
    if (JSON.stringify(question) === JSON.stringify(this.#question)) return;
    this.#question = question;
    this.#outcome = {};
    if (question) this.#ask(question);
  }

  /** @param {object} body */
  async #ask(body) {
    let isAsked = false;
    for (; body === this.#question; await pause(POLL_SECONDS)) {
      /** @type {LiveOutcome} */
      let outcome;
      try {
        isAsked ||= Boolean(await api("live-model/ask", { body }));
        if (!this.#hasVerdict || body !== this.#question) continue;
        outcome = await api("live-model/outcome", { body });
      } catch (error) {
        // The bar tells of a lost connection.
        if (!(error instanceof Refusal)) continue;
        outcome = { failure: error.message };
      }
      if (body !== this.#question) return;
      const isNews = JSON.stringify(outcome) !== JSON.stringify(this.#outcome);
      this.#outcome = outcome;
      if (isNews) this.#changed(outcome);
      if (!outcome.pending) return;
    }
  }
}
