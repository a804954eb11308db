// Reporting a problem with an item.

import { el } from "../dom.js";
import { field, openDialog } from "../forms.js";
import { outbox } from "../saving.js";
import { t } from "../text.js";

const PROBLEMS = /** @type {const} */ (["unreadable", "unclear", "no_right_choice", "several_right", "wrong_key"]);

/** @typedef {typeof PROBLEMS[number]} Problem */

/** @param {{keyShown: boolean, hasChoices: boolean}} item */
export function problemsFor({ keyShown, hasChoices }) {
  const applies = { unreadable: true, unclear: true, no_right_choice: hasChoices, several_right: hasChoices, wrong_key: keyShown };
  return PROBLEMS.filter((problem) => applies[problem]);
}

/**
 * Returns what to tell the person.
 * @param {string} ticket
 * @param {Problem} problem
 */
export function sendFlag(ticket, problem, comment = "") {
  outbox.add("flags", { ticket, problem, comment });
  return t("flag.sent", { problem: t(`problem.${problem}`).toLowerCase() });
}

/**
 * @param {Problem[]} problems
 * @param {(problem: Problem, comment: string) => void} picked
 */
export function openFlagDialog(problems, picked) {
  const comment = el("textarea", { rows: 2, maxlength: 1000 });
  /** @param {Problem} problem */
  const send = (problem) => {
    dialog.close();
    picked(problem, comment.value);
  };
  const buttons = problems.map((problem, index) =>
    el(
      "button",
      { type: "button", class: "s-choice", onclick: () => send(problem) },
      el("kbd", {}, String(index + 1)),
      t(`problem.${problem}`),
    ),
  );
  const dialog = openDialog(
    t("flag.title"),
    field(t("flag.comment"), comment),
    el("p", { class: "s-muted" }, t("flag.pick")),
    el("div", { class: "s-choices" }, ...buttons),
  );
  dialog.onkeydown = (event) => {
    const problem = problems[Number(event.key) - 1];
    if (event.target === comment || !problem) return;
    event.preventDefault();
    event.stopPropagation();
    send(problem);
  };
}
