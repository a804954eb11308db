// One person's next few items, less those that they have answered and the server may not know of yet.

/** @import { Outbox } from "./outbox.js" */
/** @import { Api, Task, Upcoming } from "./types.js" */

const AHEAD = 10;
const REFILL_BELOW = 7;

/** @param {Task} item */
const inProgress = (item) => !item.practice && !item.screening;

export class ItemQueue {
  /** @type {Task[]} */
  items = [];
  answered = 0;
  fetchedAt = 0;
  #api;
  #outbox;
  #given;

  /**
   * @param {Api} api
   * @param {Outbox} outbox
   */
  constructor(api, outbox) {
    this.#api = api;
    this.#outbox = outbox;
    this.#given = new Set(outbox.tickets());
  }

  get isLow() {
    return this.items.length < REFILL_BELOW;
  }

  /** @param {string} subset */
  async fetch(subset) {
    this.fetchedAt = Date.now();
    const query = new URLSearchParams({ count: String(AHEAD + this.#outbox.status().unsent), subset });
    /** @type {Upcoming} */
    const reply = await this.#api(`next?${query}`);
    for (const ticket of this.#outbox.tickets()) this.#given.add(ticket);
    const onTheirWay = reply.items.filter((item) => this.#given.has(item.ticket));
    this.items = reply.items.filter((item) => !this.#given.has(item.ticket));
    this.answered = reply.answered + onTheirWay.filter(inProgress).length;
    return reply;
  }

  /** @param {Task} item */
  has(item) {
    return this.items.some((each) => each.ticket === item.ticket);
  }

  /** @param {{ticket: string}} item */
  remove({ ticket }) {
    if (this.items.some((each) => each.ticket === ticket && inProgress(each))) this.answered += 1;
    this.#given.add(ticket);
    this.items = this.items.filter((each) => each.ticket !== ticket);
  }
}
