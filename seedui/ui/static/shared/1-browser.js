// What the other files need from the browser: storage that may be blocked, and nodes made from plain text.

const ROOT = new URL(".", location.href);
const IN_STUDY = document.documentElement.hasAttribute("data-study");
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

// localStorage throws in an iframe whose cookies are blocked, and when it is full. Memory stands in.
const kept = {
  prefix: `seedui:${ROOT.pathname}:`,
  memory: new Map(),
  lasting: true,
  attempt(use) {
    try {
      return use(localStorage);
    } catch {
      this.lasting = false;
      return null;
    }
  },
  get(name) {
    return JSON.parse(this.memory.get(name) ?? this.attempt((all) => all.getItem(this.prefix + name)));
  },
  set(name, value) {
    const text = JSON.stringify(value);
    this.memory.delete(name);
    if (!this.attempt((all) => all.setItem(this.prefix + name, text) ?? true)) this.memory.set(name, text);
  },
  remove(name) {
    this.memory.delete(name);
    this.attempt((all) => all.removeItem(this.prefix + name));
  },
  names(start) {
    const stored = (this.attempt(Object.keys) ?? []).filter((name) => name.startsWith(this.prefix));
    const all = new Set([...stored.map((name) => name.slice(this.prefix.length)), ...this.memory.keys()]);
    return [...all].filter((name) => name.startsWith(start));
  },
};

// Children that are strings become text nodes, so nothing is ever read as markup.
function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.filter((child) => child !== false && child != null && child !== ""));
  return node;
}

const percent = (share) => (share == null ? "–" : `${(share * 100).toFixed(1)}%`);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const isShown = (node) => !document.hidden && node.getClientRects().length > 0;
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

const isTyping = (event) =>
  event.target.closest?.("textarea, select, dialog, input:not([type=radio], [type=checkbox])");

function whileShown(node, seconds, tick) {
  const timer = setInterval(() => {
    if (!node.isConnected) clearInterval(timer);
    else if (isShown(node.closest("[role=tabpanel]") ?? node)) tick();
  }, seconds * 1000);
}

function openDialog(title, ...children) {
  const close = el("button", { type: "button", class: "s-button", onclick: () => dialog.close() }, "Close");
  const heading = el("header", {}, el("h2", {}, title), close);
  const dialog = el("dialog", { class: "s s-dialog", "aria-label": title }, heading, ...children);
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

const paragraphs = (text) => text.trim().split(/\n\s*\n/).map((part) => el("p", { class: "s-text" }, part));
