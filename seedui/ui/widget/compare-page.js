// The answering widget on Compare. The server picks the item, and describes it in `compare/place.html`.

/** @import { Marks } from "./item/view.js" */
/** @import { Answer, Item } from "./types.js" */
import { api, joinAsGuest } from "./client.js";
import { closest, isShortcut, isShown, watchShown } from "./dom.js";
import { codeOf, explain } from "./errors.js";
import { identity } from "./identity.js";
import { ImageCache } from "./item/images.js";
import { Overlay, marksIn } from "./item/overlay.js";
import { enrich } from "./item/rich-text.js";
import { ItemView } from "./item/view.js";
import { outbox } from "./saving.js";
import { t } from "./text.js";

/** @typedef {Item & Marks & {question_id: string}} ComparedItem */
/** @typedef {(event: "input" | "submit", data: {action: string, item?: string}) => void} Trigger Sends a Gradio event. */

/** @type {Record<string, string | undefined>} */
const STEPS = { ArrowLeft: "previous", ArrowRight: "next" };

export class ComparePage {
  /** @type {ComparedItem | null} */
  #item = null;
  /** @type {ItemView | undefined} */
  #view;
  #images = new ImageCache(() => (this.#item ? [this.#item] : []));
  #described = "null";
  /** The server numbers what it draws. */
  #drawing = 0;
  /** @type {Set<string>} The items whose answer is waiting for its ticket. */
  #confirming = new Set();
  #trigger;

  /**
   * @param {HTMLElement} place The block that the server draws anew for each item.
   * @param {Trigger} trigger
   */
  constructor(place, trigger) {
    this.#trigger = trigger;
    const root = place.closest(".s-compare");
    if (!(root instanceof HTMLElement)) throw new Error("Compare's blocks must be inside .s-compare.");
    const redraw = () => {
      this.#checkOrder(place);
      this.#draw(root);
      if (this.#item) enrich(root, this.#item.image_urls);
      if (this.#view) Overlay.of(this.#view.stimulus.stage).draw("answers", marksIn(root));
    };
    new MutationObserver(redraw).observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ["data-item", "data-mark", "data-drawing"] });
    redraw();
    watchShown(place, (shown) => this.#view?.watch.run(shown));
    identity.addEventListener("change", () => place.getClientRects().length && trigger("submit", { action: "redraw" }));
    document.addEventListener("click", (event) => {
      const action = closest(event, ".s-compare [data-action]")?.dataset.action;
      if (action && place.isConnected) trigger(action === "show" ? "input" : "submit", { action, item: this.#item?.question_id });
    });
    document.addEventListener("keydown", (event) => {
      if (this.#item && isShown(place) && isShortcut(event) && this.#key(event)) event.preventDefault();
    });
  }

  /**
   * Gradio may show a reply after a later one, which would leave the page on another item than the server is.
   * @param {HTMLElement} place
   */
  #checkOrder(place) {
    const before = this.#drawing;
    this.#drawing = Number(place.querySelector("[data-drawing]")?.getAttribute("data-drawing") ?? before);
    if (this.#drawing < before) this.#trigger("submit", { action: "redraw" });
  }

  /** @param {HTMLElement} root */
  #draw(root) {
    const described = root.querySelector("[data-item]")?.getAttribute("data-item") ?? "null";
    // Gradio mounts the blocks one by one.
    const mounted = root.querySelector(".s-compare-image") && root.querySelector(".s-compare-form");
    if (!mounted || described === this.#described) return;
    this.#described = described;
    const before = this.#item;
    /** @type {ComparedItem | null} */
    const item = (this.#item = JSON.parse(described));
    if (!item) return;
    const view = (this.#view ??= new ItemView(root, {
      images: this.#images,
      confirm: (answer) => this.#confirm(answer),
      withTicket: (use) => this.#withTicket(use),
    }));
    // A stored answer goes away when someone else takes over the browser.
    if (item.question_id !== before?.question_id || (before.stored && !item.stored)) view.show(item);
    if (item.stored) view.lock();
    view.mark(item);
    this.#images.preload();
  }

  /**
   * Whether the key was used.
   * @param {KeyboardEvent} event
   */
  #key(event) {
    // With nothing to confirm, Enter belongs to whichever of the page's buttons has the focus.
    if (event.key === "Enter" && !this.#view?.canConfirm) return false;
    if (this.#view?.key(event)) return true;
    const action = STEPS[event.key];
    if (action) this.#trigger("submit", { action });
    return Boolean(action);
  }

  /** @param {Answer} answer */
  async #confirm(answer) {
    const id = this.#item?.question_id;
    if (!id || this.#confirming.has(id)) return;
    this.#confirming.add(id);
    await this.#withTicket(async (ticket) => {
      if (this.#item?.question_id === id) this.#view?.lock();
      if (await outbox.add("answers", { ticket, ...answer })) this.#trigger("input", { action: "answered", item: id });
      else this.#view?.say(t("compare.kept"));
    });
    this.#confirming.delete(id);
  }

  /**
   * @param {(ticket: string) => void} use
   * @returns {Promise<void>}
   */
  async #withTicket(use, item = this.#item) {
    if (!item) return;
    try {
      if (!identity.token) await joinAsGuest();
      use((await api(`ticket?${new URLSearchParams({ question_id: item.question_id })}`)).ticket);
    } catch (error) {
      if (codeOf(error) !== "unknown") return this.#view?.say(explain(error));
      identity.setAside();
      await this.#withTicket(use, item);
    }
  }
}
