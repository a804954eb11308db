import assert from "node:assert/strict";
import { test } from "node:test";

import { withinBudget } from "../../seedui/ui/widget/item/budget.js";

const TEN = [..."abcdefghij"];
const items = TEN.map((name) => [name]);
const huge = () => 7680 * 4320;

test("ten ordinary images are all held", () => {
  assert.deepEqual(withinBudget(items, () => 1700 * 2200), TEN);
});

test("of ten huge images, only the one on show and the next are held", () => {
  assert.deepEqual(withinBudget(items, huge), ["a", "b"]);
});

test("the item on show has all its images, whatever they cost", () => {
  assert.deepEqual(withinBudget([["a", "b", "c"], ["d"]], huge), ["a", "b", "c"]);
});

test("an image that several items show is paid for once", () => {
  assert.deepEqual(withinBudget([["a"], ["a"], [], ["a", "b"], ["c"]], huge), ["a", "b"]);
});
