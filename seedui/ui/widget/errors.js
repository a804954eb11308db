// The ways in which a call fails. Any other error counts as a lost connection.

import { t } from "./text.js";

/** seedui said no, and would say so again. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   * @param {"" | "unknown" | "withdrawn" | "namesake" | "closed" | "study_begun"} [code]
   */
  constructor(status, detail, code = "") {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

/** seedui can't do it now, and trying again may help. */
export class ServerBusy extends Error {}

/** @param {unknown} error */
export const codeOf = (error) => (error instanceof Refusal ? error.code : "");

/** @param {unknown} error */
export const explain = (error) =>
  error instanceof Refusal || error instanceof ServerBusy ? error.message : t("page.unreachable");
