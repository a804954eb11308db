// Each button names the event to send, and the model that it is about.
element.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-event]");
  if (button) trigger(button.dataset.event, { model: button.dataset.model });
});
