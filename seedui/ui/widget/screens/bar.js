// The bar above the item: subset, progress, score, save state and Help.

/** @import { Session } from "../session.js" */
/** @import { Scored } from "../types.js" */
import { part } from "../dom.js";
import { ServerBusy } from "../errors.js";
import { IN_STUDY, storage, PERSONAL_LINK } from "../identity.js";
import { outbox } from "../saving.js";
import { percent, t } from "../text.js";
import { openHelp } from "./help.js";
import { openLeaveDialog, openNameDialog } from "./person.js";

/** @returns {[state: string, text: string]} */
function saveState() {
  const { unsent, unsentAnswers, notBackedUp, refused, trouble } = outbox.status();
  if (unsent && trouble) {
    const what = unsentAnswers ? t("save.answers", { count: unsentAnswers }) : t("save.reports", { count: unsent });
    const answers = t(storage.lasting ? "save.kept" : "save.waiting", { what });
    return ["waiting", t(trouble instanceof ServerBusy ? "save.busy" : "save.offline", { answers })];
  }
  if (unsent) return ["saving", t("save.saving")];
  if (refused.length) return ["refused", t("save.refused", { count: refused.length, reason: refused[0] })];
  if (outbox.answeredBefore) return ["answered-before", t("save.answered_before")];
  return notBackedUp ? ["backing-up", t("save.backing_up")] : ["saved", t("save.saved")];
}

export class Bar {
  #root;
  #session;

  /**
   * @param {HTMLElement} root
   * @param {Session} session
   */
  constructor(root, session) {
    this.#root = root;
    this.#session = session;
    part(root, "help", HTMLElement).onclick = () => openHelp(session);
    part(root, "person", HTMLElement).onclick = () => this.#changePerson();
    const subset = part(root, "subset", HTMLSelectElement);
    subset.addEventListener("change", () => {
      subset.blur();
      session.restart(subset.value);
    });
    outbox.addEventListener("change", () => this.#showSaveState());
  }

  update() {
    const { latest, queue, scored } = this.#session;
    this.#showSaveState();
    this.#showScore(scored);
    // A personal link is the person, so there is nobody else to be.
    part(this.#root, "person", HTMLElement).hidden = !latest || Boolean(PERSONAL_LINK);
    if (!latest) return;
    const { total, name, named, done, subsets = [] } = latest;
    this.#offerSubsets(subsets);
    // A study's task can end early, and "3 of 3" would say that it had been planned so.
    this.#write("count", total ? t(done && IN_STUDY ? "bar.final_count" : "bar.count", { answered: queue.answered, total }) : "");
    const progress = part(this.#root, "progress", HTMLProgressElement);
    Object.assign(progress, { max: total || 1, value: queue.answered, hidden: !total });
    this.#write("person", IN_STUDY ? t("bar.not_you") : t(named ? "bar.leave" : "name.title", { name }));
  }

  /** @param {string[]} names */
  #offerSubsets(names) {
    const select = part(this.#root, "subset", HTMLSelectElement);
    const [all, ...offered] = select.options;
    select.hidden = names.length < 2;
    if (JSON.stringify(offered.map(({ value }) => value)) === JSON.stringify(names)) return;
    select.replaceChildren(all, ...names.map((name) => new Option(name, name, false, name === this.#session.subset)));
  }

  #changePerson() {
    const { latest, scored, queue } = this.#session;
    if (IN_STUDY || latest?.named) openLeaveDialog();
    else openNameDialog({ hasAnswered: Boolean(queue.answered || scored.score?.answered) });
  }

  #showSaveState() {
    const node = part(this.#root, "save", HTMLElement);
    [node.dataset.state, node.textContent] = saveState();
  }

  /** @param {Scored} scored */
  #showScore({ accuracy, score }) {
    part(this.#root, "score", HTMLElement).hidden = !score;
    if (!score) return;
    this.#write("accuracy", `${score.ungraded ? "≥ " : ""}${percent(accuracy)}`);
    const subsets = Object.entries(score.subsets).map(([name, each]) => `${name} ${each.right}/${each.answered}`);
    this.#write("subsets", [`${score.right}/${score.answered}`, ...(subsets.length > 1 ? subsets : [])].join(" · "));
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  #write(name, text) {
    part(this.#root, name, HTMLElement).textContent = text;
  }
}
