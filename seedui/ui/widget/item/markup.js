// Finds the images and the maths in a dataset's text. All the rest stays as it is written.

/** @typedef {{tex: string, display: boolean, source: string}} Formula */
/** @typedef {string | {image: number} | Formula} Piece `image` counts from 1. */

const IMAGE_MARK = /<image[ _]?([1-9][0-9]?)>/gi;
/** Some datasets were escaped once too often, and have `\\(` for `\(`. */
const BRACKETED = /^(\\\\?)(?:\((.+?)\1\)|\[(.+?)\1\])/s;
const DOLLARED = /^(\$\$?)((?:\\.|[^\\$])+)\1/s;
const COMMAND = /\\[a-zA-Z]+/;
const WORD_OR_DIGIT = /[a-zA-Z0-9]/;

/**
 * @param {string} text
 * @param {number} images How many the item has. A mark for any other stays text.
 * @returns {Piece[]}
 */
export function piecesOf(text, images) {
  /** @type {Piece[]} */
  const pieces = [];
  let start = 0;
  for (const mark of text.matchAll(IMAGE_MARK)) {
    if (Number(mark[1]) > images) continue;
    pieces.push(...withFormulas(text.slice(start, mark.index)), { image: Number(mark[1]) });
    start = mark.index + mark[0].length;
  }
  return [...pieces, ...withFormulas(text.slice(start))].filter(Boolean);
}

/** @param {string} text */
export const hasMaths = (text) => withFormulas(text).some((piece) => typeof piece !== "string");

/**
 * @param {string} text
 * @returns {(string | Formula)[]}
 */
function withFormulas(text) {
  if (isBareFormula(text)) return [{ tex: text, display: false, source: text }];
  // An attention check quotes a choice, which must look there as it does among the choices.
  const [, before, quoted, after] = /^(.*?“)(.+)(”.*)$/s.exec(text) ?? [];
  if (quoted && isBareFormula(quoted)) return [before, quoted, after].flatMap(withFormulas);
  const pieces = [];
  let start = 0;
  const openings = /\\\$|\$\$?|\\\\?[([]/g;
  for (let opening; (opening = openings.exec(text)); ) {
    const formula = formulaAt(text, opening.index);
    if (!formula) continue;
    pieces.push(text.slice(start, opening.index), formula);
    start = opening.index + formula.source.length;
    // A displayed formula ends its own line.
    if (formula.display) start += text.slice(start).search(/\S|$/);
    openings.lastIndex = start;
  }
  pieces.push(text.slice(start));
  return pieces.map((piece) => (typeof piece === "string" ? piece.replaceAll("\\$", "$") : piece));
}

/**
 * A text that is all TeX with no delimiters, as in the choice `3 \sqrt 2`: no prose, and no path of a file.
 * @param {string} text
 */
const isBareFormula = (text) =>
  COMMAND.test(text) && !/\$|\\[([]|:\\/.test(text) && !/[a-z]{3}/.test(text.replace(/\\[a-zA-Z]+(\{[a-z ]+\})?/g, " "));

/**
 * @param {string} text
 * @param {number} index
 * @returns {Formula | null}
 */
function formulaAt(text, index) {
  const rest = text.slice(index);
  const bracketed = BRACKETED.exec(rest);
  if (bracketed) {
    const [source, backslashes, inline, display] = bracketed;
    return { tex: (inline ?? display).replaceAll(backslashes, "\\"), display: !inline, source };
  }
  const dollared = DOLLARED.exec(rest);
  if (!dollared) return null;
  const [source, dollars, tex] = dollared;
  const display = dollars === "$$";
  const isMaths = display ? /[\\^_=]/.test(tex) : isInlineMaths(text[index - 1] ?? "", tex, rest[source.length] ?? "");
  return isMaths ? { tex, display, source } : null;
}

/**
 * Whether two dollar signs hold maths, or are money: `$21.66 - $32.49`, `10$-20$`, `US$ or HK$`. In doubt they
 * are money, since maths that is left as written can still be read.
 * @param {string} before
 * @param {string} tex
 * @param {string} after
 */
function isInlineMaths(before, tex, after) {
  if (/^\s*\d/.test(tex) && /\d/.test(after)) return false;
  if (COMMAND.test(tex)) return true;
  if (/^\s|\s$/.test(tex) || /\d/.test(after)) return false;
  if (/[\^_=]/.test(tex)) return true;
  const isProse = /^[),.;:/]|\s[a-z]{2,}\s|[-–/,]$/.test(tex);
  return !isProse && !WORD_OR_DIGIT.test(before) && !WORD_OR_DIGIT.test(after);
}
