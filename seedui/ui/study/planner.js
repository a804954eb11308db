// The planner's form. The browser checks the numbers' form, and the server their range.
element.addEventListener("submit", (event) => {
  event.preventDefault();
  trigger("submit", Object.fromEntries(new FormData(event.target)));
});
