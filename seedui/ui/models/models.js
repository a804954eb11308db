// The list of live models, after actions.js. A test changes nothing, so it is an event and not an action.
element.addEventListener("click", (event) => {
  const model = event.target.closest("button")?.dataset.test;
  if (model && event.detail < 2) trigger("submit", { model });
});
