// The Help dialog: the instructions, the keys, the person's own link, and withdrawing.

/** @import { Session } from "../session.js" */
import { el } from "../dom.js";
import { cardForm, openDialog } from "../forms.js";
import { t } from "../text.js";
import { conditionNotes, instructions } from "./joining.js";
import { ownLinkField } from "./person.js";

/** @param {Session} session */
export function openHelp(session) {
  const name = session.latest?.name;
  const withdrawal = cardForm(
    () => session.withdraw(() => dialog.close()),
    el("p", {}, name ? t("withdraw.named", { name }) : t("withdraw.text")),
    el("button", { class: "s-button s-danger" }, t("withdraw.erase")),
  );
  const dialog = openDialog(
    t("help.title"),
    ...(session.study ? instructions(session.study) : []),
    ...(session.latest?.conditions ? conditionNotes(session.latest.conditions) : []),
    el("p", { class: "s-keys" }, t("help.keys")),
    ownLinkField(),
    el("details", {}, el("summary", {}, t("withdraw.title")), withdrawal),
  );
}
