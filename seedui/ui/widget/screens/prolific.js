// What someone from Prolific is to do with their submission, where they leave with no paid code.

/** @import { Study } from "../types.js" */
import { el } from "../dom.js";
import { t } from "../text.js";
import { linkBack } from "./ending.js";

/** @type {Record<string, {outcome: string, advice: () => string}>} By the screen's name. */
const LEAVING = {
  declined: { outcome: "declined", advice: () => t("prolific.return") },
  erased: { outcome: "withdrawn", advice: () => t("prolific.return_and_ask") },
  full: { outcome: "no_work", advice: () => t("prolific.return") },
  closed: { outcome: "no_work", advice: () => t("prolific.return") },
  waiting: { outcome: "no_work", advice: () => t("prolific.wait_or_return") },
  paused: { outcome: "no_work", advice: () => t("prolific.wait_or_return") },
};

/**
 * @param {string} screen
 * @param {Study | null} study
 * @returns {HTMLElement[]}
 */
export function returnAdvice(screen, study) {
  const leaving = study?.access === "prolific" && LEAVING[screen];
  if (!leaving) return [];
  const way = study.return_codes[leaving.outcome];
  return [el("p", {}, leaving.advice()), ...(way ? [linkBack(way.url, t("prolific.go_back", { code: way.code }))] : [])];
}
