// The owner's tags, samples and stars. `web/actions.py` stores each, and then the server draws the page again.
const { api, cardForm, el, explain, isShown, isTyping, mainButton, openDialog } = window.seedui;

let last = Promise.resolve();

// One after another, so that of two quick keys the second stands.
function perform(body) {
  const done = last.then(() => api("actions", { body }));
  last = done.catch(() => {});
  return done.then(() => trigger("input"));
}

const redraw = () => trigger("submit", { action: "redraw" });
const performOrSay = (body) => perform(body).then(redraw, (error) => openDialog("That was not done", el("p", {}, explain(error))));
const field = (label, input) => el("label", { class: "s-field" }, label, input);

function ask(title, button, body, then, ...children) {
  const send = async () => {
    await perform(body());
    dialog.close();
    then();
  };
  const dialog = openDialog(title, cardForm(send, ...children, mainButton(button)));
  dialog.querySelector("input, textarea").focus();
}

function askForNote({ who, fingerprint }, note) {
  const input = el("textarea", { rows: 3 }, note);
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    input.form.requestSubmit();
  };
  const body = () => ({ action: "note", who: fingerprint, text: input.value, form: { responder: who } });
  ask("Note", "Save", body, redraw, field("No report or figure shows it.", input));
  input.selectionStart = note.length;
}

function askForSample({ sample, size, then }) {
  const input = el("input", { type: "text", inputmode: "numeric", value: size, required: true });
  const advice = "A larger sample keeps the errors of a smaller one. Each item shows with its key, so your own later answer to it will not count.";
  const open = () => {
    const link = element.appendChild(el("button", { hidden: true, "data-compare": then }));
    link.click();
    link.remove();
    scrollTo({ top: 0 });
  };
  const body = () => ({ action: "sample_errors", who: sample, text: input.value });
  ask("A random sample of errors", "Draw it", body, open, field("How many", input), el("p", { class: "s-muted" }, advice));
  input.select();
}

function askForTags(tags) {
  const before = [...tags, "", ""];
  const inputs = before.map((tag, n) => el("input", { type: "text", value: tag, "aria-label": `Tag ${n + 1}`, placeholder: "A new tag" }));
  const advice = "Answers keep their tag under its new name. Give two tags one name to merge them, or empty one to remove it.";
  const body = () => ({ action: "edit_tags", form: { edits: before.map((tag, n) => [tag, inputs[n].value]) } });
  ask("Edit the tags", "Save", body, redraw, el("p", { class: "s-muted" }, advice), ...inputs);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest?.("button");
  const holder = button?.closest(".s-tagging, .s-star, .s-errors");
  // The second click of a double click would take the star away again.
  if (!holder || event.detail > 1) return;
  const { tag, note, star, sample, editTags, compare } = button.dataset;
  const { who, fingerprint, models } = holder.dataset;
  if (tag !== undefined) performOrSay({ action: "tag", who: fingerprint, text: tag, form: { responder: who } });
  else if (note !== undefined) askForNote(holder.dataset, note);
  else if (star) performOrSay({ action: star, who: fingerprint, form: { models: JSON.parse(models) } });
  else if (sample) askForSample(button.dataset);
  else if (editTags) askForTags(JSON.parse(editTags));
  else if (compare) scrollTo({ top: 0 });
});

// Ahead of the answering widget, to which a digit is a choice.
function press(event) {
  if (!isShown(element) || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const bar = element.querySelector(".s-tagging:focus-within") ?? element.querySelector(".s-tagging[data-has-keys]");
  const shortcut = [...(bar?.querySelectorAll("kbd") ?? [])].find((each) => each.textContent === event.key.toUpperCase());
  if (!shortcut) return;
  event.preventDefault();
  event.stopPropagation();
  bar.scrollIntoView({ block: "nearest" });
  if (!event.repeat) shortcut.parentElement.click();
}
document.addEventListener("keydown", press, { capture: true });

// Gradio patches nodes in place, so the focus, and with it the keys, would pass to an answer of the next item.
let drawn;
new MutationObserver(() => {
  const now = element.querySelector("[data-fingerprint]")?.dataset.fingerprint;
  if (now === drawn) return;
  const place = element.closest(".s-compare").querySelector("[data-item]");
  if (now && drawn && place?.getBoundingClientRect().top < 0) place.scrollIntoView();
  drawn = now;
  if (element.contains(document.activeElement)) document.activeElement.blur();
  for (const reply of element.querySelectorAll(".s-reply")) reply.scrollTop = 0;
}).observe(element, { subtree: true, childList: true, attributeFilter: ["data-fingerprint"] });
