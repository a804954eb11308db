import assert from "node:assert/strict";
import { test } from "node:test";

import { Refusal } from "../../seedui/ui/widget/errors.js";
import { localStorageWith, offline, openPage } from "./fakes.js";

const safe = () => ({ response_id: "r1", backed_up: true });
const answer = { ticket: "t1", choice: "A" };

function open(context, reply, disk = localStorageWith()) {
  return { disk, ...openPage(context, () => disk, reply) };
}

test("an answer is stored before it is sent, and goes once it is backed up", async (context) => {
  const { outbox, disk, server } = open(context);
  let storedWhenSent;
  server.reply = () => {
    storedWhenSent = Object.keys(disk);
    return safe();
  };
  assert.deepEqual(await outbox.add("answers", answer), safe());
  assert.deepEqual(storedWhenSent, ["seedui:/:out:answers:t1"]);
  assert.deepEqual(Object.keys(disk), []);
});

test("what version 0.1 left in a browser is sent, oldest first, under the token that gave it", async (context) => {
  const disk = localStorageWith({
    "seedui:/:out:flags:t2": '{"route":"flags","body":{"ticket":"t2","problem":"unclear","comment":""},"token":"bo","at":3}',
    "seedui:/:out:answers:t1": '{"route":"answers","body":{"ticket":"t1","choice":"B","seconds":2.5},"token":"bo","at":2}',
    "seedui:/:out:answers:t0": '{"route":"answers","body":{"ticket":"t0","choice":"C"},"token":"bo","at":1,"receipt":"r0"}',
    "seedui:/other/:out:answers:t9": '{"route":"answers","body":{"ticket":"t9","choice":"A"},"token":"cy","at":1}',
  });
  const { outbox, server } = open(context, (route) => (route === "receipts" ? { backed_up: ["r0"], missing: [] } : safe()), disk);
  await outbox.flush();
  assert.deepEqual(server.calls, [
    { route: "receipts", body: { ids: ["r0"] }, token: "bo" },
    { route: "answers", body: { ticket: "t1", choice: "B", seconds: 2.5 }, token: "bo" },
    { route: "flags", body: { ticket: "t2", problem: "unclear", comment: "" }, token: "bo" },
  ]);
  assert.deepEqual(Object.keys(disk), ["seedui:/other/:out:answers:t9"]);
});

test("offline, it tries again ever more slowly, and sends when the server is back", async (context) => {
  const { outbox, server, timers } = open(context, offline);
  const wait = async () => {
    const { run, delay } = timers.pop();
    run();
    await new Promise(setImmediate);
    return delay;
  };
  assert.equal(await outbox.add("answers", answer), null);
  const delays = [];
  while (delays.length < 7) delays.push(await wait());
  assert.deepEqual(delays, [750, 1125, 1687.5, 2531.25, 3796.875, 4000, 4000]);
  assert.equal(outbox.status().unsent, 1);
  server.reply = safe;
  await wait();
  assert.deepEqual(outbox.status(), { unsent: 0, unsentAnswers: 0, notBackedUp: 0, refused: [], trouble: null });
  assert.deepEqual(timers, []);
});

test("a second answer to an item does not replace the first", async (context) => {
  const { outbox, server } = open(context, offline);
  await outbox.add("answers", answer);
  await outbox.add("answers", { ticket: "t1", choice: "D" });
  assert.deepEqual(server.calls.map(({ body }) => body.choice), ["A", "A"]);
});

test("every flag on an item is kept", async (context) => {
  const { outbox, server } = open(context, offline);
  const flags = [["unclear", ""], ["unreadable", ""], ["unclear", "Which year?"]].map(([problem, comment]) => ({ ticket: "t1", problem, comment }));
  for (const flag of flags) await outbox.add("flags", flag);
  Object.assign(server, { calls: [], reply: safe });
  await outbox.flush();
  assert.deepEqual(server.calls.map(({ body }) => body), flags);
});

test("an answer that the server lost before its backup is sent again", async (context) => {
  const { outbox, server } = open(context, () => ({ response_id: "r1", backed_up: false }));
  await outbox.add("answers", answer);
  assert.equal(outbox.status().notBackedUp, 1);
  server.reply = (route) => (route === "receipts" ? { backed_up: [], missing: ["r1"] } : safe());
  await outbox.flush();
  assert.deepEqual(server.calls.map(({ route }) => route), ["answers", "receipts", "answers"]);
  assert.deepEqual(outbox.tickets(), []);
});

test("a refused answer is storage, and tried again only at the next visit", async (context) => {
  const { outbox, server, disk } = open(context, () => Promise.reject(new Refusal(403, "Closed.")));
  await outbox.add("answers", answer);
  await outbox.flush();
  assert.equal(server.calls.length, 1);
  assert.deepEqual(outbox.status().refused, ["Closed."]);
  await open(context, safe, disk).outbox.flush();
  assert.deepEqual(Object.keys(disk), []);
});

test("each person is told of their own answers, and erases only those", async (context) => {
  const { outbox, identity, server } = open(context, offline);
  await outbox.add("answers", answer);
  identity.token = "bo";
  await outbox.add("answers", { ticket: "t2", choice: "B" });
  assert.equal(outbox.status().unsent, 1);
  outbox.forget("bo");
  assert.deepEqual(outbox.tickets(), ["t1"]);
  const saved = context.mock.fn();
  outbox.addEventListener("saved", saved);
  server.reply = safe;
  await outbox.flush();
  assert.deepEqual([outbox.tickets(), saved.mock.callCount()], [[], 0]);
});

test("with storage blocked, answers wait in memory", async (context) => {
  const blocked = () => {
    throw new Error("SecurityError");
  };
  const { outbox, storage, server } = openPage(context, blocked, offline);
  await outbox.add("answers", answer);
  assert.deepEqual([storage.lasting, outbox.tickets()], [false, ["t1"]]);
  server.reply = safe;
  await outbox.flush();
  assert.deepEqual([server.calls.length, outbox.tickets()], [2, []]);
});
