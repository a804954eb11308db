import assert from "node:assert/strict";
import { test } from "node:test";

import { ItemQueue } from "../../seedui/ui/widget/queue.js";
import { localStorageWith, offline, openPage } from "./fakes.js";

const [practice, first, second] = [{ ticket: "p", practice: true }, { ticket: "1" }, { ticket: "2" }];

/** A server that has 5 answers, and that no new answer reaches. */
function open(context, items = [practice, first, second]) {
  const disk = localStorageWith();
  const page = openPage(context, () => disk, (route) => (route.startsWith("next") ? { items, answered: 5 } : offline()));
  return { ...page, queue: new ItemQueue(page.api, page.outbox) };
}

test("an answered item does not come back from a server that has not heard of it", async (context) => {
  const { queue } = open(context);
  await queue.fetch("");
  queue.remove(first);
  await queue.fetch("");
  assert.deepEqual([queue.items, queue.answered], [[practice, second], 6]);
});

test("an item counts once, and practice not at all", async (context) => {
  const { queue } = open(context);
  await queue.fetch("");
  for (const item of [practice, first, first]) queue.remove(item);
  assert.equal(queue.answered, 6);
  await queue.fetch("");
  assert.equal(queue.answered, 6);
});

test("items whose answers wait in the outbox are left out, and as many more are asked for", async (context) => {
  const { queue, outbox, server } = open(context);
  await outbox.add("answers", { ticket: "1", choice: "A" });
  await outbox.add("flags", { ticket: "2", problem: "unclear" });
  await queue.fetch("maps & charts");
  assert.deepEqual(queue.items, [practice, second]);
  assert.equal(server.calls.at(-1).route, "next?count=12&subset=maps+%26+charts");
});

test("a failed fetch leaves the items in hand", async (context) => {
  const { queue, server } = open(context);
  await queue.fetch("");
  server.reply = offline;
  await assert.rejects(queue.fetch(""));
  assert.deepEqual(queue.items, [practice, first, second]);
});

test("it runs low at six items", async (context) => {
  const { queue } = open(context, [..."abcdefg"].map((ticket) => ({ ticket })));
  await queue.fetch("");
  assert.equal(queue.isLow, false);
  queue.remove(queue.items[0]);
  assert.equal(queue.isLow, true);
});
