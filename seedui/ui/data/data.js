// The Data page. A button names its action in `data-do`. Once `web/actions.py` has done it, the server draws the page anew.
const { api, cardForm, el, explain, followDrawnItem, isShown, mainButton, openDialog } = window.seedui;
const page = element.closest("#data-page");
const reading = () => page.querySelector(".s-data-reading");
const draw = (view = {}) => trigger("submit", view);

followDrawnItem(element, ".s-data-image", "data-");

// Keeping a large upload and backing it up takes a while.
const perform = (body) => api("actions", { body, seconds: 1800 });

async function act(body, then = draw) {
  const form = reading();
  form?.setAttribute("aria-busy", true);
  try {
    await perform(body);
    then();
  } catch (error) {
    openDialog("That was not done", el("p", { class: "s-text" }, explain(error)));
    draw();
  }
  form?.removeAttribute("aria-busy");
}

const creditIn = ({ elements }) => ({ title: elements.title.value, licence: elements.licence.value });

function readAgain(form) {
  const credit = reading().elements.title.value ? creditIn(reading()) : null;
  act({ action: "set_reading", form: { ...form, credit } });
}

function changeRows(control) {
  const { where_column: column, where_value: value } = control.form.elements;
  if (column.value && value.value) readAgain({ where: [[column.value, value.value]] });
  else if (value.defaultValue) readAgain({ where: [] });
}

function changeReading(control) {
  const group = control.closest("[data-field]");
  const ticked = () => [...group.querySelectorAll(":checked")].map((box) => box.value);
  if (group) readAgain({ columns: { [group.dataset.field]: control.matches("select") ? JSON.parse(control.value) : ticked() } });
  else if (control.name.startsWith("where_")) changeRows(control);
  else if (control.name === "skip_bad") readAgain({ skip_bad: control.checked });
  else if (control.name === "key_base") readAgain({ key_base: control.value ? Number(control.value) : null });
  else if (control.matches("select")) readAgain({ [control.name]: control.value });
}

const field = (label, input, look = "s-field") => el("label", { class: look }, label, input);
const line = (name, value, more = {}) => el("input", { type: "text", name, value, ...more });
const lines = (name, value, rows, more = {}) => el("textarea", { name, rows, ...more }, value);
const list = (name, values, chosen) => el("select", { name }, ...values.map((value) => el("option", { selected: value === chosen }, value)));

function ask(title, bodyOf, ...children) {
  const save = async (values) => {
    await perform(bodyOf(values));
    dialog.close();
    draw();
    dispatchEvent(new Event("seedui:credited"));
  };
  const dialog = openDialog(title, cardForm(save, ...children, mainButton("Save")));
}

function askForCredit({ title, licence }) {
  ask(
    "Name and licence",
    (form) => ({ action: "set_credit", form }),
    el("p", { class: "s-muted" }, "Annotators see them on every page, and the report gives them."),
    field("Name", line("title", title, { required: true, maxlength: 200 })),
    field("Licence", line("licence", licence, { maxlength: 200, placeholder: "such as CC BY 4.0" })),
  );
}

function askForEdit(id, who, item) {
  const isShownKey = "key" in item;
  // One more than it has, to add a choice.
  const letters = item.choices.length ? [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].slice(0, item.choices.length + 1) : [];
  const bodyOf = (values) => {
    const form = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value.replaceAll("\r\n", "\n")]));
    const choices = letters.map((letter) => form[letter]);
    while (choices.length && !choices.at(-1).trim()) choices.pop();
    const answers = form.answers?.split("\n").map((each) => each.trim()).filter(Boolean);
    return { action: "edit_item", who, form: { ...form, choices, answers } };
  };
  const keyFields = () => {
    const [required, scorer] = [{ required: true }, field("Scorer", list("scorer", item.scorers, item.scorer))];
    if (item.scorer === "choice") return [field("Key", list("key", letters, item.key), "s-data-choice")];
    if (item.scorer === "point") return [field("Box: left, top, right and bottom, in pixels", line("answers", item.key, required))];
    if (letters.length) return [field("Key, such as A, C", line("key", item.key, required)), scorer];
    return [field("Accepted answers, one on each line", lines("answers", item.answers.join("\n"), 2, required)), scorer];
  };
  ask(
    `Edit item ${id}`,
    bodyOf,
    field("Question", lines("question", item.question, 3, { required: true })),
    field("Context", lines("context", item.context, item.context ? 3 : 1)),
    ...letters.map((letter, at) => field(`Choice ${letter}`, lines(letter, item.choices[at] ?? "", 1), "s-data-choice")),
    ...(isShownKey ? keyFields() : []),
    field("Subset", line("subset", item.subset), "s-data-choice"),
    el("p", { class: "s-muted" }, isShownKey ? "" : "To change the key, show it first. ", "New wording sets the earlier answers apart, and you can then keep them."),
  );
}

page.addEventListener("click", (event) => {
  const row = event.target.closest(".s-data-list tbody tr");
  const button = event.target.closest("button") ?? row?.querySelector("button");
  if (!button) return;
  const data = button.dataset;
  if (data.item) draw({ item: data.item });
  else if (data.start) draw({ start: Number(data.start) });
  if (row) page.querySelector(".s-data-desk").closest(".row").scrollIntoView({ block: "nearest" });
  // A double click is one press: its second half would land on the button that replaces this one.
  if (event.detail > 1) return;
  if (data.do) act({ action: data.do, who: data.who, text: data.text });
  else if (data.columns) readAgain({ columns: { [button.closest("[data-field]").dataset.field]: JSON.parse(data.columns) } });
  else if (data.credit) askForCredit(JSON.parse(data.credit));
  else if (data.edit) askForEdit(data.id, data.who, JSON.parse(data.edit));
});

const search = ({ elements }) => draw({ text: elements.text.value, order: elements.order.value, start: 0, item: "" });

page.addEventListener("change", ({ target }) => {
  if (target.closest(".s-data-reading")) changeReading(target);
  else if (target.name === "order") search(target.form);
  // Picking only fills the box, so that passing through the list with the arrow keys downloads nothing.
  else if (target.name === "benchmark") target.form.elements.source.value = target.value;
});

page.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.matches("[role=search]")) search(form);
  else if (form.matches(".s-data-pick")) act({ action: "pick_questions", text: form.elements.source.value });
  else if (form.ariaBusy !== "true") {
    // The other tabs hold items of the questions before.
    act({ action: "use_questions", who: form.dataset.candidate, form: creditIn(form) }, () => location.reload());
  }
});

// Gradio patches nodes in place, so a control would keep what was picked for the reading before.
let drawn;
new MutationObserver(() => {
  const form = reading();
  if (form?.dataset.candidate === drawn) return;
  if (!drawn) form?.scrollIntoView({ block: "nearest" });
  drawn = form?.dataset.candidate;
  form?.reset();
}).observe(page, { subtree: true, childList: true, attributeFilter: ["data-candidate"] });

setInterval(() => reading()?.matches("[data-working]") && isShown(page) && draw(), 1000);
