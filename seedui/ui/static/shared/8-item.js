// One item on screen: its image, the pick, the confirmation and the verdict.

class ItemView {
  // `onConfirm(item, answer)` resolves with the server's reply or null. `onLeave()` asks for the next item.
  constructor(part, onConfirm, onLeave) {
    Object.assign(this, { part, onConfirm, onLeave, item: null, step: "loading", watch: new Stopwatch() });
    this.zoom = Zoom.of(part.stage);
    part.choices.onchange = (event) => this.pick(Number(event.target.value));
    // The second click of a double click must not skip the verdict.
    part.confirm.onclick = (event) => event.detail > 1 && this.step !== "choosing" ? null : this.enter();
    part.flag.onclick = () => this.flag();
  }

  show(item, queue, withVerdict) {
    const { part } = this;
    const hadFocus = part.choices.contains(document.activeElement);
    Object.assign(this, { item, withVerdict, picked: null, keyShown: false, step: "loading", watch: new Stopwatch() });
    part.question.textContent = item.question;
    part.choices.replaceChildren(
      ...item.choices.map((text, index) =>
        el(
          "label",
          { class: "s-choice", "data-testid": "choice", "data-letter": LETTERS[index] },
          el("input", { type: "radio", name: "choice", value: index, "aria-label": `${LETTERS[index]}: ${text}` }),
          el("span", { class: "s-text" }, text),
        ),
      ),
    );
    part.practice.hidden = !item.practice;
    part.unsure.checked = part.unsure.disabled = part.choices.disabled = false;
    part.confirm.textContent = "Confirm";
    part.confirm.setAttribute("aria-disabled", true);
    this.say("");
    if (hadFocus) part.question.focus({ preventScroll: true });
    this.paint(item, queue);
  }

  async paint(item, queue) {
    const { stage } = this.part;
    let image = queue.image(item);
    while (!image.ready) {
      stage.replaceChildren(el("p", { class: "s-wait" }, "Loading the image…"));
      const lost = !(await image.loaded) && (await request(image.path).then(() => false, (error) => error instanceof Refusal));
      if (!image.ready && !lost) await pause(1);
      if (this.item !== item) return;
      if (lost) {
        stage.replaceChildren(el("p", {}, "This image can't be shown. Please report it, and give your best guess."));
        return this.begin();
      }
      if (!image.ready) image = queue.image(item);
    }
    stage.replaceChildren(image.node);
    this.zoom.reset();
    this.begin();
  }

  begin() {
    const { watch } = this;
    this.step = "choosing";
    requestAnimationFrame(() => watch.start(isShown(this.part.stage)));
  }

  clear() {
    Object.assign(this, { item: null, step: "loading" });
  }

  pick(index) {
    const input = this.part.choices.querySelectorAll("input")[index];
    if (!input || this.step === "confirmed") return;
    this.picked = index;
    input.checked = true;
    input.focus({ preventScroll: true });
    this.part.confirm.setAttribute("aria-disabled", false);
    this.say("");
  }

  async enter() {
    const { item, part } = this;
    if (this.step === "confirmed") return this.onLeave();
    if (this.step !== "choosing" || this.picked === null) return;
    this.step = "confirmed";
    const saved = this.onConfirm(item, {
      choice: LETTERS[this.picked],
      seconds: this.watch.seconds,
      unsure: part.unsure.checked,
      shown_width: part.stage.querySelector("img")?.offsetWidth ?? 0,
      tab_leaves: this.watch.leaves,
    });
    if (!this.withVerdict) return this.onLeave();
    part.confirm.textContent = "Next";
    part.confirm.focus({ preventScroll: true });
    part.unsure.disabled = part.choices.disabled = true;
    const reply = await saved;
    if (this.item !== item) return;
    // With no connection there is no verdict to wait for.
    if (!reply?.key) return this.onLeave();
    this.keyShown = true;
    const choice = (letter) => part.choices.querySelector(`[data-letter="${letter}"]`);
    choice(reply.choice).querySelector("input").checked = true;
    choice(reply.choice).classList.add(reply.correct ? "s-right" : "s-wrong");
    choice(reply.key).classList.add("s-right");
    const verdict = reply.correct ? "✓ Correct" : `✗ Wrong. The answer is ${reply.key}.`;
    this.say(verdict + (reply.assisted ? " (Not counted: you had seen answers to it.)" : ""), reply.correct ? "s-good" : "s-bad");
    choice(reply.key).scrollIntoView({ block: "nearest" });
  }

  say(text, tone = "") {
    this.part.verdict.textContent = text;
    this.part.verdict.className = `s-verdict ${tone}`;
  }

  flag(problem) {
    const done = (text) => this.say(text);
    if (problem) sendFlag(this.item.ticket, problem, "", done);
    else openFlagDialog(this.item.ticket, this.keyShown, done);
  }

  // Whether the key was used.
  key(event) {
    const { key, code, target } = event;
    const index = /^[1-9]$/.test(key) ? key - 1 : /^[a-z]$/i.test(key) ? LETTERS.indexOf(key.toUpperCase()) : -1;
    const problem = event.shiftKey && problemsFor(this.keyShown)[code.replace("Digit", "") - 1];
    if (key === "Enter") {
      // Another button keeps its Enter while it has the keyboard's focus, but not just for having been clicked.
      if (target !== this.part.confirm && target.matches("button, a, summary") && target === ItemView.tabbedTo) return false;
      if (!event.repeat) this.enter();
    } else if (index >= 0 && index < this.item.choices.length) this.pick(index);
    else if (problem && index < 0) this.flag(problem);
    else if (key.toLowerCase() === "u") this.part.unsure.click();
    else if (key.toLowerCase() === "f") this.flag();
    else return this.zoom.key(key);
    return true;
  }

  static tabbedTo = null;
}

addEventListener("keyup", (event) => event.key === "Tab" && (ItemView.tabbedTo = event.target));
addEventListener("pointerdown", () => (ItemView.tabbedTo = null));
