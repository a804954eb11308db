// Answers and flags stay in the browser until the server says that they are as safe as they will get.
// Each has a storage key of its own, so two tabs can't overwrite each other's. Sending twice is harmless.

/** @import { BrowserStorage } from "./storage.js" */
/** @import { Api, Saved } from "./types.js" */
import { Refusal } from "./errors.js";

/**
 * @typedef {object} Entry Stored under a name that starts with `out:`. What an earlier version stored must still be sent.
 * @property {"answers" | "flags"} route
 * @property {{ticket: string} & Record<string, unknown>} body
 * @property {string | null} token
 * @property {number} at
 * @property {string} [receipt] The server's id, once it has the entry but has not backed it up.
 */

/** @typedef {Entry & {name: string}} NamedEntry */

const FIRST_DELAY = 0.5;
const LONGEST_DELAY = 4;
const RECEIPT_DELAY = 1.5;
const MOST_RECEIPTS = 2000;

/** Fires `change` when its status may have changed, and `saved` or `refused` with each reply to the present person. */
export class Outbox extends EventTarget {
  /** Whether the last answer gave way to an earlier one to its item. */
  answeredBefore = false;
  /** @type {Set<string>} */
  #sending = new Set();
  /** @type {Map<string, string>} */
  #refused = new Map();
  /** @type {unknown} */
  #trouble = null;
  #scheduled = false;
  #delay = FIRST_DELAY;
  #storage;
  #api;
  #identity;

  /**
   * @param {BrowserStorage} storage
   * @param {Api} api
   * @param {{token: string | null}} identity
   */
  constructor(storage, api, identity) {
    super();
    this.#storage = storage;
    this.#api = api;
    this.#identity = identity;
  }

  status() {
    const own = this.#entries().filter((entry) => entry.token === this.#identity.token);
    const unsent = own.filter((entry) => !entry.receipt && !this.#refused.has(entry.name));
    return {
      unsent: unsent.length,
      unsentAnswers: unsent.filter((entry) => entry.route === "answers").length,
      notBackedUp: own.filter((entry) => entry.receipt).length,
      refused: own.flatMap((entry) => this.#refused.get(entry.name) ?? []),
      trouble: this.#trouble,
    };
  }

  /** The tickets of the answers that are still here. */
  tickets() {
    return this.#entries().filter((entry) => entry.route === "answers").map((entry) => entry.body.ticket);
  }

  /**
   * Resolves with the server's reply, or with null where the first try failed.
   * @param {Entry["route"]} route
   * @param {Entry["body"]} body
   */
  add(route, body) {
    // An item has one answer, and any number of flags.
    const name = `out:${route}:${route === "answers" ? body.ticket : JSON.stringify(body)}`;
    const earlier = this.#storage.get(name);
    this.answeredBefore = route === "answers" && Boolean(earlier);
    const entry = earlier ?? { route, body, token: this.#identity.token, at: Date.now() };
    this.#storage.set(name, entry);
    return this.#send({ name, ...entry });
  }

  async flush() {
    const due = this.#entries().filter(({ name }) => !this.#sending.has(name) && !this.#refused.has(name));
    const received = due.filter((entry) => entry.receipt);
    for (const token of new Set(received.map((entry) => entry.token))) {
      await this.#checkReceipts(received.filter((entry) => entry.token === token));
    }
    for (const entry of due) {
      if (entry.receipt || !this.#storage.get(entry.name) || this.#sending.has(entry.name)) continue;
      if (!(await this.#send(entry)) && this.#trouble) break;
    }
    this.announce();
    this.#schedule();
  }

  /**
   * The ticket of the answer that another window has just put here, if that is what happened.
   * @param {StorageEvent} event
   */
  ticketAddedBy({ key, newValue }) {
    const start = `${this.#storage.prefix}out:answers:`;
    return newValue && key?.startsWith(start) ? key.slice(start.length) : null;
  }

  /** @param {string | null} token */
  forget(token) {
    for (const entry of this.#entries()) if (entry.token === token) this.#storage.remove(entry.name);
  }

  announce() {
    this.dispatchEvent(new Event("change"));
  }

  /** @returns {NamedEntry[]} */
  #entries() {
    const found = this.#storage.names("out:").map((name) => ({ name, ...this.#storage.get(name) }));
    return found.filter((entry) => entry.body).sort((first, second) => first.at - second.at);
  }

  /**
   * @param {NamedEntry} named
   * @returns {Promise<Saved | null>}
   */
  async #send({ name, ...entry }) {
    this.#sending.add(name);
    const sent = this.#api(entry.route, { body: entry.body, token: entry.token });
    this.announce();
    try {
      const reply = await sent;
      // It may have been erased meanwhile, or settled by another window.
      if (this.#storage.get(name)) {
        if (reply.backed_up) this.#storage.remove(name);
        else this.#storage.set(name, { ...entry, receipt: reply.response_id ?? reply.flag_id });
      }
      this.#recovered();
      if (entry.token === this.#identity.token) {
        if (reply.answered_before) this.answeredBefore = true;
        this.dispatchEvent(new CustomEvent("saved", { detail: reply }));
      }
      return reply;
    } catch (error) {
      this.#failed(error, [name]);
      if (error instanceof Refusal && entry.token === this.#identity.token) this.dispatchEvent(new Event("refused"));
      return null;
    } finally {
      this.#sending.delete(name);
      this.announce();
      this.#schedule();
    }
  }

  /**
   * An answer that the server no longer has was lost with its disk, and goes out again.
   * @param {NamedEntry[]} entries
   */
  async #checkReceipts(entries) {
    try {
      const body = { ids: entries.slice(0, MOST_RECEIPTS).map((entry) => entry.receipt) };
      const { backed_up, missing } = await this.#api("receipts", { body, token: entries[0].token });
      this.#recovered();
      for (const entry of entries) {
        if (backed_up.includes(entry.receipt)) this.#storage.remove(entry.name);
        if (missing.includes(entry.receipt)) {
          delete entry.receipt;
          this.#storage.set(entry.name, entry);
        }
      }
    } catch (error) {
      this.#failed(error, entries.map((entry) => entry.name));
    }
  }

  /**
   * What was refused stays stored and is tried at the next visit: the server may have the wrong state open.
   * @param {unknown} error
   * @param {string[]} names
   */
  #failed(error, names) {
    if (error instanceof Refusal) for (const name of names) this.#refused.set(name, error.message);
    else this.#trouble = error;
  }

  #recovered() {
    this.#trouble = null;
    this.#delay = FIRST_DELAY;
  }

  #schedule() {
    if (this.#scheduled || this.#entries().every(({ name }) => this.#refused.has(name))) return;
    if (this.#trouble) this.#delay = Math.min(this.#delay * 1.5, LONGEST_DELAY);
    const again = () => {
      this.#scheduled = false;
      this.flush();
    };
    this.#scheduled = true;
    setTimeout(again, (this.#trouble ? this.#delay : RECEIPT_DELAY) * 1000);
  }
}
