// The list of live models, after actions.js. A test changes nothing, so it is an event and not an action.
element.addEventListener("click", (event) => {
  const { test, edit } = event.target.closest("button")?.dataset ?? {};
  if (test && event.detail < 2) trigger("submit", { model: test });
  if (edit) trigger("select", { model: edit });
});
