// The dialogs in which a person gives their name, or leaves the browser to someone else.

import { giveName } from "../client.js";
import { el } from "../dom.js";
import { cardForm, field, mainButton, openDialog } from "../forms.js";
import { identity } from "../identity.js";
import { t } from "../text.js";
import { nameField } from "./joining.js";

export function ownLinkField() {
  const link = el("input", { type: "text", readonly: true, value: identity.link });
  link.onfocus = () => link.select();
  return field(t("help.link"), link);
}

/** @param {() => void} close */
function someoneElseButton(close) {
  const leave = () => {
    close();
    identity.become(null);
  };
  return el("button", { type: "button", class: "s-button", onclick: leave }, t("leave.someone_else"));
}

/** @param {{hasAnswered: boolean}} person */
export function openNameDialog({ hasAnswered }) {
  /** @param {Record<string, string>} values */
  const submit = async ({ name }) => {
    await giveName(name);
    dialog.close();
  };
  const buttons = el("div", { class: "s-row" }, mainButton(t("name.save")), hasAnswered && someoneElseButton(() => dialog.close()));
  const form = cardForm(submit, el("p", {}, t("name.text")), nameField(t("name.field"), { required: true }), buttons);
  const dialog = openDialog(t("name.title"), form);
  dialog.querySelector("input")?.focus();
}

export function openLeaveDialog() {
  /** @type {HTMLDialogElement} */
  const dialog = openDialog(t("leave.title"), el("p", {}, t("leave.text")), ownLinkField(), someoneElseButton(() => dialog.close()));
}
