// The Audit page. A control names its `data-action` and, where it has one, the `data-key` that presses it.
const { api, cardForm, el, explain, followDrawnItem, isShown, isTyping, storage, mainButton, openDialog, Zoom } = window.seedui;

followDrawnItem(element, ".s-audit-image", "audit-");

const desk = () => element.querySelector(".s-audit-desk");
const field = (name) => element.querySelector(`[name=${name}]`);
const choices = () => [...element.querySelectorAll("button.s-choice")];
const isOurs = (node) => node.closest?.(".s-audit-desk, .s-audit-overview");

// What a button changes is done first, by `web/actions.py`. Then the server draws the place that it leads to.
function change(action, value, item) {
  const author = storage.get("author") ?? "";
  if (action === "rule") return { who: item, text: field("reason").value, form: { accepted: JSON.parse(value), author } };
  return { show_key: { who: item }, undo_ruling: { who: value, form: { author } }, draw_sample: { text: value } }[action];
}

async function send(action, value) {
  const { list, item } = desk().dataset;
  const body = change(action, value, item);
  try {
    const done = body && (await api("actions", { body: { action, ...body } }));
    trigger("submit", { action, value: done?.result || value, list, item });
  } catch (error) {
    return openDialog("That was not done", el("p", {}, explain(error)));
  }
  if (desk().getBoundingClientRect().top < 0) scrollTo({ top: 0 });
}

function showPicks() {
  const accept = element.querySelector("[data-accept]");
  const picks = choices().filter((each) => each.matches(".s-picked")).map(({ dataset }) => dataset.answer ?? dataset.letter);
  const isTyped = "answer" in choices()[0].dataset;
  for (const each of choices()) each.setAttribute("aria-pressed", each.matches(".s-picked"));
  accept.value = JSON.stringify(picks);
  const label = isTyped ? "Replace the key" : `Accept ${new Intl.ListFormat("en").format(picks)}`;
  accept.textContent = picks.length ? label : "Pick what is right";
  accept.setAttribute("aria-disabled", !picks.length);
}

function toggle(choice) {
  choice.classList.toggle("s-picked");
  showPicks();
  element.querySelector("[data-accept]").focus({ preventScroll: true });
}

// Gradio patches nodes in place, so a reason or a focus would otherwise pass on to the next item.
let drawn = "";
new MutationObserver(() => {
  const now = `${desk()?.dataset.item} ${Boolean(field("reason"))} ${element.querySelector(".s-audit-note")?.textContent}`;
  if (now === drawn) return;
  drawn = now;
  if (isOurs(document.activeElement)) document.activeElement.blur();
  if (!field("reason")) return;
  field("reason").value = "";
  field("author").value = storage.get("author") ?? "";
}).observe(element, { subtree: true, childList: true, attributes: true, characterData: true });

addEventListener("seedui:audit-item", ({ detail }) => desk() && send("find", detail));

element.addEventListener("input", ({ target }) => target.name === "author" && storage.set("author", target.value));

document.addEventListener("click", (event) => {
  const button = event.target.closest?.("button");
  if (!button || !isOurs(button) || button.ariaDisabled === "true") return;
  if (button.matches(".s-choice")) toggle(button);
  // The second click of a double click would rule on the next item.
  else if (button.dataset.action && (event.detail < 2 || button.dataset.action === "step")) send(button.dataset.action, button.value);
});

document.addEventListener("submit", (event) => {
  if (!isOurs(event.target)) return;
  event.preventDefault();
  const { action, ask } = event.target.dataset;
  const { value } = event.target.querySelector("input");
  if (!ask) return send(action, value);
  const confirmed = () => {
    dialog.close();
    send(action, value);
  };
  const dialog = openDialog(`A sample of ${value}`, cardForm(confirmed, el("p", {}, ask), mainButton("Draw it")));
});

function press(key) {
  const choice = choices().find((each) => each.dataset.letter === key.toUpperCase()) ?? choices()[key - 1];
  const button = [...element.querySelectorAll("[data-key]")].find((each) => each.dataset.key.toLowerCase() === key.toLowerCase());
  const stage = document.querySelector(".s-audit-image .s-stage");
  if (stage && Zoom.of(stage).key(key)) return true;
  if (choice) toggle(choice);
  else if (button) button.click();
  else if (key.toLowerCase() === "r" && field("reason")) field("reason").focus();
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!desk() || !isShown(element) || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.repeat && !key.startsWith("Arrow")) return;
  if (isTyping(event)) {
    if (!element.contains(target) || !["Enter", "Escape"].includes(key)) return;
    target.blur();
  } else if (key === "Enter" && target.closest("button, a, summary") && target.ariaSelected !== "true") return;
  if (press(key)) event.preventDefault();
});
