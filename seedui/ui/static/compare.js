// The question panel of Compare. The viewer's own answer goes through the outbox, as on the Answer page.
const { api, explain, identity, isShown, isTyping, joinForm, mainButton, nameField } = window.seedui;
const { openDialog, openFlagDialog, outbox, Stopwatch } = window.seedui;

const panel = () => element.querySelector(".s-compare-question");
const say = (text) => (element.querySelector("[data-note]").textContent = text);
const image = () => document.querySelector(".s-compare-image img");
let timed = { id: null, watch: new Stopwatch() };

setInterval(() => {
  const id = panel()?.dataset.id;
  if (id !== timed.id) timed = { id, watch: new Stopwatch() };
  if (image()?.complete) timed.watch.start(isShown(element));
}, 100);
document.addEventListener("visibilitychange", () => timed.watch.run(isShown(element)));

async function withTicket(use) {
  const question_id = panel().dataset.id;
  if (!identity.token) {
    const named = () => {
      dialog.close();
      withTicket(use);
    };
    const dialog = openDialog("Who is answering?", joinForm(named, nameField("Your name", true), mainButton("Go on")));
    return dialog.querySelector("input").focus();
  }
  try {
    await use((await api(`ticket?${new URLSearchParams({ question_id })}`)).ticket);
  } catch (error) {
    if (error.status !== 401) return say(explain(error));
    identity.become(null);
    withTicket(use);
  }
}

function pick(button) {
  for (const each of element.querySelectorAll("button.s-choice")) {
    each.classList.toggle("s-picked", each === button);
    each.setAttribute("aria-pressed", each === button);
  }
  element.querySelector("[data-confirm]").setAttribute("aria-disabled", false);
  element.querySelector("[data-confirm]").focus({ preventScroll: true });
}

function confirmPick() {
  const choice = element.querySelector("button.s-picked")?.dataset.letter;
  const answer = { choice, seconds: timed.watch.seconds, shown_width: image()?.offsetWidth };
  if (!choice) return;
  withTicket(async (ticket) => {
    if (await outbox.add("answers", { ticket, ...answer })) trigger("input", { action: "answered" });
    else say("Your answer is kept in this browser, and will be sent when the server is back.");
  });
}

element.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  if (button.dataset.letter) pick(button);
  else if (button.dataset.action === "show") trigger("input", { action: "show" });
  else if (button.dataset.action) trigger("submit", { action: button.dataset.action });
  else if ("confirm" in button.dataset) confirmPick();
  else if ("flag" in button.dataset) withTicket((ticket) => openFlagDialog(ticket, "keyShown" in panel().dataset, say));
});

document.addEventListener("keydown", (event) => {
  if (!panel() || !isShown(element) || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const choices = [...element.querySelectorAll("button.s-choice")];
  const chosen = choices[event.key - 1] ?? choices.find((each) => each.dataset.letter === event.key.toUpperCase());
  const action = { ArrowLeft: "previous", ArrowRight: "next" }[event.key];
  if (chosen) pick(chosen);
  else if (action) trigger("submit", { action });
});
