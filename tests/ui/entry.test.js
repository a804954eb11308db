// `test_entries.py` holds the server to the same entries.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { objectionTo } from "../../seedui/ui/widget/item/entry.js";
import { useCatalogue } from "../../seedui/ui/widget/text.js";

const { numbers, lone_commas, others } = JSON.parse(readFileSync(new URL("entries.json", import.meta.url)));
useCatalogue({ language: "en", "typed.comma": "comma", "typed.decimal_comma": "comma", "typed.not_a_number": "no number" });

const objections = (item) => [numbers, lone_commas, others].map((entries) => [...new Set(entries.map((entry) => objectionTo(entry, item)))]);

test("a number field takes only what the server reads as one number", () => {
  assert.deepEqual(objections({ answer_type: "number", reads_numbers: true }), [[""], ["comma"], ["no number"]]);
});

test("a text field that may hold a number objects to a lone comma alone", () => {
  assert.deepEqual(objections({ answer_type: "text", reads_numbers: true }), [[""], ["comma"], [""]]);
});

test("a field whose text is compared as text takes anything", () => {
  assert.deepEqual(objections({ answer_type: "text", reads_numbers: false }), [[""], [""], [""]]);
});
