// A block's buttons for `web/actions.py`. One with `data-ask` first asks in a dialog, and with `data-field`
// for text too: on one line if it has a `data-value` to start from. The dialog stays until the server has done it.
const { api, cardForm, el, explain, isShown, mainButton, openDialog } = window.seedui;

async function perform(body) {
  await api("actions", { body });
  dispatchEvent(new Event("seedui:acted"));
}

element.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-action]");
  // A double click is one press: its second half would land on the button that replaces this one.
  if (!button || event.detail > 1) return;
  const { action, who, ask, field, value } = button.dataset;
  const label = button.textContent;
  if (!ask) return perform({ action, who }).catch((error) => openDialog(`${label} failed`, el("p", {}, explain(error))));
  const text = value === undefined ? el("textarea", { rows: 3, required: true }) : el("input", { type: "text", value, required: true });
  const send = async () => {
    await perform({ action, who, text: text.value });
    dialog.close();
  };
  const input = field && el("label", { class: "s-field" }, field, text);
  const dialog = openDialog(label, cardForm(send, el("p", { class: "s-text" }, ask), input, mainButton(label)));
  text.focus();
  text.select();
});

addEventListener("seedui:acted", () => isShown(element.closest("[role=tabpanel]")) && trigger("input"));
