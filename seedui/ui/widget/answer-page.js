// The answering page, in `answer/answer.html`: it draws what the session says, and tells it what the person does.

/** @import { Screen } from "./screens/screen.js" */
/** @import { Display } from "./session.js" */
/** @import { Answer, ModelAnswer, Task } from "./types.js" */
import { isShortcut, isShown, part, prose, watchShown } from "./dom.js";
import { identity } from "./identity.js";
import { ImageCache } from "./item/images.js";
import { PageWatch } from "./item/page-signs.js";
import { ItemView } from "./item/view.js";
import { outbox } from "./saving.js";
import { Bar } from "./screens/bar.js";
import { LiveModel } from "./screens/live-model.js";
import { rivalsTable } from "./screens/rivals.js";
import { drawScreen, screenKey } from "./screens/screen.js";
import { Session } from "./session.js";

/** The screens that lead to items. Any other says something that a narrow window must not hide. */
const NEED_WIDTH = ["consent", "instructions", "briefing", "waiting", "paused"];

/** The screens that give the contact themselves, or are gone in a moment. */
const NO_CONTACT = ["instructions", "saving"];

/** @implements {Display} */
export class AnswerPage {
  /** @type {Session} */
  #session = new Session(this);
  #images = new ImageCache(() => this.#session.queue.items);
  #screenKey = "";
  /** @type {Screen["name"] | null} Null while an item shows. */
  #screen = null;
  /** @type {ModelAnswer[] | null} Null until the item on screen has its verdict. */
  #modelAnswers = null;
  #root;
  #parts;
  #bar;
  #live;
  #view;
  #pageWatch;

  /** @param {ParentNode} holder */
  constructor(holder) {
    const root = (this.#root = part(holder, "answer", HTMLElement));
    const session = this.#session;
    this.#parts = {
      narrow: part(root, "narrow", HTMLElement),
      contact: part(root, "contact", HTMLElement),
      assisted: part(root, "assisted", HTMLElement),
      rivals: part(root, "rivals", HTMLElement),
      task: part(root, "task", HTMLElement),
      card: part(root, "card", HTMLElement),
      work: part(root, "work", HTMLElement),
    };
    this.#pageWatch = new PageWatch(this.#parts.work);
    this.#bar = new Bar(part(root, "bar", HTMLElement), session);
    this.#live = new LiveModel(part(root, "live-model", HTMLSelectElement), (outcome) => {
      this.#modelAnswers = outcome.model_answers ?? this.#modelAnswers;
      session.takeScore(outcome);
      this.update();
    });
    this.#view = new ItemView(root, {
      images: this.#images,
      focusesField: true,
      confirm: (answer) => this.#confirm(answer),
      withTicket: (use) => session.item && use(session.item.ticket),
      next: () => session.item && session.advance(),
    });
    this.#listen();
    session.start();
  }

  update() {
    const { item, latest, scored } = this.#session;
    const { assisted, rivals, work } = this.#parts;
    const live = this.#live;
    this.#root.classList.toggle("s-joined", identity.isConfirmed);
    this.#bar.update();
    assisted.hidden = !item?.assisted;
    if (latest) live.offer(latest.live_models);
    live.follow(isShown(work) ? item : null, this.#modelAnswers !== null);
    rivals.replaceChildren(...live.note, ...rivalsTable(scored.models ?? [], this.#modelAnswers ?? [], live.name));
    this.#arrange();
    this.#images.preload();
  }

  /** @param {Task} item */
  showItem(item) {
    this.#screenKey = "";
    this.#screen = null;
    this.#modelAnswers = null;
    this.#parts.card.hidden = true;
    this.#parts.work.hidden = false;
    this.#view.show(item);
    if (item.watched) this.#pageWatch.start();
    else this.#pageWatch.stop();
    this.update();
    this.#fit();
    this.#scrollToStart();
  }

  /** @param {Screen} screen */
  showScreen(screen) {
    const { card, work } = this.#parts;
    this.#view.clear();
    this.#pageWatch.stop();
    const { study } = this.#session;
    const key = `${screenKey(screen)} ${study?.access === "prolific"}`;
    if (key === this.#screenKey) return;
    this.#screenKey = key;
    this.#screen = screen.name;
    work.hidden = true;
    card.hidden = false;
    card.replaceChildren(...drawScreen(screen, study));
    card.querySelector("h2")?.focus({ preventScroll: true });
    this.update();
    this.#fit();
    this.#scrollToStart();
  }

  /** @param {Answer} answer */
  async #confirm(answer) {
    const session = this.#session;
    const { item, latest } = session;
    if (!item) return;
    const saved = session.confirm(item, { ...answer, ...this.#pageWatch.signs });
    // After a timeout the page waits, or someone who has stepped away would lose every item.
    const waits = "timed_out" in answer;
    const hasVerdict = !("image_missing" in answer) && (item.practice || latest?.feedback === "instant");
    if (!waits && !hasVerdict) return session.advance();
    this.#view.lock();
    const reply = await saved;
    if (session.item?.ticket !== item.ticket) return;
    // With no connection there is no verdict to wait for.
    if (!reply?.key) return waits || session.advance();
    this.#modelAnswers = reply.model_answers ?? [];
    this.update();
    this.#view.showVerdict(reply);
  }

  #listen() {
    const root = this.#root;
    const session = this.#session;
    /** @type {(source: EventTarget, type: string, act: (event: any) => unknown) => void} */
    const on = (source, type, act) => source.addEventListener(type, (event) => root.isConnected && act(event));
    on(identity, "change", () => session.restart());
    on(outbox, "saved", ({ detail }) => session.saved(detail));
    on(window, "online", () => session.sync());
    on(outbox, "refused", () => session.sync());
    on(window, "focus", () => session.item && session.refresh());
    for (const type of ["seedui:looked", "seedui:signed-in"]) on(window, type, () => session.sync());
    on(window, "storage", (event) => {
      identity.followOtherWindow(event);
      const ticket = outbox.ticketAddedBy(event);
      if (ticket) session.answeredElsewhere(ticket);
    });
    on(window, "resize", () => this.#fit());
    on(window, "keydown", (event) => {
      if (session.item && isShown(this.#parts.work) && isShortcut(event) && this.#view.key(event)) event.preventDefault();
    });
    for (const type of ["pointerdown", "keydown", "wheel"]) on(window, type, () => session.noteActivity());
    let wasShown = true;
    watchShown(root, (shown) => {
      this.#fit();
      if (shown && !wasShown) session.refresh();
      wasShown = shown;
    });
  }

  /** The item takes the rest of the window, whatever stands above it. */
  #fit() {
    const top = this.#root.getBoundingClientRect().top + scrollY;
    if (isShown(this.#root)) this.#root.style.setProperty("--top", `${Math.ceil(top)}px`);
    this.#arrange();
  }

  /** The notice of a narrow window stands in for the task, and the contact goes with any dead end. */
  #arrange() {
    const screen = this.#screen;
    const narrow = innerWidth < (this.#session.study?.min_screen_width ?? 0) && (!screen || NEED_WIDTH.includes(screen));
    this.#parts.narrow.hidden = !narrow;
    this.#parts.task.hidden = narrow;
    this.#view.watch.run(isShown(this.#parts.work));
    this.#showContact(narrow || (screen !== null && !NO_CONTACT.includes(screen)));
  }

  /** @param {boolean} wanted */
  #showContact(wanted) {
    const text = this.#session.study?.html.contact;
    const { contact } = this.#parts;
    contact.hidden = !(wanted && text);
    if (text && !contact.childElementCount) contact.append(prose(text));
  }

  #scrollToStart() {
    if (isShown(this.#root) && this.#root.getBoundingClientRect().top < 0) this.#root.scrollIntoView();
  }
}
