// The next few items, with their images already decoded, and the time spent on the one that shows.

const AHEAD = 10;

class ItemQueue {
  constructor() {
    Object.assign(this, { items: [], given: new Set(outbox.tickets()), images: new Map(), loading: false });
    Object.assign(this, { reply: null, answered: 0, fetchedAt: 0 });
  }

  async fetch(subset) {
    this.fetchedAt = Date.now();
    const query = new URLSearchParams({ count: AHEAD + outbox.status().unsent, subset });
    const reply = await api(`next?${query}`);
    // The server may not have the latest answers yet.
    for (const ticket of outbox.tickets()) this.given.add(ticket);
    this.items = reply.items.filter((item) => !this.given.has(item.ticket));
    this.answered = reply.answered + reply.items.filter((item) => this.given.has(item.ticket) && !item.practice).length;
    this.reply = reply;
    this.preload();
  }

  remove(item) {
    const waiting = this.items.some((each) => each.ticket === item.ticket);
    this.given.add(item.ticket);
    this.items = this.items.filter((each) => each.ticket !== item.ticket);
    if (waiting && !item.practice) this.answered += 1;
  }

  // `ready` is set once it can be painted at once. A failed load is forgotten, so asking again retries.
  image(item) {
    const path = item.image_url.slice(item.image_url.indexOf("api/v1/"));
    if (!this.images.has(path)) {
      const node = el("img", { alt: "The image that the question is about", "data-testid": "item-image" });
      const image = { node, path, ready: false };
      image.loaded = new Promise((resolve) => {
        // Decoding ahead only saves time. Where it is refused, the browser decodes as it paints.
        const ready = () => resolve((image.ready = true));
        node.onload = () => node.decode().then(ready, ready);
        node.onerror = () => resolve(!this.images.delete(path));
      });
      node.src = new URL(path, ROOT);
      this.images.set(path, image);
    }
    return this.images.get(path);
  }

  // One at a time, so that the nearest image has the whole connection.
  async preload() {
    if (this.loading) return;
    this.loading = true;
    const tried = new Set();
    for (let item; (item = this.items.find((each) => !tried.has(each.image_url))); ) {
      tried.add(item.image_url);
      await this.image(item).loaded;
    }
    for (const path of this.images.keys()) {
      if (!this.items.some((item) => item.image_url.endsWith(path))) this.images.delete(path);
    }
    this.loading = false;
  }
}

class Stopwatch {
  constructor() {
    Object.assign(this, { before: 0, since: null, leaves: 0, started: false });
  }

  start(running) {
    this.started = true;
    this.run(running);
  }

  run(running) {
    if (running && this.started) this.since ??= performance.now();
    else if (this.since !== null) {
      this.before += performance.now() - this.since;
      this.since = null;
      this.leaves += document.hidden;
    }
  }

  get seconds() {
    return (this.before + (this.since === null ? 0 : performance.now() - this.since)) / 1000;
  }
}
