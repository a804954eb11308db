// The parts that cards and dialogs are made of.

/** @import { Child } from "./dom.js" */
import { el } from "./dom.js";
import { explain } from "./errors.js";
import { t } from "./text.js";

/** @param {string} text */
export const heading = (text) => el("h2", { tabindex: -1 }, text);

/** @param {string} text */
export const mainButton = (text) => el("button", { class: "s-button s-primary" }, text);

/**
 * @param {string} label
 * @param {HTMLElement} input
 */
export const field = (label, input) => el("label", { class: "s-field" }, label, input);

/**
 * A form that can't be sent twice at once, and shows why it failed.
 * @param {(values: Record<string, string>) => unknown} submit
 * @param {Child[]} children
 */
export function cardForm(submit, ...children) {
  const problem = el("p", { class: "s-bad", role: "alert" });
  const form = el("form", {}, ...children, problem);
  let busy = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await submit(Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)])));
    } catch (error) {
      problem.textContent = explain(error);
    }
    busy = false;
  };
  return form;
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function openDialog(title, ...children) {
  const close = el("button", { type: "button", class: "s-button", onclick: () => dialog.close() }, t("page.close"));
  const header = el("header", {}, el("h2", {}, title), close);
  /** @type {HTMLDialogElement} */
  const dialog = el("dialog", { class: "s s-dialog", "aria-label": title }, header, ...children);
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
