import assert from "node:assert/strict";
import { test } from "node:test";

import { piecesOf } from "../../seedui/ui/widget/item/markup.js";

const raw = String.raw;
const formulas = (text) => piecesOf(text, 0).flatMap((piece) => piece.tex ?? []);

test("money, paths and code stay as they are written", () => {
  for (const text of [
    "$21.66 - $32.49", "$5-$10", "$5/$10", "from $5 to $10.", "10$-20$", "5$ or 6$", "In US$, or in HK$?", "Cost ($) and price ($)",
    "Is it $$ or $$$?", "$$ - $$$", "$A$1:$B$2", "$first_name and $last_name", "$5 for item_a, or $6", "$ 5 + $ 6 = ?",
    "A $5 fee (in $)", raw`C:\Users\in`, raw`Open the folder docs\pi`, "a (b) [c]", "<b>bold</b>",
  ]) {
    assert.deepEqual(piecesOf(text, 1), [text]);
  }
});

test("maths is found between any of the usual delimiters", () => {
  assert.deepEqual(formulas(raw`Find $x$ if $A = 66$ cm$^2$, or 18$\pi$, or $ \frac{1}{2} $.`), ["x", "A = 66", "^2", raw`\pi`, raw` \frac{1}{2} `]);
  assert.deepEqual(formulas(raw`$Q'$, $Q R S T, A$ and $L=$ $11.00 \mathrm{~m}$`), ["Q'", "Q R S T, A", "L=", raw`11.00 \mathrm{~m}`]);
  assert.deepEqual(piecesOf(raw`a \(x\) b \[y\] c $$z^2$$`, 0).map((piece) => piece.display), [undefined, false, undefined, true, undefined, true]);
  assert.deepEqual(formulas(raw`\(\begin{matrix} a \\ b \end{matrix}\)`), [raw`\begin{matrix} a \\ b \end{matrix}`]);
});

test("money and maths can share a text", () => {
  assert.deepEqual(formulas(raw`It costs $5, and $x$ of them cost $20.`), ["x"]);
  assert.deepEqual(formulas(raw`It costs $5. Find $\frac{x}{2}$.`), [raw`\frac{x}{2}`]);
  assert.deepEqual(piecesOf(raw`Pay \$5 or \$6`, 0), ["Pay $5 or $6"]);
});

test("backslashes that were doubled are halved", () => {
  assert.deepEqual(formulas(raw`\\( \\frac{1}{4} \\)`), [raw` \frac{1}{4} `]);
});

test("a text that is TeX throughout needs no delimiters", () => {
  for (const text of [raw`3 \sqrt 2`, raw`\frac{15}{4}cm`, raw`5 \mathrm{min}`]) assert.deepEqual(formulas(text), [text]);
});

test("a choice that an attention check quotes is maths there too", () => {
  assert.deepEqual(formulas(raw`To show that you read each question, please pick “3 \sqrt 2” here.`), [raw`3 \sqrt 2`]);
});

test("a mark places an image only where the item has it", () => {
  assert.deepEqual(piecesOf("Is <image 1> like <image_2> or <image 3>?", 2), ["Is ", { image: 1 }, " like ", { image: 2 }, " or <image 3>?"]);
});
