import { Outbox } from "../../seedui/ui/widget/outbox.js";
import { BrowserStorage } from "../../seedui/ui/widget/storage.js";

/** As in a browser, what is stored is the object's own keys. */
class FakeLocalStorage {
  getItem(name) {
    return this[name] ?? null;
  }
  setItem(name, text) {
    this[name] = text;
  }
  removeItem(name) {
    delete this[name];
  }
}

export const localStorageWith = (stored = {}) => Object.assign(new FakeLocalStorage(), stored);

export const offline = () => {
  throw new TypeError("Failed to fetch");
};

/** One page's outbox. Set `server.reply` to change what the server does. Timers wait in `timers`. */
export function openPage(context, open, reply) {
  const timers = [];
  context.mock.method(globalThis, "setTimeout", (run, delay) => timers.push({ run, delay }));
  const server = { calls: [], reply };
  const api = async (route, options) => {
    server.calls.push({ route, ...options });
    return server.reply(route, options);
  };
  const identity = { token: "ada" };
  const storage = new BrowserStorage("/", open);
  return { api, identity, storage, outbox: new Outbox(storage, api, identity), server, timers };
}
