// The dialogs in which a person gives their name, or leaves the browser to someone else.

/** @import { Naming } from "../types.js" */
import { giveName } from "../client.js";
import { el } from "../dom.js";
import { field, mainButton, openDialog } from "../forms.js";
import { identity } from "../identity.js";
import { t } from "../text.js";
import { nameField, namingForm } from "./joining.js";

export function ownLinkField() {
  const link = el("input", { type: "text", readonly: true, value: identity.link });
  link.onfocus = () => link.select();
  return field(t("help.link"), link);
}

/** @param {() => void} onclick */
const someoneElseButton = (onclick) => el("button", { type: "button", class: "s-button", onclick }, t("leave.someone_else"));

/** @param {{hasAnswered: boolean}} person */
export function openNameDialog({ hasAnswered }) {
  /** @param {Naming} naming */
  const submit = async (naming) => {
    await giveName(naming);
    dialog.close();
  };
  const leave = () => {
    dialog.close();
    openLeaveDialog();
  };
  const buttons = el("div", { class: "s-row" }, mainButton(t("name.save")), hasAnswered && someoneElseButton(leave));
  const form = namingForm(submit, el("p", {}, t("name.text")), nameField(t("name.field"), { required: true }), buttons);
  const dialog = openDialog(t("name.title"), form);
  dialog.querySelector("input")?.focus();
}

export function openLeaveDialog() {
  const leave = () => {
    dialog.close();
    identity.become(null);
  };
  const dialog = openDialog(t("leave.title"), el("p", {}, t("leave.text")), ownLinkField(), someoneElseButton(leave));
}
