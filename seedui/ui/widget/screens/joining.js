// The screens before the first item.

/** @import { Child } from "../dom.js" */
/** @import { Conditions, Introduction, Naming, Study } from "../types.js" */
import { el, paragraphs, prose } from "../dom.js";
import { codeOf } from "../errors.js";
import { cardForm, field, heading, mainButton } from "../forms.js";
import { identity } from "../identity.js";
import { t } from "../text.js";

/** @param {string} label */
export const nameField = (label, { required = false } = {}) =>
  field(label, el("input", { type: "text", name: "name", maxlength: 100, required, autocomplete: "off" }));

/**
 * A form with a `nameField`. Two people at one computer may have the same name, so it asks before it resumes anyone.
 * @param {(naming: Naming, values: Record<string, string>) => unknown} submit
 * @param {Child[]} children
 */
export function namingForm(submit, ...children) {
  let confirmed = false;
  const same = el("button", { class: "s-button", hidden: true, onclick: () => (confirmed = true) }, t("returning.same"));
  const form = cardForm(async (values) => {
    const naming = { name: values.name ?? "", ask_first: !confirmed };
    confirmed = false;
    try {
      await submit(naming, values);
    } catch (error) {
      same.hidden = codeOf(error) !== "namesake";
      throw error;
    }
  }, ...children);
  form.append(same);
  form.oninput = () => {
    confirmed = false;
    same.hidden = true;
  };
  return form;
}

/** @typedef {{person: string, answers: number, goOn: () => void}} Returning */

/** @param {Returning} screen */
export function returningScreen({ person, answers, goOn }) {
  const other = el("button", { type: "button", class: "s-button", onclick: () => identity.become(null) }, t("leave.someone_else"));
  const buttons = el("div", { class: "s-row" }, mainButton(t("returning.same")), other);
  const text = el("p", {}, t("returning.text", { name: person }), answers > 0 && ` ${t("returning.answered", { count: answers })}`);
  return cardForm(goOn, heading(t("returning.title")), text, buttons);
}

/** @param {Study} study */
function lengthNote({ items, practice, minutes, screening }) {
  const values = {
    questions: t("length.questions", { count: items }),
    minutes: t("length.minutes", { count: minutes }),
    practice,
  };
  return el("p", { class: "s-note" }, t(practice ? "length.line_with_practice" : "length.line", values), screening > 0 && ` ${t("length.screening", { count: screening })}`);
}

/** @typedef {{study: Study, agree: () => void, decline: () => void}} Consent */

/** @param {Consent} screen */
export function consentScreen({ study, agree, decline }) {
  const no = el("button", { type: "button", class: "s-button", onclick: decline }, t("consent.decline"));
  const buttons = el("div", { class: "s-row" }, mainButton(t("consent.agree")), no);
  return cardForm(agree, heading(t("consent.title")), lengthNote(study), prose(study.html.consent), buttons);
}

/** @param {Study} study */
export const instructions = (study) => [
  ...(study.instructions ? [prose(study.html.instructions)] : paragraphs(t(study.typed ? "instructions.typed" : "instructions.text"))),
  lengthNote(study),
  ...(study.contact ? [prose(study.html.contact)] : []),
];

/**
 * @param {Study["background"][number]} asked
 * @param {number} index
 */
function backgroundField({ question, choices, required }, index) {
  const name = `background-${index}`;
  const options = choices.map((choice) => el("option", { value: choice }, choice));
  const input = choices.length
    ? el("select", { name, required }, el("option", { value: "" }, t(required ? "background.pick" : "background.no_answer")), ...options)
    : el("input", { type: "text", name, required, maxlength: 1000 });
  return field(required ? question : t("background.optional", { question }), input);
}

/** @typedef {{study: Study, askName: boolean, start: (introduction: Introduction) => unknown}} Instructions */

/** @param {Instructions} screen */
export function instructionsScreen({ study, askName, start }) {
  /** @type {(naming: Naming, values: Record<string, string>) => unknown} */
  const submit = (naming, values) => {
    const answers = study.background.map(({ question }, index) => [question, values[`background-${index}`]]);
    return start({ ...naming, background: Object.fromEntries(answers) });
  };
  return namingForm(
    submit,
    heading(t("instructions.title")),
    ...instructions(study),
    askName && nameField(t("name.optional_field")),
    ...study.background.map(backgroundField),
    mainButton(t("join.start")),
  );
}

/** @param {Conditions} conditions */
export function conditionNotes({ html, image, time_limit, hint }) {
  const notes = [
    !image && t("briefing.no_image"),
    time_limit && t("briefing.time_limit", { count: time_limit }),
    hint && t("briefing.hint"),
  ];
  return [...notes.flatMap((text) => (text ? paragraphs(text) : [])), ...(html ? [prose(html)] : [])];
}

/** @typedef {{conditions: Conditions, goOn: () => void}} Briefing */

/** @param {Briefing} screen */
export const briefingScreen = ({ conditions, goOn }) =>
  cardForm(goOn, heading(t("briefing.title")), ...conditionNotes(conditions), mainButton(t("briefing.start")));
