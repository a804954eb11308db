// The page's words, from a catalogue in `seedui/locales`.

/** @typedef {keyof typeof import("../../locales/en.json")} TextKey */
/** @typedef {Record<string, string | Record<string, string>>} Catalogue */

/** @type {Catalogue} */
let catalogue = {};
let plurals = new Intl.PluralRules("en");

/** @param {Catalogue} chosen */
export function useCatalogue(chosen) {
  catalogue = chosen;
  plurals = new Intl.PluralRules(t("language"));
}

/**
 * A message in pieces, so that a placeholder may hold a node. `count` picks the plural form.
 * @template Value
 * @param {TextKey} key
 * @param {Record<string, Value>} values
 * @returns {(string | Value)[]}
 */
export function pieces(key, values) {
  const entry = catalogue[key];
  const form = typeof entry === "string" ? entry : (entry[plurals.select(Number(values.count))] ?? entry.other);
  return form.split(/\{(\w+)\}/).map((piece, index) => (index % 2 ? values[piece] : piece));
}

/**
 * @param {TextKey} key
 * @param {Record<string, string | number>} [values]
 */
export const t = (key, values = {}) => pieces(key, values).join("");

/** @param {number | null | undefined} share */
export const percent = (share) => (share == null ? "–" : `${(share * 100).toFixed(1)}%`);
