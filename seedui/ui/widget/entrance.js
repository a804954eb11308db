// The way in, up to where the browser has a person and knows that it is they who sit there. It draws nothing.

/** @import { Screen } from "./screens/screen.js" */
/** @import { Introduction, Study } from "./types.js" */
import { api, join, joinAsGuest } from "./client.js";
import { codeOf, explain, Refusal } from "./errors.js";
import { fromAddress, identity, IN_STUDY } from "./identity.js";
import { pause } from "./time.js";

/**
 * @typedef {object} EntranceHost
 * @property {(screen: Screen) => void} show
 * @property {() => boolean} isBlank Whether the page has shown nothing yet.
 * @property {() => void} welcomed The study's description has come.
 */

/** It ends with a change of `identity`. */
export class Entrance {
  /** @type {Study | null} */
  study = null;

  #host;
  /** @type {Promise<Study> | undefined} */
  #welcomed;
  #way = {
    invite: fromAddress("invite"),
    cohort_link: fromAddress("cohort"),
    prolific_pid: fromAddress("PROLIFIC_PID"),
    prolific_study: fromAddress("STUDY_ID"),
    prolific_session: fromAddress("SESSION_ID"),
  };

  /** @param {EntranceHost} host */
  constructor(host) {
    this.#host = host;
  }

  start() {
    if (IN_STUDY) this.#welcomed = this.#welcome();
  }

  enter() {
    if (identity.token) this.#askWhoIsHere(identity.token);
    else if (this.#welcomed) this.#enrol(this.#welcomed);
    else this.#comeInAsGuest();
  }

  /** @param {string} token */
  async #askWhoIsHere(token) {
    const goOn = () => identity.become(token);
    try {
      const { name, answers } = await api("person");
      if (identity.token === token) this.#host.show({ name: "returning", person: name, answers, goOn });
    } catch (error) {
      if (identity.token !== token) return;
      // A token that the server does not know is nobody's, and the session deals with it.
      if (error instanceof Refusal) goOn();
      else this.#storageOut(error, () => identity.token === token && !identity.isConfirmed && this.#askWhoIsHere(token));
    }
  }

  async #comeInAsGuest() {
    try {
      await joinAsGuest();
    } catch (error) {
      this.#storageOut(error, () => identity.token || this.#comeInAsGuest());
    }
  }

  /**
   * @param {unknown} error
   * @param {() => unknown} tryAgain
   */
  #storageOut(error, tryAgain) {
    if (codeOf(error) === "withdrawn") return this.#host.show({ name: "erased" });
    if (error instanceof Refusal) return this.#host.show({ name: IN_STUDY ? "not_admitted" : "refused", reason: error.message });
    this.#host.show({ name: "connecting", reason: explain(error) });
    setTimeout(tryAgain, 3000);
  }

  /** @returns {Promise<Study>} */
  async #welcome() {
    for (;;) {
      try {
        const study = await api(`study?${new URLSearchParams({ invite: this.#way.invite, cohort_link: this.#way.cohort_link })}`);
        this.study = study;
        this.#host.welcomed();
        return study;
      } catch (error) {
        if (this.#host.isBlank()) this.#host.show({ name: "connecting", reason: explain(error) });
        await pause(2);
      }
    }
  }

  /**
   * @param {Promise<Study>} welcomed
   * @returns {Promise<void>}
   */
  async #enrol(welcomed) {
    const study = await welcomed;
    const personal = Boolean(this.#way.invite) || study.access !== "open";
    try {
      if ((personal || study.has_cohorts) && (await join({ ...this.#way, resume_only: true }))) return;
    } catch (error) {
      return this.#storageOut(error, () => this.#enrol(welcomed));
    }
    // They may have joined in another window meanwhile.
    if (identity.token) return;
    if (study.state !== "working") {
      this.#host.show({ name: study.state });
      this.#welcomed = pause(5).then(() => this.#welcome());
      return this.#enrol(this.#welcomed);
    }
    /** @param {Introduction} introduction */
    const start = async (introduction) => {
      try {
        await join({ ...this.#way, ...introduction, attempt: identity.attempt, consent: Boolean(study.consent), wording: study.wording });
      } catch (error) {
        if (codeOf(error) !== "closed") throw error;
        this.#host.show({ name: "closed" });
      }
    };
    const agree = () => this.#host.show({ name: "instructions", study, askName: !personal, start });
    const decline = () => this.#host.show({ name: "declined" });
    if (study.consent) this.#host.show({ name: "consent", study, agree, decline });
    else agree();
  }
}
