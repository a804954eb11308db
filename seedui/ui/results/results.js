// The Results page. A button with `data-copy` shows a route's text in a dialog, since a frame may be refused the clipboard.
const { el, explain, openDialog, request } = window.seedui;
const page = element.closest("#results-overview");

async function offer(title, path) {
  const text = el("textarea", { rows: 14, readonly: true, "aria-label": title, class: "s-results-copy" });
  const said = el("span", { role: "status" }, "Preparing the text…");
  const onclick = async () => {
    text.select();
    try {
      await navigator.clipboard.writeText(text.value);
      said.textContent = "Copied.";
    } catch {
      said.textContent = document.execCommand("copy") ? "Copied." : "The browser refused. The text is selected: copy it with Ctrl+C or ⌘C.";
    }
  };
  const button = el("button", { type: "button", class: "s-button s-primary", hidden: true, onclick }, "Copy");
  openDialog(title, el("div", { class: "s-field" }, text), el("div", { class: "s-row" }, button, said));
  try {
    text.value = await (await request(path, { seconds: 600 })).text();
  } catch (error) {
    said.textContent = `The text could not be made. ${explain(error)}`;
    return;
  }
  said.textContent = "";
  button.hidden = false;
  button.focus();
}

// New figures arrive with every fold shut.
const opened = new Set();
new MutationObserver(() => {
  for (const fold of page.querySelectorAll("[data-fold]")) {
    if (fold.open !== opened.has(fold.dataset.fold)) fold.open = !fold.open;
  }
}).observe(page, { subtree: true, childList: true, attributeFilter: ["open", "data-fold"] });

page.addEventListener("click", (event) => {
  const fold = event.target.closest("summary")?.parentElement.dataset.fold;
  if (fold && !opened.delete(fold)) opened.add(fold);
  const button = event.target.closest("button[data-copy]");
  if (button && event.detail < 2) offer(button.textContent, button.dataset.copy);
});
