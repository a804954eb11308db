// The answering page: which screen shows, and keeping it in step with the server.

class AnswerPage {
  constructor(root) {
    const part = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((node) => [node.dataset.part, node]));
    Object.assign(this, { root, part, study: null, showing: "", syncing: false, again: null, timer: null });
    this.view = new ItemView(part, (item, answer) => this.confirm(item, answer), () => this.advance());
    part.help.onclick = () => openHelp(this.study, () => this.leave("Your answers are erased", "You can close this page."));
    if (part.subset) part.subset.onchange = () => this.restart(part.subset.blur());
    if (part.leave) part.leave.onclick = () => identity.become(null);
    this.listen();
    this.start();
  }

  listen() {
    const { root, part, view } = this;
    const on = (type, act) => addEventListener(type, (event) => root.isConnected && act(event));
    on("seedui:identity", () => this.restart());
    on("seedui:outbox", () => showSaveState(part.save));
    on("seedui:saved", ({ detail }) => this.saved(detail));
    on("online", () => this.sync());
    // Someone who opened the plain link twice, and joined in the other tab, is still one person.
    on("storage", ({ key, newValue }) => {
      const personal = this.way.invite || this.way.prolific_pid;
      if (key === kept.prefix + identity.slot && newValue && !identity.token && !personal) identity.become(JSON.parse(newValue));
    });
    on("resize", () => this.fit());
    on("keydown", (event) => {
      if (!view.item || !isShown(root) || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
      if (view.key(event)) event.preventDefault();
    });
    // Working on one item for long is activity too, and renews the lease.
    for (const type of ["pointerdown", "keydown", "wheel"]) {
      on(type, () => view.item && Date.now() - this.queue.fetchedAt > 30_000 && this.sync());
    }
    let shown = true;
    const turned = () => {
      this.fit();
      view.watch.run(isShown(root));
      if (isShown(root) && !shown) this.sync({ strict: true });
      shown = isShown(root);
    };
    on("visibilitychange", turned);
    new ResizeObserver(turned).observe(root.parentElement);
  }

  // The item takes the rest of the window, whatever stands above it.
  fit() {
    const top = this.root.getBoundingClientRect().top + scrollY;
    if (isShown(this.root)) this.root.style.setProperty("--top", `${Math.ceil(top)}px`);
    this.part.narrow.hidden = innerWidth >= (this.study?.min_screen_width ?? 0);
    this.part.main.hidden = !this.part.narrow.hidden;
  }

  async start() {
    const query = new URLSearchParams(location.search);
    const [invite, pid, study, session] = ["invite", "PROLIFIC_PID", "STUDY_ID", "SESSION_ID"].map((name) => query.get(name) ?? "");
    this.way = { invite, prolific_pid: pid, prolific_study: study, prolific_session: session };
    // A personal link outranks whoever used this browser last.
    if (IN_STUDY && (invite || pid) && !query.get("t")) identity.token = null;
    this.welcomed = IN_STUDY && this.welcome();
    this.restart();
  }

  async welcome() {
    for (;;) {
      try {
        this.study = await api("study");
        return this.fit();
      } catch (error) {
        if (!this.showing) this.card("away", messageScreen("Connecting…", explain(error)));
        await pause(2);
      }
    }
  }

  restart() {
    this.queue = new ItemQueue();
    this.view.clear();
    this.root.classList.toggle("s-joined", Boolean(identity.token));
    showSaveState(this.part.save);
    if (identity.token) this.sync();
    else if (this.farewell) this.card("farewell", this.farewell);
    else if (IN_STUDY) this.enrol();
    else this.card("name", nameScreen());
  }

  leave(title, text) {
    this.farewell = IN_STUDY && messageScreen(title, text);
    identity.become(null);
  }

  // The token stays stored, in case the server has the wrong state open for a while.
  unknown(error) {
    const afresh = el("p", {}, el("a", { href: ROOT }, "Start afresh"));
    const byLink = new URLSearchParams(location.search).has("t");
    this.farewell = byLink && [...messageScreen("This link does not work", error.message), afresh];
    identity.token = null;
    this.restart();
  }

  async enrol() {
    await this.welcomed;
    const { study, way } = this;
    const personal = way.invite || study.access !== "open";
    try {
      if (personal && (await join({ ...way, resume_only: true }))) return;
    } catch (error) {
      this.card("refused", messageScreen("This link does not open the study", explain(error)));
      return error instanceof Refusal || setTimeout(() => this.enrol(), 3000);
    }
    if (study.state !== "working") {
      this.card(study.state, messageScreen(...NO_WORK[study.state]));
      this.welcomed = pause(5).then(() => this.welcome());
      return this.enrol();
    }
    const start = (answers) => join({ ...way, ...answers, consent: Boolean(study.consent) });
    const instruct = () => this.card("instructions", instructionsScreen(study, !personal, start));
    const decline = () => this.card("declined", messageScreen("Nothing was recorded", "You can close this page."));
    if (study.consent) this.card("consent", consentScreen(study, instruct, decline));
    else instruct();
  }

  // With `strict`, the item on screen goes too if it is no longer due: another tab may have answered it.
  async sync({ strict = false } = {}) {
    if (!identity.token) return;
    if (this.syncing) return (this.again = { strict: strict || Boolean(this.again?.strict) });
    const { queue, view } = this;
    Object.assign(this, { syncing: true, again: null });
    clearTimeout(this.timer);
    let wait = 0;
    try {
      await queue.fetch(this.part.subset?.value ?? "");
      if (queue !== this.queue) return;
      const due = queue.items.some((item) => item.ticket === view.item?.ticket);
      if (!view.item || (strict && !due && view.step !== "confirmed")) wait = this.show();
      this.showProgress();
      this.showScore(queue.reply);
    } catch (error) {
      if (queue !== this.queue) return;
      if (error.status === 401) return this.unknown(error);
      if (error instanceof Refusal) return this.card("refused", messageScreen("You can't go on here", error.message));
      wait = 2;
      if (!view.item) this.card("away", messageScreen("Waiting for the connection", "Your answers are kept. This page goes on by itself."));
    } finally {
      this.syncing = false;
      if (this.again) this.sync(this.again);
      else if (wait) this.timer = setTimeout(() => this.sync(), wait * 1000);
    }
  }

  // Returns the seconds after which to ask the server again, where the screen may change by itself.
  show() {
    const { items, reply } = this.queue;
    if (items.length) return this.showItem(items[0]);
    if (reply.state === "working" || outbox.status().unsent || reply.completion === null) {
      this.card("saving", messageScreen("Saving your answers…", "Please keep this page open for a moment."));
      return 1;
    }
    const subset = this.part.subset?.value;
    const ended = reply.completion || reply.state === "finished";
    const screen = ended ? endScreen(reply, subset) : messageScreen(...NO_WORK[reply.state]);
    this.card(`${reply.state} ${Boolean(ended)} ${subset}`, screen);
    if (reply.done) dispatchEvent(new Event("seedui:finished"));
    return reply.done ? 0 : 4;
  }

  showItem(item) {
    this.part.card.hidden = true;
    this.part.work.hidden = false;
    this.showing = "item";
    this.view.show(item, this.queue, item.practice || this.queue.reply.feedback === "instant");
    this.showProgress();
    if (scrollY && this.part.stage.getBoundingClientRect().top < 0) this.part.stage.scrollIntoView();
    return 0;
  }

  card(name, nodes) {
    const { card, work } = this.part;
    this.view.clear();
    if (name === this.showing) return;
    this.showing = name;
    work.hidden = true;
    card.hidden = false;
    card.replaceChildren(...nodes);
    card.querySelector(name === "name" ? "input" : "h2").focus({ preventScroll: true });
    this.fit();
  }

  confirm(item, answer) {
    this.queue.remove(item);
    const saved = outbox.add("answers", { ticket: item.ticket, ...answer });
    this.showProgress();
    return saved;
  }

  saved(reply) {
    this.showScore(reply);
    if (this.queue.items.length < AHEAD - 3) this.sync();
  }

  advance() {
    if (this.queue.items.length) return this.showItem(this.queue.items[0]);
    this.card("saving", messageScreen("Saving your answers…", "Please keep this page open for a moment."));
    this.sync();
  }

  showProgress() {
    const { part, queue } = this;
    const { total, name } = queue.reply;
    part.count.textContent = total ? `${queue.answered} of ${total}` : "";
    Object.assign(part.progress, { max: total || 1, value: queue.answered, hidden: !total });
    if (part.leave) part.leave.textContent = `Not ${name}?`;
  }

  showScore({ accuracy, score }) {
    const { part, queue } = this;
    // Replies can overtake each other.
    if (!score || score.answered < (queue.scored ?? 0)) return;
    queue.scored = score.answered;
    part.score.hidden = false;
    part.accuracy.textContent = percent(accuracy);
    const subsets = Object.entries(score.subsets).map(([name, each]) => `${name} ${each.right}/${each.answered}`);
    part.subsets.textContent = [`${score.right}/${score.answered}`, ...(subsets.length > 1 ? subsets : [])].join(" · ");
  }
}

window.seedui = {
  answerPage: (element) => new AnswerPage(element.querySelector(".s-answer")),
  api, cardForm, el, explain, identity, isShown, isTyping, joinForm, kept, mainButton, nameField,
  openDialog, openFlagDialog, outbox, request, Stopwatch, whileShown, Zoom,
};

// Gradio's client has no hook for headers, and its events must say who is asking.
if (!IN_STUDY) {
  const plainFetch = window.fetch;
  window.fetch = (input, options) => {
    const url = new URL(input.url ?? input, location.href);
    if (url.origin !== location.origin || !url.pathname.includes("/gradio_api/")) return plainFetch(input, options);
    const headers = new Headers(options?.headers ?? input.headers);
    const own = { ...identity.headers(), "x-seedui-token": identity.token ?? "" };
    for (const [name, value] of Object.entries(own)) headers.set(name, value);
    return plainFetch(input, { ...options, headers });
  };
}
