// The Study page's buttons. One with `data-ask` first asks, in a dialog, for text or a confirmation.
const { cardForm, el, mainButton, openDialog } = window.seedui;

element.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const { action, who, ask, field, copy } = button?.dataset ?? {};
  if (copy !== undefined) {
    const link = el("input", { type: "text", readonly: true, value: new URL(copy || ".", location.href).href });
    openDialog("Copy this link", el("label", { class: "s-field" }, "Link", link));
    return link.select();
  }
  if (!action) return;
  if (!ask) return trigger("submit", { action, who });
  const text = el("textarea", { rows: 3, required: true });
  const send = () => {
    dialog.close();
    trigger("submit", { action, who, text: text.value });
  };
  const input = field && el("label", { class: "s-field" }, field, text);
  const dialog = openDialog(button.textContent, cardForm(send, el("p", {}, ask), input, mainButton(button.textContent)));
  text.focus();
});

// This tab opens first, so no click announces it.
const announce = setInterval(() => {
  if (!document.querySelector("[data-owner]")) return;
  clearInterval(announce);
  trigger("input");
}, 100);
