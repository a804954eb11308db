// Grading typed answers. A sitting's answers all come at once, so a key press acts on the answer on screen and
// shows the next without waiting for the server. Verdicts follow in order, from an outbox that outlives a reload.
const { api, el, explain, followDrawnItem, isShown, isTyping, tabStorage, Zoom } = window.seedui;

const OUTBOX = "verdicts";
const BATCH = 10;
const AHEAD = 8;
const PURPOSE = {
  sample: "in the random sample",
  ungraded: "that no rule can settle",
  judge: "that the judge has graded",
  rule: "that the rule marked wrong",
  owner: "that you have graded",
};

const root = element.querySelector(".s-grading");
const part = (name) => root.querySelector(`[data-part=${name}]`);
const buttons = (name) => root.querySelectorAll(`[data-do=${name}]`);
const act = async (action, form) => (await api("actions", { body: { action, form }, seconds: 120 })).result;
const newSitting = (list, start = 0) => ({ list, start, cards: [], at: 0, made: [], more: false, loading: false });

let counts = null;
let sitting = newSitting("");
let sending = null;
let problem = "";

followDrawnItem(root, ".s-grading-image", "grading-", () => sitting.cards.slice(sitting.at, sitting.at + AHEAD).map((each) => each.described));

const unsent = () => tabStorage.get(OUTBOX) ?? [];
const answers = (count) => `${count.toLocaleString("en")} answer${count === 1 ? "" : "s"}`;

async function sendAll() {
  for (let verdicts; (verdicts = unsent().slice(0, BATCH)).length; ) {
    try {
      const { left_out: leftOut } = await act("grade", { verdicts });
      tabStorage.set(OUTBOX, unsent().slice(verdicts.length));
      if (leftOut) problem = "A verdict was left out, because its item has changed. Choose the list again.";
      else if (problem.startsWith("Not saved")) problem = "";
    } catch (error) {
      problem = `Not saved yet. This tab keeps your verdicts and tries again. ${explain(error)}`;
      draw();
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
  sending = null;
  draw();
  if (!sitting.cards[sitting.at]) dispatchEvent(new Event("seedui:acted"));
}

function send() {
  if (unsent().length) sending ??= sendAll();
}

function setVerdict(card, right) {
  card.right = right;
  tabStorage.set(OUTBOX, [...unsent(), { item: card.item, text: card.text, accepted: card.accepted, right }]);
  send();
}

function grade(right) {
  const card = sitting.cards[sitting.at];
  sitting.made.push({ at: sitting.at, before: card.right });
  setVerdict(card, right);
  sitting.at += 1;
}

async function start() {
  const { list, cards, more } = sitting;
  // The answers that are still in the list are passed over.
  const passed = cards.filter((card) => (card.right !== null) === (list === "owner")).length;
  const mine = (sitting = { ...newSitting(list, more ? sitting.start + passed : 0), loading: true });
  try {
    await sending;
    Object.assign(mine, await act("start_grading", { name: list, start: mine.start }));
    problem = "";
  } catch (error) {
    problem = explain(error);
  }
  mine.loading = false;
  draw();
}

const ACTIONS = {
  start,
  accept: () => grade(true),
  wrong: () => grade(false),
  clear: () => grade(null),
  back: () => (sitting.at = Math.max(sitting.at - 1, 0)),
  skip: () => (sitting.at += 1),
  undo() {
    const { at, before } = sitting.made.pop();
    setVerdict(sitting.cards[(sitting.at = at)], before);
  },
  rule() {
    root.dataset.mode = "keys";
    dispatchEvent(new CustomEvent("seedui:audit-item", { detail: sitting.cards[sitting.at].question_id }));
  },
};

function drawCard(card) {
  const { described, marked, right } = card;
  const last = sitting.cards[sitting.made.at(-1)?.at];
  const point = (text) => (described.image_size ? text : false);
  const by = marked && `The ${marked.by} ${marked.score % 1 ? `gives ${marked.score.toFixed(2)}` : marked.score ? "says right" : "says wrong"}`;
  const texts = {
    place: `${sitting.at + 1} of ${sitting.cards.length}`,
    last: last ? `${{ true: "✓ Accepted", false: "✗ Wrong", null: "Taken back" }[last.right]}: ${last.text}` : "",
    context: described.context,
    question: described.question,
    marked: right === null ? (by ?? "") : `You said ${right ? "right" : "wrong"}`,
    answer: card.text,
  };
  for (const [name, text] of Object.entries(texts)) if (part(name).textContent !== text) part(name).textContent = text;
  part("keys").replaceChildren(...card.accepted.map((key) => el("li", { class: "s-text", "data-mark": point(key) }, key)));
  if (point(card.text)) part("answer").dataset.mark = card.text;
  else delete part("answer").dataset.mark;
  part("desk").dataset.described = JSON.stringify(described);
  buttons("clear")[0].hidden = right === null;
}

function drawPause() {
  const { list, cards, more, loading } = sitting;
  const [count, skipped] = [counts?.[list] ?? 0, list === "owner" ? 0 : cards.filter((card) => card.right === null).length];
  let words = count
    ? `${answers(count)} ${PURPOSE[list]}. Who gave each is hidden, and your verdict counts for everyone who gave it. ` +
      "You will see the keys, so your own later answers to those items will not count."
    : `There are no answers ${PURPOSE[list]}${list === "sample" ? " left to grade" : ""}.`;
  if (cards.length) words = `You have been through ${answers(cards.length)}${skipped ? `, and left ${skipped} as they were` : ""}.`;
  part("words").textContent = loading ? "Loading…" : words;
  const [button] = buttons("start");
  button.hidden = loading || !(more || count);
  button.textContent = cards.length ? "Go on" : "Start grading";
}

function draw() {
  const card = sitting.cards[sitting.at];
  part("desk").hidden = !card;
  part("pause").hidden = Boolean(card);
  if (card) drawCard(card);
  else drawPause();
  for (const each of buttons("undo")) each.hidden = !sitting.made.length;
  for (const each of root.querySelectorAll("[data-mode-of]")) each.ariaPressed = each.dataset.modeOf === root.dataset.mode;
  for (const each of root.querySelectorAll("[data-list]")) {
    const { list } = each.dataset;
    each.hidden = !counts?.[list] && list !== sitting.list;
    each.ariaPressed = list === sitting.list;
    each.lastElementChild.textContent = counts?.[list].toLocaleString("en");
  }
  part("problem").hidden = !problem;
  part("problem").textContent = problem;
  part("saving").textContent = sending ? "Saving…" : sitting.made.length ? "✓ All verdicts are saved." : "";
}

// Of all that the server draws, only the lists' lengths reach this block.
let drawn = "";
const tab = element.closest("[role=tabpanel]");
new MutationObserver(() => {
  const latest = tab.querySelector("[data-counts]")?.dataset.counts ?? "";
  if (latest === drawn || !latest) return;
  const before = counts;
  counts = JSON.parse((drawn = latest));
  const first = counts && (Object.keys(PURPOSE).find((list) => counts[list]) ?? "ungraded");
  if (!counts) root.dataset.mode = "none";
  else if (!before) root.dataset.mode = counts.sample || counts.ungraded ? "answers" : "keys";
  const isIdle = !sitting.cards.length && !sitting.loading;
  if (counts && isIdle && (!counts[sitting.list] || counts.sample > before?.sample)) sitting = newSitting(first);
  draw();
}).observe(tab, { subtree: true, childList: true, attributeFilter: ["data-counts"] });

root.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const { do: action, list, modeOf } = button?.dataset ?? {};
  // The second click of a double click would grade the next answer unseen.
  if (event.detail > 1 && !["back", "skip"].includes(action)) return;
  if (modeOf) root.dataset.mode = modeOf;
  else if (list) sitting = newSitting(list);
  else if (action) ACTIONS[action]();
  else return;
  // So that Enter goes on, and does not press this button again.
  if (list || modeOf) button.blur();
  draw();
});

document.addEventListener("keydown", (event) => {
  const { target, ctrlKey, metaKey, altKey } = event;
  const key = event.key?.toLowerCase() ?? "";
  if (root.dataset.mode !== "answers" || !isShown(root) || ctrlKey || metaKey || altKey || isTyping(event)) return;
  if (event.repeat && !key.startsWith("arrow")) return;
  if (key === "enter" && target.closest("button, a, summary") && target.ariaSelected !== "true") return;
  const button = [...root.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key && isShown(each));
  if (!button && !(isShown(part("desk")) && Zoom.of(part("stage")).key(event.key))) return;
  button?.click();
  event.preventDefault();
});

addEventListener("beforeunload", (event) => sending && event.preventDefault());
send();
