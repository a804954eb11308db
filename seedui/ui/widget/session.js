// One person's way through their items, kept in step with the server. It decides what is due, and draws nothing.

/** @import { Screen } from "./screens/screen.js" */
/** @import { Answer, Saved, Scored, Task, Upcoming } from "./types.js" */
import { api } from "./client.js";
import { Entrance } from "./entrance.js";
import { explain, Refusal } from "./errors.js";
import { fromAddress, identity, IN_STUDY, storage } from "./identity.js";
import { ItemQueue } from "./queue.js";
import { outbox } from "./saving.js";
import { backupWait } from "./screens/ending.js";
import { t } from "./text.js";

/**
 * @typedef {object} Display
 * @property {(screen: Screen) => void} showScreen
 * @property {(item: Task) => void} showItem
 * @property {() => void} update Anything else of the session has changed.
 */

const RENEW_AFTER_MS = 30_000;
const LONGEST_BLANK_MS = 2000;

export class Session {
  subset = "";
  queue = new ItemQueue(api, outbox);
  /** @type {Upcoming | null} The server's last word on this person. */
  latest = null;
  /** @type {Scored} */
  scored = {};
  /** @type {Task | null} The item on screen. */
  item = null;

  #display;
  #confirmed = false;
  #shownAnything = false;
  /** @type {Screen | null} Shown in place of the way in, once someone has left. */
  #farewell = null;
  /** @type {string | undefined} The ticket of an unanswered item that is still drawn, though the session has begun anew. */
  #interrupted;
  #syncing = false;
  /** @type {{strict: boolean} | null} A sync that was asked for during another. */
  #again = null;
  #timer = 0;
  /** @type {Entrance} */
  #entrance = new Entrance({
    show: (screen) => this.#showScreen(screen),
    isBlank: () => !this.#shownAnything,
    welcomed: () => {
      this.#display.update();
      if (this.#farewell) this.#showScreen(this.#farewell);
      else if (this.latest && !this.item) this.sync();
    },
  });

  /** @param {Display} display */
  constructor(display) {
    this.#display = display;
  }

  get study() {
    return this.#entrance.study;
  }

  start() {
    this.#entrance.start();
    this.restart();
    setTimeout(() => this.#shownAnything || this.#display.showScreen({ name: "connecting", reason: t("page.slow") }), LONGEST_BLANK_MS);
  }

  restart(subset = this.subset) {
    this.subset = subset;
    this.queue = new ItemQueue(api, outbox);
    if (this.item && !this.#confirmed) this.#interrupted = this.item.ticket;
    this.latest = this.item = null;
    this.scored = {};
    if (identity.token) this.#farewell = null;
    this.#display.update();
    if (identity.isConfirmed) this.sync();
    else if (this.#farewell) this.#showScreen(this.#farewell);
    else this.#entrance.enter();
  }

  /** The page has come back into view, and anything may have happened meanwhile: a sign-in, say. */
  refresh() {
    if (identity.token) this.sync({ strict: true });
    else if (!IN_STUDY) this.restart();
  }

  /** @param {string} ticket */
  answeredElsewhere(ticket) {
    this.queue.remove({ ticket });
    this.#display.update();
    if (this.item?.ticket === ticket && !this.#confirmed) this.advance();
  }

  /** @param {() => void} erased Called before the screen changes. */
  async withdraw(erased) {
    await api("withdraw", { body: {} });
    erased();
    this.#forgetErased();
  }

  /**
   * Resolves with the server's reply, or with null where it did not come.
   * @param {Task} item
   * @param {Answer} answer
   */
  confirm(item, answer) {
    this.#confirmed = true;
    this.queue.remove(item);
    const saved = outbox.add("answers", { ticket: item.ticket, ...answer });
    this.#display.update();
    return saved;
  }

  advance() {
    if (this.queue.items.length) return this.#showItem(this.queue.items[0]);
    this.#showScreen({ name: "saving" });
    this.sync();
  }

  /** @param {Saved} reply */
  saved(reply) {
    this.takeScore(reply);
    this.#display.update();
    if (reply.answered_before || reply.closed) this.sync({ strict: true });
    else if (this.queue.isLow) this.sync();
  }

  /** Working on one item for long is activity too, and renews the lease. */
  noteActivity() {
    if (this.item && Date.now() - this.queue.fetchedAt > RENEW_AFTER_MS) this.sync();
  }

  /** With `strict`, the item on screen goes too if it is no longer due: another tab may have answered it. */
  async sync({ strict = false } = {}) {
    if (!identity.isConfirmed) return;
    if (this.#syncing) {
      this.#again = { strict: strict || Boolean(this.#again?.strict) };
      return;
    }
    const { queue } = this;
    this.#syncing = true;
    this.#again = null;
    clearTimeout(this.#timer);
    let wait = 0;
    try {
      const reply = await queue.fetch(this.subset);
      if (queue === this.queue) wait = this.#fetched(reply, strict);
    } catch (error) {
      if (queue === this.queue) wait = this.#failed(error);
    }
    this.#syncing = false;
    if (this.#again) this.sync(this.#again);
    else if (wait) this.#timer = setTimeout(() => this.sync(), wait * 1000);
  }

  /**
   * @param {Upcoming} reply
   * @param {boolean} strict
   * @returns {number} The seconds after which to ask again, or 0 where the screen won't change by itself.
   */
  #fetched(reply, strict) {
    this.latest = reply;
    this.takeScore(reply);
    // What is said of the item on screen can change, as when its key was seen on another page.
    // A ticket is one person's, so the work on an item outlasts a new name, and never passes to someone else.
    const drawn = this.item?.ticket ?? this.#interrupted;
    this.item = this.queue.items.find(({ ticket }) => ticket === drawn) ?? this.item;
    this.#interrupted = undefined;
    this.#display.update();
    if (this.item && (!strict || this.#confirmed || this.queue.has(this.item))) return 0;
    if (this.queue.items.length) {
      this.#showItem(this.queue.items[0]);
      return 0;
    }
    if (reply.state === "working" || outbox.status().unsent) {
      this.#showScreen({ name: "saving" });
      return 1;
    }
    if (reply.completion === null) {
      this.#showScreen(backupWait(reply));
      return 1;
    }
    if (reply.completion || reply.state === "finished") this.#showScreen({ name: "end", reply, subset: this.subset, planned: reply.planned ?? this.study?.items ?? 0 });
    else this.#showScreen({ name: reply.state });
    if (reply.done) dispatchEvent(new Event("seedui:finished"));
    return reply.done ? 0 : 4;
  }

  /**
   * @param {unknown} error
   * @returns {number} As for `#fetched`.
   */
  #failed(error) {
    if (!(error instanceof Refusal)) {
      if (!this.item) this.#showScreen(this.latest ? { name: "away" } : { name: "connecting", reason: explain(error) });
      return 2;
    }
    this.queue.items = [];
    if (error.code === "withdrawn") this.#forgetErased();
    else if (error.code === "study_begun" && !IN_STUDY) this.#showScreen({ name: "study_begun" });
    else if (error.status === 401 && (IN_STUDY || error.code === "unknown")) this.#leaveUnknown(error.message);
    else this.#showScreen({ name: "refused", reason: error.message });
    return 0;
  }

  #forgetErased() {
    outbox.forget(identity.token);
    this.#farewell = { name: "erased" };
    identity.become(null);
  }

  /** @param {string} reason */
  #leaveUnknown(reason) {
    this.#farewell = fromAddress("t") ? { name: "bad_link", reason } : null;
    if (!IN_STUDY && !this.#farewell) return identity.setAside();
    // The token stays stored, in case the server has the wrong state open for a while.
    identity.token = null;
    this.restart();
  }

  /** @param {Scored} reply */
  takeScore({ accuracy, score, models }) {
    // Replies can overtake each other.
    if (score && score.answered >= (this.scored.score?.answered ?? 0)) this.scored = { accuracy, score, models };
  }

  /** @param {Task} item */
  #showItem(item) {
    const conditions = this.latest?.conditions;
    const briefed = `briefed:${identity.mark}`;
    if (conditions && !item.screening && !storage.get(briefed)) {
      const goOn = () => {
        storage.set(briefed, true);
        this.advance();
      };
      return this.#showScreen({ name: "briefing", conditions, goOn });
    }
    this.item = item;
    this.#confirmed = false;
    this.#shownAnything = true;
    this.#display.showItem(item);
  }

  /** @param {Screen} screen */
  #showScreen(screen) {
    this.#interrupted = undefined;
    this.item = null;
    this.#shownAnything = true;
    this.#display.showScreen(screen);
  }
}
