// Reporting a problem with an item.

const PROBLEMS = [
  ["unreadable", "The image is unreadable"],
  ["unclear", "The question is unclear"],
  ["no_right_choice", "No choice is right"],
  ["several_right", "Several choices are right"],
  ["wrong_key", "The key is wrong"],
];

const problemsFor = (keyShown) => PROBLEMS.slice(0, keyShown ? 5 : 4);

function sendFlag(ticket, [problem, label], comment, done) {
  outbox.add("flags", { ticket, problem, comment });
  done(`Reported: ${label.toLowerCase()}.`);
}

function openFlagDialog(ticket, keyShown, done) {
  const problems = problemsFor(keyShown);
  const comment = el("textarea", { rows: 2, maxlength: 1000 });
  const send = (problem) => {
    dialog.close();
    sendFlag(ticket, problem, comment.value, done);
  };
  const buttons = problems.map((problem, index) =>
    el("button", { type: "button", class: "s-choice", onclick: () => send(problem) }, el("kbd", {}, index + 1), problem[1]),
  );
  const dialog = openDialog(
    "Report a problem",
    el("label", { class: "s-field" }, "Comment (optional)", comment),
    el("p", { class: "s-muted" }, "Then pick the problem, which sends the report."),
    el("div", { class: "s-choices" }, ...buttons),
  );
  dialog.onkeydown = (event) => {
    if (event.target === comment || !problems[event.key - 1]) return;
    event.preventDefault();
    event.stopPropagation();
    send(problems[event.key - 1]);
  };
}
