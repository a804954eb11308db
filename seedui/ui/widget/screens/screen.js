// Every screen that is not an item: what the session says of it, and the nodes of its card.

/** @import { NoWork, Stop, Study } from "../types.js" */
/** @import { Ending } from "./ending.js" */
/** @import { Briefing, Consent, Instructions, Returning } from "./joining.js" */
import { el } from "../dom.js";
import { heading } from "../forms.js";
import { identity, IN_STUDY, ROOT } from "../identity.js";
import { t } from "../text.js";
import { endScreen } from "./ending.js";
import { briefingScreen, consentScreen, instructionsScreen, returningScreen } from "./joining.js";
import { returnAdvice } from "./prolific.js";

/**
 * A plain message needs only its name here, and `NAME.title` and `NAME.text` in the catalogue.
 * @typedef {{name: NoWork | Stop | "saving" | "away" | "declined" | "turned_away" | "erased" | "backup_late" | "study_begun"}
 *   | {name: "backing_up", seconds: number}
 *   | {name: "connecting" | "not_admitted" | "refused" | "bad_link", reason: string}
 *   | {name: "returning"} & Returning
 *   | {name: "consent"} & Consent
 *   | {name: "instructions"} & Instructions
 *   | {name: "briefing"} & Briefing
 *   | {name: "end"} & Ending} Screen
 */

/**
 * Screens with the same key are not drawn again, so that asking the server anew moves nothing.
 * @param {Screen} screen
 */
export function screenKey(screen) {
  if (screen.name === "end") return `end ${screen.reply.state} ${screen.subset} ${screen.planned}`;
  if (screen.name === "returning") return `returning ${identity.mark}`;
  if ("reason" in screen) return `${screen.name} ${screen.reason}`;
  return screen.name === "backing_up" ? `backing_up ${screen.seconds}` : screen.name;
}

/**
 * @param {Screen} screen
 * @param {Study | null} study
 * @returns {HTMLElement[]}
 */
export function drawScreen(screen, study) {
  if (screen.name === "returning") return [returningScreen(screen)];
  if (screen.name === "consent") return [consentScreen(screen)];
  if (screen.name === "instructions") return [instructionsScreen(screen)];
  if (screen.name === "briefing") return [briefingScreen(screen)];
  if (screen.name === "end") return endScreen(screen);
  const text = "reason" in screen ? screen.reason : t(`${screen.name}.text`, "seconds" in screen ? { seconds: screen.seconds } : {});
  const advice = returnAdvice(screen.name, study);
  const saysToClose = screen.name === "declined" || screen.name === "erased";
  const nodes = [heading(t(`${screen.name}.title`)), ...(saysToClose && advice.length ? [] : [el("p", {}, text)]), ...advice];
  if (screen.name === "bad_link" || (screen.name === "erased" && !IN_STUDY)) {
    nodes.push(el("p", {}, el("a", { href: ROOT.href }, t("bad_link.afresh"))));
  }
  if (screen.name === "study_begun") nodes.push(el("p", {}, el("a", { href: ROOT.href }, t("study_begun.open"))));
  return nodes;
}
