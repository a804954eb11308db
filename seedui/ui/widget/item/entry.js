// What stops a typed answer from being confirmed. The page must know by itself: offline, the server's refusal
// would come when the item is long gone. The patterns follow `items/numerals.py`, and a test holds them to it.

/** @import { Item } from "../types.js" */
import { t } from "../text.js";

export const LONGEST_ANSWER = 500;

const LONE_COMMA = /^[^\p{Nd}.]*(\p{Nd}+),(\p{Nd}+)\P{Nd}*$/u;
const MAY_BE_THOUSANDS = /^[^0]\p{Nd}{0,2},\p{Nd}{3}$/u;
const DIGITS = String.raw`(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+`;
const NUMBER = new RegExp(String.raw`^[-+]?[$€£¥]? ?(?:${DIGITS})(?:e[-+]?\d{1,2})?(?: ?/ ?[1-9]\d*)? ?[%°$€£¥]?\.?$`, "i");

/**
 * With the full-width digits and signs of an input method as plain ones.
 * @param {string} text
 */
const narrowed = (text) => text.replace(/[！-～]/g, (wide) => wide.normalize("NFKC")).replace(/[−–]/g, "-");

/**
 * What to tell the person, or nothing where the entry can be sent.
 * @param {string} entry
 * @param {Pick<Item, "answer_type" | "reads_numbers">} item
 */
export function objectionTo(entry, item) {
  const text = narrowed(entry).trim().replace(/\s+/g, " ");
  const comma = item.reads_numbers && LONE_COMMA.exec(text);
  if (comma) {
    const [, whole, rest] = comma;
    return t(MAY_BE_THOUSANDS.test(`${whole},${rest}`) ? "typed.comma" : "typed.decimal_comma", { whole, rest });
  }
  return item.answer_type === "number" && !NUMBER.test(text) ? t("typed.not_a_number") : "";
}
