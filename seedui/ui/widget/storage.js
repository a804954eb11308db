/** JSON values in localStorage, which throws in an iframe whose cookies are blocked, and when it is full. Memory stands in. */
export class BrowserStorage {
  /** Whether what is set will outlive the page. */
  lasting = true;
  /** @type {Map<string, string>} */
  #memory = new Map();
  #open;

  /**
   * @param {string} path The app's root, so that two apps on one host stay apart.
   * @param {() => Storage} open
   */
  constructor(path, open) {
    this.prefix = `seedui:${path}:`;
    this.#open = open;
  }

  /**
   * @template Result
   * @param {(all: Storage) => Result} use
   */
  #attempt(use) {
    try {
      return use(this.#open());
    } catch {
      this.lasting = false;
      return null;
    }
  }

  /** @param {string} name */
  get(name) {
    return JSON.parse(this.#memory.get(name) ?? this.#attempt((all) => all.getItem(this.prefix + name)) ?? "null");
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  set(name, value) {
    const text = JSON.stringify(value);
    const failed = this.#attempt((all) => all.setItem(this.prefix + name, text)) === null;
    if (failed) this.#memory.set(name, text);
    else this.#memory.delete(name);
  }

  /** @param {string} name */
  remove(name) {
    this.#memory.delete(name);
    this.#attempt((all) => all.removeItem(this.prefix + name));
  }

  /** @param {string} start */
  names(start) {
    const stored = (this.#attempt(Object.keys) ?? []).filter((name) => name.startsWith(this.prefix));
    const all = new Set([...stored.map((name) => name.slice(this.prefix.length)), ...this.#memory.keys()]);
    return [...all].filter((name) => name.startsWith(start));
  }
}
