// The screen after the last item.

/** @import { Upcoming } from "../types.js" */
import { el } from "../dom.js";
import { heading } from "../forms.js";
import { IN_STUDY } from "../identity.js";
import { percent, pieces, t } from "../text.js";

/**
 * @param {number} right
 * @param {number} answered
 * @param {number} [ungraded]
 */
const shareCell = (right, answered, ungraded) =>
  el("td", {}, `${ungraded ? "≥ " : ""}${percent(right / answered)} `, el("span", { class: "s-num" }, `(${t("score.tally", { right, answered })})`));

/** @param {NonNullable<Upcoming["models"]>} models */
function modelsTable(models) {
  const titles = [t("score.same_items"), t("score.model"), t("score.you")];
  const head = el("tr", {}, ...titles.map((title) => el("th", { scope: "col" }, title)));
  const rows = models.map(({ name, items, right, person_right, ungraded, person_ungraded }) =>
    el("tr", {}, el("th", { scope: "row" }, name), shareCell(right, items, ungraded), shareCell(person_right, items, person_ungraded)),
  );
  return el("table", { class: "s-table" }, el("thead", {}, head), el("tbody", {}, ...rows));
}

/** @param {Upcoming["unscored"]} unscored */
function unscoredNotes({ checks, assisted, image_missing, dropped = 0 } = { checks: 0, assisted: 0, image_missing: 0 }) {
  return [
    checks > 0 && ` ${t("score.checks", { count: checks })}`,
    assisted > 0 && ` ${t("score.assisted", { count: assisted })}`,
    image_missing > 0 && ` ${t("score.image_missing", { count: image_missing })}`,
    dropped > 0 && ` ${t("score.dropped", { count: dropped })}`,
  ];
}

/** @param {Upcoming} reply */
function scoreCard({ accuracy, score, models, unscored }) {
  if (!score?.answered) return [];
  const tally = el("strong", {}, t("score.tally", { right: score.right, answered: score.answered }));
  const waiting = score.ungraded ? [` ${t("score.ungraded", { count: score.ungraded })}`] : [];
  const line = el("p", {}, ...pieces("score.line", { tally, accuracy: new Text(percent(accuracy)) }), ...waiting, ...unscoredNotes(unscored));
  return models?.length ? [line, modelsTable(models)] : [line];
}

/** @param {string} code */
function codeLine(code) {
  const shown = el("strong", { class: "s-code", "data-testid": "completion-code" }, code);
  return el("p", {}, ...pieces("end.code", { code: shown }));
}

/**
 * @param {string} href
 * @param {string} label
 */
export function linkBack(href, label) {
  const target = top === window ? "_self" : "_blank";
  return el("p", {}, el("a", { class: "s-button s-primary", href, target, rel: "noreferrer" }, label));
}

/**
 * The screen for someone whose answers are saved and not yet backed up. It counts down in tens of seconds,
 * since each change is read out by a screen reader.
 * @param {Upcoming} reply
 * @returns {{name: "backup_late"} | {name: "backing_up", seconds: number}}
 */
export function backupWait({ completion_in }) {
  if (completion_in == null) return { name: "backup_late" };
  return { name: "backing_up", seconds: Math.max(Math.ceil(completion_in / 10), 1) * 10 };
}

/** @typedef {{reply: Upcoming, subset: string, planned: number}} Ending */

/** @param {Ending} screen */
export function endScreen({ reply, subset, planned }) {
  if (!IN_STUDY) {
    return [
      heading(t(subset ? "end.every_subset_item" : "end.every_item", { subset })),
      ...scoreCard(reply),
      el("p", {}, t(subset ? "end.other_subset" : "end.other_pages")),
    ];
  }
  const { code, url } = reply.completion ?? {};
  const shortened = reply.state === "turned_away" ? "end.screened_out" : "end.early";
  const ended = reply.answered < planned ? shortened : "end.finished";
  return [
    heading(t("end.thanks")),
    el("p", {}, t(reply.done ? ended : "end.none_free", { answered: reply.answered, planned })),
    ...(code ? [codeLine(code)] : []),
    ...(url ? [linkBack(url, t("end.return"))] : []),
    ...scoreCard(reply),
  ];
}
