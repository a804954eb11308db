// The values that pass between the page and /api/v1.

/**
 * @typedef {object} Item What is shown of an item.
 * @property {string} question
 * @property {string} context
 * @property {string[]} choices
 * @property {string[]} image_urls
 * @property {"choice" | "text" | "number" | "set" | "sequence" | "point"} answer_type A set or a sequence with no choices is typed.
 * @property {number[]} [image_size] In pixels, for a point. The browser may have a smaller copy.
 * @property {boolean} [orders_all] Whether every choice has a place in a sequence.
 * @property {string} [instruction] How to write a typed answer, as models are told too.
 * @property {boolean} [reads_numbers] Whether a typed answer may be read as a number.
 * @property {boolean} [practice]
 * @property {boolean} [screening]
 * @property {number | null} [time_limit] In seconds.
 * @property {string} [hint] A model's answer, as this person sees the choices.
 * @property {boolean} [asks_confidence]
 */

/** @typedef {Item & {ticket: string, assisted?: boolean, watched?: boolean}} Task An item that is this person's to answer. */

/** @typedef {{choice: string} | {text: string}} Given What a response control contributes to an answer. */

/** @typedef {{timed_out: true} | {image_missing: true}} NotGiven Why an item ends with none. */

/** @typedef {(Given | NotGiven) & {seconds: number, confidence?: number, unsure: boolean, shown_width: number | null, screen_width: number, tab_leaves: number, page_signs?: PageSign[]}} Answer */

/** @typedef {"copied" | "pasted" | "scripted"} PageSign */

/** @typedef {"returned" | "timed_out" | "unverified"} Stop The person's place on Prolific is gone. */

/** @typedef {{right: number, answered: number, ungraded?: number}} Tally */

/** @typedef {{name: string, items: number, right: number, person_right: number, ungraded?: number, person_ungraded?: number}} SharedScore A model and the person, on the same items. */

/** @typedef {{accuracy?: number | null, score?: Tally & {subsets: Record<string, Tally>}, models?: SharedScore[]}} Scored */

/** @typedef {{name: string, answer: string | null, correct: boolean | null}} ModelAnswer */

/** @typedef {{pending?: string, failure?: string, model_answers?: ModelAnswer[]} & Scored} LiveOutcome A live model's answer is among the others, or a sentence says why not. */

/** @typedef {{choice?: string, text?: string, key: string, correct: boolean | null, points?: number, assisted: boolean}} Verdict */

/** @typedef {{backed_up: boolean, response_id?: string, flag_id?: string, answered_before?: boolean, closed?: boolean}} Receipt */

/** @typedef {Receipt & {model_answers?: ModelAnswer[]} & Scored & (Verdict | {key?: undefined})} Saved */

/** @typedef {"full" | "closed" | "paused" | "waiting"} NoWork */

/** @typedef {{html?: string, image: boolean, time_limit: number | null, hint: boolean}} Conditions Those of a person's arm. */

/**
 * @typedef {object} Progress
 * @property {string[]} [subsets] To choose among, outside a study.
 * @property {{id: string, name: string}[]} [live_models] To choose among, for the owner.
 * @property {Task[]} items
 * @property {boolean} done
 * @property {"working" | "finished" | "turned_away" | Stop | NoWork} state
 * @property {number} answered
 * @property {number | null} total
 * @property {string} name
 * @property {number} [planned] The task's length, where their cohort's differs from the study's.
 * @property {string} feedback
 * @property {boolean} named False where the name is a stand-in.
 * @property {Conditions} [conditions] Where there is anything to tell of them.
 * @property {{checks: number, assisted: number, image_missing: number, dropped?: number}} [unscored]
 * @property {{code: string, url: string} | null} [completion] Null until every answer is backed up.
 * @property {number | null} [completion_in] The seconds until then. Null while the backup is failing.
 */

/** @typedef {Progress & Scored} Upcoming The reply of `next`. */

/**
 * @typedef {object} Study
 * @property {string} access
 * @property {Partial<Record<string, {code: string, url: string}>>} return_codes By outcome, on Prolific.
 * @property {string} consent
 * @property {string} instructions
 * @property {string} wording Names the two texts above.
 * @property {string} contact
 * @property {{consent: string, instructions: string, contact: string}} html
 * @property {{question: string, choices: string[], required: boolean}[]} background
 * @property {boolean} typed Whether any answer is typed.
 * @property {number} practice
 * @property {number} screening The length of the test that comes first.
 * @property {boolean} has_cohorts
 * @property {number} items
 * @property {number} minutes
 * @property {number} min_screen_width
 * @property {"working" | NoWork} state
 */

/** @typedef {{name: string, ask_first: boolean}} Naming With `ask_first`, a name that would resume someone is refused. */

/** @typedef {Naming & {background: Record<string, string>}} Introduction What a newcomer says of themselves. */

/** @typedef {{body?: object, token?: string | null, seconds?: number}} CallOptions */

/** @typedef {(route: string, options?: CallOptions) => Promise<any>} Api */

export {};
