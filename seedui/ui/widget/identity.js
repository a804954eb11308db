// Where the page is, and who is using it. No cookies: Safari drops them in a Space's iframe.

import { BrowserStorage } from "./storage.js";

export const ROOT = new URL(".", location.href);
export const IN_STUDY = document.documentElement.hasAttribute("data-study");
export const storage = new BrowserStorage(ROOT.pathname, () => localStorage);
/** This tab's alone. It lasts over a reload. */
export const tabStorage = new BrowserStorage(ROOT.pathname, () => sessionStorage);

/** @param {string} name */
export const fromAddress = (name) => new URLSearchParams(location.search).get(name) ?? "";

/** The invitation or Prolific id in the address, if any. */
export const PERSONAL_LINK = IN_STUDY ? fromAddress("invite") || fromAddress("PROLIFIC_PID") : "";

/** The token of an owner's link, if that is the address. It goes from there at once, so that nobody copies it with the address. */
export function takeOwnerToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("owner");
  if (token !== null) history.replaceState(history.state, "", location.pathname + location.search);
  return token;
}

const MOST_SET_ASIDE = 5;

/**
 * A random text that stays the same until it is removed.
 * @param {BrowserStorage} place
 * @param {string} name
 * @returns {string}
 */
function keptRandom(place, name) {
  if (!place.get(name)) place.set(name, crypto.getRandomValues(new Uint32Array(3)).join("-"));
  return place.get(name);
}

/** @param {string | null} token */
const markOf = (token) => token?.slice(0, 12);

/**
 * A tab keeps its person, whatever happens in other tabs. A new tab starts with whoever came last to this browser.
 * Fires `change` when the token does.
 */
class Identity extends EventTarget {
  // Informal answers, the study's plain link and each personal link have a token of their own.
  slot = IN_STUDY ? `study-token${PERSONAL_LINK && `:${PERSONAL_LINK}`}` : "token";
  /** @type {string | null} */
  token = null;
  /** @type {Set<string | null>} */
  #unknown = new Set();

  constructor() {
    super();
    // Wrapped, so that a tab whose person has left is told from a new one.
    const kept = tabStorage.get(this.slot);
    this.token = kept ? kept.token : storage.get(this.slot);
    if (this.token) this.#keepInTab();
  }

  get browser() {
    return keptRandom(storage, "browser");
  }

  /** The same for each try at joining, until one succeeds. */
  get attempt() {
    return keptRandom(tabStorage, `attempt:${this.slot}`);
  }

  /** Enough of the token to tell people apart, and too little to sign in with after a handover. */
  get mark() {
    return markOf(this.token);
  }

  /** False with no token, and in a study where only the browser's memory says who this is: the next person may have sat down. */
  get isConfirmed() {
    return Boolean(this.token && (!IN_STUDY || PERSONAL_LINK || fromAddress("t") || history.state?.confirmed === this.mark));
  }

  get link() {
    return `${ROOT}?t=${this.token}`;
  }

  /** @param {string | null} token */
  become(token) {
    if (token) storage.set(this.slot, token);
    else if (storage.get(this.slot) === this.token) storage.remove(this.slot);
    this.token = token;
    this.#keepInTab();
    if (token) tabStorage.remove(`attempt:${this.slot}`);
    // With no storage, only the address can carry a person over a reload.
    const url = new URL(location.href);
    if (token && !storage.lasting) url.searchParams.set("t", token);
    else if (url.searchParams.get("t") !== token) url.searchParams.delete("t");
    // The history's state lasts over a reload, and not to a new visit.
    history.replaceState({ ...history.state, confirmed: this.mark }, "", url);
    this.dispatchEvent(new Event("change"));
  }

  #keepInTab() {
    tabStorage.set(this.slot, { token: this.token });
  }

  /** @param {string} token The same person's, now with their name in it. Their other tabs take it too. */
  rename(token) {
    storage.set("renamed", { from: this.mark, to: markOf(token) });
    this.become(token);
  }

  /**
   * A study's tab with nobody in it learns of whoever joins in another, and then asks who is here.
   * @param {StorageEvent} event
   */
  followOtherWindow({ key }) {
    const token = storage.get(this.slot);
    if (key !== storage.prefix + this.slot || !token || token === this.token) return;
    const renamed = storage.get("renamed");
    if (this.token && renamed?.from === this.mark && renamed.to === markOf(token)) this.become(token);
    else if (IN_STUDY && !this.token && !fromAddress("t")) {
      this.token = token;
      this.dispatchEvent(new Event("change"));
    }
  }

  /** The server does not know this token. It may have another state folder open, so tokens are kept and tried in turn. */
  setAside() {
    this.#unknown.add(this.token);
    /** @type {(string | null)[]} */
    const tokens = [...new Set([this.token, storage.get(this.slot) ?? this.token, ...(storage.get("set-aside") ?? [])])];
    const untried = tokens.find((token) => !this.#unknown.has(token)) ?? null;
    storage.set("set-aside", tokens.filter((token) => token !== untried).slice(0, MOST_SET_ASIDE));
    this.become(untried);
  }

  /** @returns {Record<string, string>} */
  headers() {
    const owner = storage.get("owner");
    return { "x-seedui-browser": this.browser, ...(owner && { "x-seedui-owner": owner }) };
  }
}

export const identity = new Identity();
if (fromAddress("t")) identity.become(fromAddress("t"));
