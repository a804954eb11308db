// The Study page, after actions.js.
element.addEventListener("click", (event) => {
  const copy = event.target.closest("button")?.dataset.copy;
  if (copy === undefined) return;
  const link = el("input", { type: "text", readonly: true, value: new URL(copy, location.href).href });
  openDialog("Copy this link", el("label", { class: "s-field" }, "Link", link));
  link.select();
});

element.addEventListener("click", (event) => {
  if (event.target.closest("[data-switch-list]")) trigger("submit");
});

// This tab opens first, so no click announces it.
const announce = setInterval(() => {
  if (!document.querySelector("[data-owner]")) return;
  clearInterval(announce);
  trigger("input");
}, 100);
