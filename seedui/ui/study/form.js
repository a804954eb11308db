// The settings' form, after fields.js. What is typed lasts over a refresh of the page's figures, and over a reload.
const { api, explain, isShown, openDialog, tabStorage, whileShown } = window.seedui;
const part = (name) => element.querySelector(`[data-part="${name}"]`);
const button = (name) => element.querySelector(`[data-do="${name}"]`);
const upload = element.querySelector("[type=file]");

let form = null;
let groups = [];
let planner = [];
/** The values that were last drawn, which include those that have no control. */
let drawn = {};
let busy = false;
let estimates = 0;
let timer = 0;

const valuesOf = (made) => Object.assign({}, ...made.map((each) => each.read()));
const values = () => ({ ...drawn, ...valuesOf(groups) });
const edits = () => Object.fromEntries(Object.entries(values()).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(form.values[name])));

async function act(action, more = {}) {
  const changes = form.launched ? edits() : values();
  return (await api("actions", { body: { action, form: { changes, goal: valuesOf(planner), ...more } }, seconds: 300 })).result;
}

function say(text, look = "s-muted") {
  Object.assign(part("said"), { textContent: text, className: `s-text ${look}` });
}

function group(fields) {
  const made = controls(fields.map((field) => (field.name === "items" ? { ...field, empty: `all ${form.all_items}` } : field)), drawn);
  groups.push(made);
  return made.nodes.map((node, at) => {
    if (!form.fixed.includes(fields[at].name)) return node;
    for (const control of node.querySelectorAll("input, select, textarea, button")) control.disabled = true;
    node.title = "This can't change, now that people have joined.";
    return node;
  });
}

function draw(changes) {
  const open = [...part("folds").children].map((fold) => fold.open);
  drawn = { ...form.values, ...changes };
  groups = [];
  part("size").replaceChildren(...group(form.size));
  part("main").replaceChildren(...group(form.main));
  const saver = el("p", { class: "s-full s-row" }, el("button", { type: "button", class: "s-button", "data-do": "saveAbout" }, "Save without a study"), el("small", { class: "s-muted" }, "For answers that you imported or already have."));
  const inside = (fields) => el("div", { class: "s-settings" }, ...group(fields), fields[0].name === "about" && !form.launched && saver);
  const fold = ([heading, fields], at) => el("details", { open: Boolean(open[at]) }, el("summary", {}, heading), inside(fields));
  part("folds").replaceChildren(...form.folds.map(fold));
  if (!planner.length) {
    planner = ["aims", "assumptions"].map((name) => controls(form[name], {}));
    ["aims", "assumptions"].forEach((name, at) => part(name).replaceChildren(...planner[at].nodes));
  }
  const running = form.fixed.length ? "People have joined, so the dimmed settings are fixed, and the sizes can only grow." : "Until someone joins, anything may change.";
  part("heading").textContent = form.launched ? "Settings" : "Set up a study";
  part("lead").textContent = form.launched ? running : "No study is running. One gives each annotator a blind share of the items, for a baseline that a paper can cite.";
  button("save").textContent = form.launched ? "Save changes" : "Launch study";
  part("whole").hidden = false;
  edited();
}

function edited() {
  tabStorage.set("study-edits", edits());
  button("discard").hidden = !Object.keys(edits()).length;
  clearTimeout(timer);
  timer = setTimeout(estimate, 250);
}

async function estimate() {
  const mine = (estimates += 1);
  const figure = ([value, caption]) => el("p", {}, el("strong", {}, value), caption);
  const nodes = await act("estimate_study").then((figures) => figures.map(figure), (error) => [el("p", {}, explain(error))]);
  if (mine === estimates) part("outlook").replaceChildren(...nodes);
}

/** With `saved`, the form's edits are in the record, and only the record's values stay. */
async function load({ saved = false } = {}) {
  const latest = await api("study-form");
  if (!saved && (busy || JSON.stringify(latest.stamp) === JSON.stringify(form?.stamp))) return;
  dispatchEvent(new CustomEvent("seedui:address", { detail: latest.address }));
  if (!saved && document.activeElement.matches("input, textarea, select") && element.contains(document.activeElement)) return;
  const kept = saved ? {} : (tabStorage.get("study-edits") ?? {});
  form = latest;
  draw(kept);
}

function showPlan({ advice, table, sizes, best, assumptions }) {
  const use = (at) => {
    draw({ ...edits(), ...sizes[at] });
    rows.forEach((row, place) => row.classList.toggle("s-best", place === at));
  };
  const cells = (tag, texts) => texts.map((text) => el(tag, { class: "s-num" }, text));
  const useButton = (at) => el("td", {}, el("button", { type: "button", class: "s-link", onclick: () => use(at) }, "Use"));
  const rows = table.map((row, at) => el("tr", {}, useButton(at), ...cells("td", Object.values(row))));
  const head = el("thead", {}, el("tr", {}, el("td"), ...cells("th", Object.keys(table[0]))));
  const others = el(
    "details",
    {},
    el("summary", {}, "Other sizes, and what the plan rests on"),
    el("div", { class: "s-scroll", tabindex: 0 }, el("table", { class: "s-table" }, head, el("tbody", {}, ...rows))),
    el("ul", {}, ...assumptions.map((text) => el("li", { class: "s-muted" }, text))),
  );
  part("plan").replaceChildren(...advice.map((text) => el("p", {}, text)), others);
  use(best);
}

const BUTTONS = {
  async save() {
    const { launched } = form;
    await act(launched ? "save_study" : "launch_study");
    await load({ saved: true });
    part("plan").replaceChildren();
    for (const name of ["seedui:acted", "seedui:launched"]) dispatchEvent(new Event(name));
    if (!launched) scrollTo(0, 0);
    return launched ? "✓ Saved." : "";
  },
  async saveAbout() {
    await act("describe_study", { changes: { about: values().about } });
    const others = edits();
    delete others.about;
    form = await api("study-form");
    draw(others);
    return "✓ Saved. The methods and the leaderboard now have it.";
  },
  plan: () => act("plan_study").then(showPlan, (error) => part("plan").replaceChildren(el("p", { class: "s-bad" }, `✗ ${explain(error)}`))),
  async tryOut() {
    const links = Object.entries(await act("try_study"));
    const link = ([cohort, href]) => el("a", { class: "s-button s-primary", href, target: "_blank" }, cohort ? `Open the trial as ${cohort}` : "Open the trial");
    const text = "These are the annotators' pages, with the settings as they stand on the form. Nothing that you do there is kept or counted.";
    openDialog("Try it", el("p", {}, text), el("div", { class: "s-row" }, ...links.map(link)));
  },
  async rehearse() {
    say("Simulated people are answering…");
    const { note, report } = await act("rehearse_study");
    openDialog("Rehearsal", el("p", {}, note), el("iframe", { class: "s-rehearsal", title: "The simulated report", sandbox: "", srcdoc: report }));
  },
  async download() {
    const url = URL.createObjectURL(new Blob([await act("download_study")], { type: "application/toml" }));
    el("a", { href: url, download: "study.toml" }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  },
  choose: () => upload.click(),
  async read() {
    const [file] = upload.files;
    if (file.size > 2 ** 20) return `✗ ${file.name} is over 1 MB, so it is no study file.`;
    const content = btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
    const { values: read, note } = await act("upload_study", { name: file.name, content });
    draw(read);
    return `The form now shows ${file.name}. Press ${button("save").textContent} to use it. ${note}`;
  },
  discard() {
    part("plan").replaceChildren();
    draw({});
  },
};

/** One at a time, so that a double click is one press. */
async function press(name) {
  if (busy) return;
  busy = true;
  button(name)?.setAttribute("aria-disabled", "true");
  try {
    say((await BUTTONS[name]()) ?? "");
  } catch (error) {
    say(`✗ ${explain(error)}`, "s-bad");
    part("said").scrollIntoView({ block: "nearest" });
  }
  button(name)?.removeAttribute("aria-disabled");
  busy = false;
}

element.addEventListener("click", (event) => {
  const name = event.target.closest("[data-do]")?.dataset.do;
  if (name && event.detail < 2) press(name);
});
element.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("[data-plans] input") && press("plan"));
element.addEventListener("input", (event) => {
  if (event.target === upload) return;
  say("");
  edited();
});
upload.addEventListener("change", () => upload.files.length && press("read").then(() => (upload.value = "")));

// A lost server has a notice of its own, and the next look tries again.
const look = () => document.querySelector("[data-owner]") && isShown(element.closest("[role=tabpanel]")) && load().catch(() => {});
whileShown(element, 4, look);
addEventListener("seedui:acted", look);
new ResizeObserver(look).observe(element.closest("[role=tabpanel]"));
const first = setInterval(() => (form ? clearInterval(first) : look()), 250);
