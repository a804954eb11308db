// The controls for the fields of `study/form.py`. Each is `{ node, read }`, and an empty one reads as null.
const { el } = window.seedui;
let notes = 0;

function withNote(field, input, label, full = false) {
  const id = `s-setting-note-${(notes += 1)}`;
  if (field.note) input.setAttribute("aria-describedby", id);
  return el("div", { class: `s-setting ${full ? "s-full" : ""}` }, label, field.note && el("small", { id }, field.note));
}

/** Text that was not touched reads as the value that it came from, which a box may not show exactly. */
function typed(field, value, input, text, parse, full = false) {
  input.value = text;
  const shown = input.value;
  const read = () => {
    if (input.validity.badInput) return "not a number";
    if (input.value === shown) return value ?? null;
    return input.value.trim() ? parse(input.value) : null;
  };
  return { node: withNote(field, input, el("label", { class: "s-field" }, field.label, input), full), read };
}

function numberControl(field, value) {
  const step = field.kind === "integer" ? 1 : "any";
  const input = el("input", { type: "number", min: 0, step, placeholder: field.empty ?? field.default ?? "" });
  const number = typeof value === "number" ? value : null;
  return typed(field, number, input, number ?? "", Number);
}

const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

function pairsOf(text) {
  const pairs = linesOf(text).map((line) => line.match(/^(.*?)\s*=\s*([^=]*)$/)?.slice(1) ?? [line, ""]);
  return Object.fromEntries(pairs);
}

/** Controls side by side. They read as an object. */
function controls(fields, values) {
  const made = fields.map((field) => [field.name, KINDS[field.kind](field, values?.[field.name] ?? field.default)]);
  return {
    nodes: made.map(([, each]) => each.node),
    read: () => Object.fromEntries(made.map(([name, each]) => [name, each.read()])),
  };
}

const KINDS = {
  integer: numberControl,
  number: numberControl,
  text: (field, value) =>
    field.lines > 1
      ? typed(field, value, el("textarea", { rows: field.lines }), value ?? "", String, true)
      : typed(field, value, el("input", { type: "text", autocomplete: "off" }), value ?? "", (text) => text.trim()),
  lines: (field, value) => typed(field, value, el("textarea", { rows: 3 }), value.join("\n"), linesOf),
  pairs: (field, value) => typed(field, value, el("textarea", { rows: 3 }), Object.entries(value).map((pair) => pair.join(" = ")).join("\n"), pairsOf),
  pick(field, value) {
    const options = Object.entries({ [value]: value, ...field.options }).map(([each, label]) => el("option", { value: each }, label));
    return typed(field, value, el("select", {}, ...options), value, String);
  },
  switch(field, value) {
    const input = el("input", { type: "checkbox", checked: value });
    return { node: withNote(field, input, el("label", { class: "s-check" }, input, field.label)), read: () => input.checked };
  },
  picks(field, value) {
    const boxes = [...new Set([...value, ...Object.keys(field.options)])].map((each) => el("input", { type: "checkbox", value: each, checked: value.includes(each) }));
    const row = el("div", { class: "s-row" }, ...boxes.map((box) => el("label", { class: "s-check" }, box, box.value)));
    return {
      node: el("fieldset", { class: "s-setting", hidden: !boxes.length }, el("legend", {}, field.label), row, el("small", {}, field.note)),
      read: () => boxes.filter((box) => box.checked).map((box) => box.value),
    };
  },
  table(field, value) {
    const { nodes, read } = controls(field.fields, value);
    const node = el("div", { class: "s-settings s-full" }, el("p", { class: "s-muted s-full" }, field.note), ...nodes);
    return { node, read: () => (!value && Object.values(read()).every((each) => each === null) ? null : read()) };
  },
  rows(field, value) {
    const rows = new Set();
    const changed = () => node.dispatchEvent(new Event("input", { bubbles: true }));
    const addRow = (values) => {
      const row = controls(field.fields, values);
      const remove = () => {
        rows.delete(row);
        box.remove();
        changed();
      };
      const box = el("div", { class: "s-settings s-settings-row" }, ...row.nodes, el("p", { class: "s-full" }, el("button", { type: "button", class: "s-link", onclick: remove }, "Remove")));
      rows.add(row);
      adder.before(box);
      return box;
    };
    const add = () => {
      addRow().querySelector("input").focus();
      changed();
    };
    const adder = el("button", { type: "button", class: "s-button", onclick: add }, `Add ${field.one}`);
    const node = el("div", { class: "s-stack s-full" }, el("p", { class: "s-muted" }, field.note), adder);
    value?.forEach(addRow);
    return { node, read: () => [...rows].map((row) => row.read()) };
  },
};
