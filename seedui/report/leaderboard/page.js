// Sorting and copying. The page is whole without them.
const [body] = document.querySelector(".board table").tBodies;
const titles = [...document.querySelectorAll(".board thead th")];
const rows = [...body.rows];

function sortBy(title, column) {
  const [usual, other] = column ? ["descending", "ascending"] : ["ascending", "descending"];
  const order = title.getAttribute("aria-sort") === usual ? other : usual;
  const value = (row) => (column ? row.cells[column].dataset.score : row.cells[0].textContent);
  const rising = (a, b) => (column ? a - b : a.localeCompare(b, "en", { numeric: true }));
  const filled = rows.filter(value).sort((a, b) => rising(value(a), value(b)) * (order === "ascending" ? 1 : -1));
  body.append(...filled, ...rows.filter((row) => !value(row)));
  for (const each of titles) each.removeAttribute("aria-sort");
  title.setAttribute("aria-sort", order);
}

titles.forEach((title, column) => title.addEventListener("click", () => sortBy(title, column)));

const copier = document.querySelector(".copy");
copier.hidden = false;
copier.addEventListener("click", () => {
  getSelection().selectAllChildren(document.querySelector("#cite pre"));
  // The newer clipboard call is refused in a Space's frame.
  copier.textContent = document.execCommand("copy") ? "✓ Copied" : "Copy it by hand";
});
