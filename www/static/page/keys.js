// A person's key leaves the address at once, so the browser has to remember it.

import { Note } from "./memory.js";

const KEPT = 8;

/**
 * The latest first. An admin who tries somebody's link must not lose their own.
 * @param {string} secret of a group
 */
export const keysOf = (secret) => new Note(`keys.${secret}`, /** @type {{key: string, name: string}[]} */ ([]));

/**
 * A tab stays the same person over a reload, whoever has opened another tab since.
 * @param {string} secret
 * @param {string} given the key in the address, or ""
 */
export function chooseKey(secret, given) {
  const name = `pathcast.page.key.${secret}`;
  try {
    const key = given || sessionStorage.getItem(name) || (keysOf(secret).get()[0]?.key ?? "");
    sessionStorage.setItem(name, key);
    return key;
  } catch {
    return given; // refused storage has a notice of its own
  }
}

/**
 * @param {string} secret
 * @param {string} key
 * @param {string} name of its person
 */
export function rememberKey(secret, key, name) {
  keysOf(secret).update((all) => [{ key, name }, ...all.filter((other) => other.key !== key)].slice(0, KEPT));
}

/**
 * @param {string} secret
 * @param {string} key which is no longer good, or never was
 */
export function forgetKey(secret, key) {
  keysOf(secret).update((all) => all.filter((other) => other.key !== key));
  try {
    sessionStorage.removeItem(`pathcast.page.key.${secret}`);
  } catch {} // then nothing was remembered
}
