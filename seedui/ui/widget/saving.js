// This page's one outbox, and the browser's events that drive it.

import { api } from "./client.js";
import { identity, storage } from "./identity.js";
import { Outbox } from "./outbox.js";

export const outbox = new Outbox(storage, api, identity);

export function startSaving() {
  addEventListener("online", () => outbox.flush());
  addEventListener("storage", () => outbox.announce());
  addEventListener("beforeunload", (event) => {
    const { unsent, notBackedUp } = outbox.status();
    if (!storage.lasting && unsent + notBackedUp) event.preventDefault();
  });
  outbox.flush();
}
