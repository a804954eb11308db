// The Results page. A button with `data-copy` shows a route's text in a dialog, since a frame may be refused the clipboard.
const { el, explain, openDialog, request } = window.seedui;

async function offer(title, path) {
  const text = el("textarea", { rows: 14, readonly: true, "aria-label": title, class: "s-results-copy" });
  text.value = await (await request(path, { seconds: 600 })).text();
  const said = el("span", { role: "status" });
  const onclick = async () => {
    text.select();
    try {
      await navigator.clipboard.writeText(text.value);
      said.textContent = "Copied.";
    } catch {
      said.textContent = document.execCommand("copy") ? "Copied." : "The browser refused. The text is selected: copy it with Ctrl+C or ⌘C.";
    }
  };
  const button = el("button", { type: "button", class: "s-button s-primary", onclick }, "Copy");
  openDialog(title, el("div", { class: "s-field" }, text), el("div", { class: "s-row" }, button, said));
  button.focus();
}

element.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-copy]");
  if (!button) return;
  offer(button.textContent, button.dataset.copy).catch((error) => openDialog("The text could not be made", el("p", {}, explain(error))));
});
