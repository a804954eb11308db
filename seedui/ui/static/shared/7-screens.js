// The screens before and after the items. Each function gives the nodes of one card.

const heading = (text) => el("h2", { tabindex: -1 }, text);
const mainButton = (text) => el("button", { class: "s-button s-primary" }, text);

// A form that can't be sent twice at once, and shows why it failed.
function cardForm(submit, ...children) {
  const problem = el("p", { class: "s-bad", role: "alert" });
  let busy = false;
  const onsubmit = async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await submit(new FormData(event.target));
    } catch (error) {
      problem.textContent = explain(error);
    }
    busy = false;
  };
  return el("form", { onsubmit }, ...children, problem);
}

const nameField = (label, required) =>
  el("label", { class: "s-field" }, label, el("input", { type: "text", name: "name", maxlength: 100, required, autocomplete: "off" }));

async function join(body) {
  const { token } = await api("join", { body, token: null });
  if (token) identity.become(token);
  return token;
}

const joinForm = (done, ...children) =>
  cardForm(async (form) => done(await join({ name: form.get("name"), informal: true })), ...children);

function nameScreen() {
  return [
    joinForm(
      () => {},
      heading("How well do you read these images?"),
      el("p", {}, "Answer as many questions as you like. Each answer is saved at once, and coming back resumes."),
      nameField("Your name", true),
      mainButton("Start"),
    ),
  ];
}

const NO_WORK = {
  full: ["The study is full", "Every item has all the answers that it needs. Thank you for your interest."],
  closed: ["The study has closed", "It takes no more answers. Thank you for your interest."],
  paused: ["The study is paused", "This page goes on by itself when it resumes. You can also come back later."],
  waiting: ["Items may free up soon", "Other people hold the remaining items. This page goes on by itself if some come free."],
};

const messageScreen = (title, text) => [heading(title), el("p", {}, text)];

const lengthLine = (study) =>
  `${counted(study.items, "question")}${study.practice ? `, after ${study.practice} for practice` : ""}. ` +
  `It takes about ${counted(study.minutes, "minute")}. Each answer is saved as you go.`;

function consentScreen(study, agreed, declined) {
  const decline = el("button", { type: "button", class: "s-button", onclick: declined }, "No, thanks");
  const buttons = el("div", { class: "s-row" }, mainButton("I agree"), decline);
  const facts = el("p", { class: "s-note" }, lengthLine(study));
  return [cardForm(agreed, heading("Your consent"), facts, ...paragraphs(study.consent), buttons)];
}

const instructions = (study) => [
  ...paragraphs(study.instructions || "Each screen shows an image and a question. Pick the choice that fits best."),
  el("p", { class: "s-note" }, lengthLine(study)),
  ...(study.contact ? paragraphs(study.contact) : []),
];

function instructionsScreen(study, askName, start) {
  const questions = study.background.map(({ question, choices }, index) => {
    const name = `background-${index}`;
    const options = choices.map((choice) => el("option", { value: choice }, choice));
    const input = choices.length
      ? el("select", { name }, el("option", { value: "" }, "Prefer not to say"), ...options)
      : el("input", { type: "text", name, maxlength: 1000 });
    return el("label", { class: "s-field" }, `${question} (optional)`, input);
  });
  const submit = (form) => {
    const answers = study.background.map(({ question }, index) => [question, form.get(`background-${index}`)]);
    return start({ name: form.get("name") ?? "", background: Object.fromEntries(answers) });
  };
  const name = askName && nameField("Your name or a nickname (optional)", false);
  return [cardForm(submit, heading("What to do"), ...instructions(study), name, ...questions, mainButton("Start"))];
}

function scoreCard({ accuracy, score, models }) {
  if (!score?.answered) return [];
  const share = (right, items) => el("td", {}, `${percent(right / items)} `, el("span", { class: "s-num" }, `(${right} of ${items})`));
  const rows = (models ?? []).map((model) =>
    el("tr", {}, el("th", { scope: "row" }, model.name), share(model.right, model.items), share(model.person_right, model.items)),
  );
  const head = el("tr", {}, ...["On the same items", "The model", "You"].map((name) => el("th", { scope: "col" }, name)));
  return [
    el("p", {}, "You got ", el("strong", {}, `${score.right} of ${score.answered}`), ` right (${percent(accuracy)}).`),
    ...(rows.length ? [el("table", { class: "s-table" }, el("thead", {}, head), el("tbody", {}, ...rows))] : []),
  ];
}

function endScreen(reply, subset) {
  if (!IN_STUDY) {
    const next = subset ? "Pick another subset to go on." : "Compare and Results show how you did against the others.";
    return [heading(`You have answered every ${subset ? `${subset} ` : ""}item`), ...scoreCard(reply), el("p", {}, next)];
  }
  const { code, url } = reply.completion;
  const more = "You have answered all the items that are free. You can stop here, or leave this page open in case more free up.";
  return [
    heading("Thank you!"),
    el("p", {}, reply.done ? "You have finished, and all your answers are saved." : more),
    code && el("p", {}, "Your completion code: ", el("strong", { class: "s-code", "data-testid": "completion-code" }, code)),
    url && el("p", {}, el("a", { class: "s-button s-primary", href: url, target: top === window ? "_self" : "_blank", rel: "noreferrer" }, "Return to complete your submission")),
    ...scoreCard(reply),
  ].filter(Boolean);
}

function openHelp(study, withdrawn) {
  const link = el("input", { type: "text", readonly: true, value: identity.link, onfocus: () => link.select() });
  const keys = "A letter or digit picks a choice, and Enter confirms. U marks it unsure. + − and 0 zoom, and the arrows pan. F reports a problem; Shift with 1 to 5 does it in one press.";
  const erase = async () => {
    await api("withdraw", { body: {} });
    outbox.forget(identity.token);
    dialog.close();
    withdrawn();
  };
  const dialog = openDialog(
    "Help",
    ...(study ? instructions(study) : []),
    el("p", { class: "s-keys" }, keys),
    el("label", { class: "s-field" }, "Your own link. It resumes in any browser, so keep it to yourself.", link),
    el(
      "details",
      {},
      el("summary", {}, "Withdraw"),
      cardForm(erase, el("p", {}, "This erases your name and all your answers, and can't be undone."), el("button", { class: "s-button s-danger" }, "Erase my answers")),
    ),
  );
}
