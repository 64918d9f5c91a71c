// What the page remembers besides the peer's own state. It is written at once, so a reload cannot
// come between a deed and its note. Where the browser refuses storage, nothing is remembered.

const PREFIX = "pathcast.page.";

/** @param {string} name */
function read(name) {
  try {
    return localStorage.getItem(PREFIX + name);
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {string | undefined} text
 */
function write(name, text) {
  try {
    if (text === undefined) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, text);
  } catch {} // refused storage has a notice of its own
}

/**
 * Drops every note about a tab.
 * @param {string} tab a peer's id
 */
export function forgetTab(tab) {
  for (const key of Object.keys(localStorage)) if (key.startsWith(`${PREFIX}${tab}.`)) localStorage.removeItem(key);
}

/** A yes or no for the whole browser. */
export const preferences = {
  get: (/** @type {string} */ name) => read(name) === "yes",
  set: (/** @type {string} */ name, /** @type {boolean} */ value) => write(name, value ? "yes" : "no"),
};

/**
 * One remembered value. Its name starts with a peer's id if it is about that peer's tab.
 * @template T
 */
export class Note {
  #name;
  #blank;

  /**
   * @param {string} name
   * @param {T} blank the value until another is set
   */
  constructor(name, blank) {
    this.#name = name;
    this.#blank = JSON.stringify(blank);
  }

  /** @returns {T} */
  get() {
    return JSON.parse(read(this.#name) ?? this.#blank);
  }

  /** @param {T} value */
  set(value) {
    const text = JSON.stringify(value);
    write(this.#name, text === this.#blank ? undefined : text);
  }

  /** @param {(value: T) => T} change */
  update(change) {
    this.set(change(this.get()));
  }
}
