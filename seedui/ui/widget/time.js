// Waiting, and timing an answer.

/** @param {number} seconds */
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** The time for which an item has been in view, and how often the person left the browser's tab. */
export class Stopwatch {
  leaves = 0;
  #started = false;
  #before = 0;
  /** @type {number | null} */
  #since = null;
  /** @type {(() => void) | null} */
  #began = null;

  /**
   * @param {boolean} running
   * @param {() => void} [began] Called when it first runs.
   */
  start(running, began) {
    this.#started = true;
    this.#began = began ?? null;
    this.run(running);
  }

  /** @param {boolean} running */
  run(running) {
    if (running && this.#started) {
      const began = this.#began;
      this.#since ??= performance.now();
      this.#began = null;
      began?.();
    } else if (this.#since !== null) {
      this.#before += performance.now() - this.#since;
      this.#since = null;
      if (document.hidden) this.leaves += 1;
    }
  }

  get seconds() {
    return (this.#before + (this.#since === null ? 0 : performance.now() - this.#since)) / 1000;
  }
}
