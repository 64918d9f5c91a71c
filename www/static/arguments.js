// Checks what callers pass to pathcast.js. Nothing is coerced or passed over, since a
// slip in a link or an option would otherwise put a peer in the open network.
// This module is not part of the API.

import { failure } from "./loader.js";

/** What a value must be, in words, and a test of it. @typedef {[string, (value: any) => boolean]} Kind */

/** Unlike instanceof, this also knows the objects of another frame. */
const classOf = (/** @type {unknown} */ value) => Object.prototype.toString.call(value).slice(8, -1);

/** @param {unknown} value */
export function isPlain(value) {
  if (classOf(value) !== "Object") return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

const isIndex = (/** @type {any} */ value) => Number.isSafeInteger(value) && value >= 0;

const isScalar = (/** @type {any} */ value) => ["string", "boolean"].includes(typeof value) || Number.isFinite(value);

const isLength = (/** @type {any} */ value) =>
  (typeof value === "string" && value !== "") || (Number.isFinite(value) && value >= 0);

/** Over 31 years, a number of milliseconds is what Date.now() gives. */
const FIRST_EPOCH_MS = 1e12;

/**
 * Writes a time or a length of time as Go reads it.
 * @param {Date | string | number} [time]
 */
export function timeText(time = "") {
  if (typeof time === "string") return time;
  return typeof time === "number" && time < FIRST_EPOCH_MS ? `${Math.ceil(time)}ms` : new Date(time).toISOString();
}

/** @satisfies {Record<string, Kind>} */
export const kinds = {
  string: ["a string", (value) => typeof value === "string"],
  boolean: ["true or false", (value) => typeof value === "boolean"],
  function: ["a function", (value) => typeof value === "function"],
  listener: ["a function", (value) => typeof value === "function" || typeof value?.handleEvent === "function"],
  milliseconds: ["a number of milliseconds", (value) => typeof value === "number" && value >= 0],
  index: ["an entry's index", isIndex],
  indexes: ["an array of entries' indexes", (value) => Array.isArray(value) && [...value].every(isIndex)],
  mode: ['"recursive" or "iterative"', (value) => value === "recursive" || value === "iterative"],
  link: ["a link, as a string or a URL", (value) => ["String", "URL", "Location"].includes(classOf(value))],
  length: ['a length of time, such as "7d", or a number of milliseconds', isLength],
  time: [
    'a Date, or a length of time such as "2h"',
    (value) => isLength(value) || (classOf(value) === "Date" && !Number.isNaN(value.getTime())),
  ],
  queries: ["a query, or an array of queries", (value) => [value].flat().every((query) => typeof query === "string")],
  signal: ["an AbortSignal", (value) => classOf(value) === "AbortSignal"],
  strings: [
    "a plain object of strings",
    (value) => isPlain(value) && Object.values(value).every((text) => typeof text === "string"),
  ],
  bindings: [
    "a plain object of prefixes and their URIs",
    (value) => isPlain(value) && Object.values(value).every((uri) => typeof uri === "string"),
  ],
  variables: [
    "a plain object of strings, finite numbers and booleans",
    (value) => isPlain(value) && Object.values(value).every(isScalar),
  ],
};

/**
 * The error gives a wrong value's class and never the value, which may hold a secret.
 * @param {string} what
 * @param {unknown} value
 * @param {Kind} kind
 */
export function expect(what, value, [words, fits]) {
  if (fits(value)) return;
  const got = value == null ? value : `this ${classOf(value)}`;
  throw failure("bad-argument", `${what} must be ${words}, not ${got}`);
}

/**
 * An option that is undefined counts as absent.
 * @param {string} call
 * @param {object} options
 * @param {Record<string, Kind>} known
 */
export function expectOptions(call, options, known) {
  expect(`the options of ${call}`, options, ["a plain object", isPlain]);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(known, name)) {
      throw failure("bad-argument", `${call} has no option "${name}"; it has ${Object.keys(known).join(", ")}`);
    }
    if (value !== undefined) expect(`the option "${name}" of ${call}`, value, known[name]);
  }
}

/**
 * Reads (), (options), (link) and (link, options). A link that is given and
 * undefined is a setting that was not found, and no wish for the open network.
 * @param {string} call
 * @param {any[]} args
 * @param {Record<string, Kind>} known
 * @returns {import("./pathcast.js").JoinOptions}
 */
export function linkAndOptions(call, args, known) {
  const linkFirst = args.length > 1 || (args.length === 1 && !isPlain(args[0]));
  if (linkFirst) expect(`the first argument of ${call}`, args[0], kinds.link);
  const [options = {}] = args.slice(linkFirst ? 1 : 0);
  expectOptions(call, options, { network: kinds.link, ...known });
  if ("network" in options) {
    if (linkFirst) throw failure("bad-argument", `${call} was given both a link and the option "network"`);
    expect(`the option "network" of ${call}`, options.network, kinds.link);
  }
  const network = linkFirst ? args[0] : options.network;
  return { ...options, network: network?.toString() }; // now, because a Location changes
}
