// Answers and flags stay in the browser until the server says that they are as safe as they will get.
// Each has a storage key of its own, so two tabs can't overwrite each other's. Sending twice is harmless.

const outbox = {
  sending: new Set(),
  refused: new Map(),
  trouble: null,
  timer: null,
  delay: 0.5,

  entries() {
    const found = kept.names("out:").map((name) => ({ name, ...kept.get(name) }));
    return found.filter((entry) => entry.body).sort((first, second) => first.at - second.at);
  },

  status() {
    const own = this.entries().filter((entry) => entry.token === identity.token);
    return {
      unsent: own.filter((entry) => !entry.receipt && !this.refused.has(entry.name)).length,
      notBackedUp: own.filter((entry) => entry.receipt).length,
      refused: own.map((entry) => this.refused.get(entry.name)).filter(Boolean),
      trouble: this.trouble,
    };
  },

  // Resolves with the server's reply, or with null where the first try failed.
  add(route, body) {
    const name = `out:${route}:${body.ticket}`;
    const earlier = route === "answers" && kept.get(name);
    const entry = earlier || { route, body, token: identity.token, at: Date.now() };
    kept.set(name, entry);
    return this.send({ name, ...entry });
  },

  async send({ name, ...entry }) {
    this.sending.add(name);
    const sent = api(entry.route, { body: entry.body, token: entry.token });
    this.announce();
    try {
      const reply = await sent;
      // A flag may have been replaced meanwhile by one with a comment.
      if (kept.get(name)?.at === entry.at) {
        if (reply.backed_up) kept.remove(name);
        else kept.set(name, { ...entry, receipt: reply.response_id ?? reply.flag_id });
      }
      this.recovered();
      if (entry.token === identity.token) dispatchEvent(new CustomEvent("seedui:saved", { detail: reply }));
      return reply;
    } catch (error) {
      this.failed(error, [name]);
      return null;
    } finally {
      this.sending.delete(name);
      this.announce();
      this.schedule();
    }
  },

  async flush() {
    const due = this.entries().filter(({ name }) => !this.sending.has(name) && !this.refused.has(name));
    const tokens = new Set(due.filter((entry) => entry.receipt).map((entry) => entry.token));
    for (const token of tokens) await this.checkReceipts(due.filter((each) => each.receipt && each.token === token));
    for (const entry of due) {
      if (entry.receipt || !kept.get(entry.name) || this.sending.has(entry.name)) continue;
      if (!(await this.send(entry)) && this.trouble) break;
    }
    this.announce();
    this.schedule();
  },

  // An answer that the server no longer has was lost with its disk, and goes out again.
  async checkReceipts(entries) {
    try {
      const body = { ids: entries.slice(0, 2000).map((entry) => entry.receipt) };
      const { backed_up, missing } = await api("receipts", { body, token: entries[0].token });
      this.recovered();
      for (const entry of entries) {
        if (backed_up.includes(entry.receipt)) kept.remove(entry.name);
        if (missing.includes(entry.receipt)) {
          delete entry.receipt;
          kept.set(entry.name, entry);
        }
      }
    } catch (error) {
      this.failed(error, entries.map((entry) => entry.name));
    }
  },

  // What was refused stays stored and is tried at the next visit: the server may have the wrong state open.
  failed(error, names) {
    if (error instanceof Refusal) for (const name of names) this.refused.set(name, error.message);
    else this.trouble = error;
  },

  recovered() {
    this.trouble = null;
    this.delay = 0.5;
  },

  schedule() {
    if (this.timer || this.entries().every(({ name }) => this.refused.has(name))) return;
    if (this.trouble) this.delay = Math.min(this.delay * 1.5, 4);
    const again = () => {
      this.timer = null;
      this.flush();
    };
    this.timer = setTimeout(again, (this.trouble ? this.delay : 1.5) * 1000);
  },

  tickets() {
    return this.entries().filter((entry) => entry.route === "answers").map((entry) => entry.body.ticket);
  },

  forget(token) {
    for (const entry of this.entries()) if (entry.token === token) kept.remove(entry.name);
  },

  announce() {
    dispatchEvent(new Event("seedui:outbox"));
  },
};

function showSaveState(node) {
  const { unsent, notBackedUp, refused, trouble } = outbox.status();
  const waiting = `${counted(unsent, "answer")} ${kept.lasting ? "kept in this browser" : "waiting. Keep this page open"}`;
  let state = ["saved", "✓ All saved"];
  if (unsent && trouble) state = ["waiting", `${trouble.fromServer ? "Server busy" : "Offline"}: ${waiting}`];
  else if (unsent) state = ["saving", "Saving…"];
  else if (refused.length) state = ["refused", `✗ ${counted(refused.length, "answer")} not accepted: ${refused[0]}`];
  else if (notBackedUp) state = ["backing-up", "✓ Saved, backing up…"];
  [node.dataset.state, node.textContent] = state;
}

addEventListener("online", () => outbox.flush());
addEventListener("storage", () => outbox.announce());
addEventListener("beforeunload", (event) => {
  const { unsent, notBackedUp } = outbox.status();
  if (!kept.lasting && unsent + notBackedUp) event.preventDefault();
});
outbox.flush();
