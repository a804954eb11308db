// Beside the verdict: what each stored model chose, and its running score and the person's on the same items.

/** @import { ModelAnswer, SharedScore } from "../types.js" */
import { el } from "../dom.js";
import { t } from "../text.js";

/** @param {ModelAnswer | undefined} given */
function answerCell(given) {
  if (!given) return el("td");
  if (given.correct === null) return el("td", {}, t("rivals.ungraded", { answer: given.answer ?? "" }));
  const text = t(given.correct ? "rivals.right" : "rivals.wrong", { answer: given.answer ?? t("rivals.no_answer") });
  return el("td", { class: given.correct ? "s-good" : "s-bad", title: text }, text);
}

/**
 * @param {SharedScore | undefined} score
 * @param {"right" | "person_right"} side
 */
function scoreCell(score, side) {
  const atLeast = score?.[side === "right" ? "ungraded" : "person_ungraded"] ? "≥ " : "";
  return el("td", { class: "s-num" }, score ? `${atLeast}${score[side]}/${score.items}` : "–");
}

/**
 * Nothing where no model has an answer in common with the person.
 * @param {SharedScore[]} scores
 * @param {ModelAnswer[]} answers To the item on screen, once the person has answered it.
 * @param {string} [first] The model that heads the table.
 */
export function rivalsTable(scores, answers, first) {
  const names = [...new Set([...scores, ...answers].map(({ name }) => name))].sort();
  names.sort((one, other) => Number(other === first) - Number(one === first));
  if (!names.length) return [];
  const head = el(
    "tr",
    {},
    el("th", { scope: "col" }, t("score.same_items")),
    el("th", { scope: "col" }, t("rivals.chose")),
    el("th", { scope: "col", class: "s-num" }, t("rivals.model")),
    el("th", { scope: "col", class: "s-num" }, t("score.you")),
  );
  const rows = names.map((name) => {
    const score = scores.find((each) => each.name === name);
    const given = answers.find((each) => each.name === name);
    const label = el("th", { scope: "row", title: name }, name);
    return el("tr", {}, label, answerCell(given), scoreCell(score, "right"), scoreCell(score, "person_right"));
  });
  return [el("table", { class: "s-table" }, el("thead", {}, head), el("tbody", {}, ...rows))];
}
