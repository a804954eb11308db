// Each button names the event to send, and the model that it is about.
element.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-event]");
  // A double click is one press: its second half would land on the button that replaces Stop.
  if (button && event.detail < 2) trigger(button.dataset.event, { model: button.dataset.model });
});
addEventListener("seedui:acted", () => trigger("input"));
