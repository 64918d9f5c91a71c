// Subscriptions outside the page: as a file, and as a link. Go reads them, as it does for the commands.

/** @import { Draft } from "./subscriptions.js" */
import { awaited, called, load } from "../loader.js";
import { bytesOf } from "../source.js";

/** Room for 100,000 long queries, and not for a film that was chosen by mistake. */
const LARGEST_FILE_MIB = 128;

/** @param {Record<string, string>} namespaces */
export function writePrefixes(namespaces) {
  return Object.entries(namespaces)
    .map(([prefix, uri]) => `${prefix}=${uri}`)
    .sort()
    .join("\n");
}

/**
 * @param {string} text lines of prefix=URI, which may be written as a document does: xmlns:prefix="URI"
 * @returns {Promise<Record<string, string>>}
 */
export async function readPrefixes(text) {
  return called((await load()).exports.readBindings, text);
}

/** @param {Draft} draft */
export function toRequest({ xpath, label, namespaces }) {
  const prefixes = writePrefixes(namespaces);
  return { xpath, ...(label && { name: label }), ...(prefixes && { ns: prefixes }) };
}

/** @param {Draft[]} drafts */
export function toFile(drafts) {
  const subscriptions = drafts.map(({ label, xpath, namespaces }) => ({ name: label, xpath, namespaces }));
  return `${JSON.stringify({ pathcast: 1, subscriptions }, null, 2)}\n`;
}

/**
 * Reads what toFile wrote, or text with one query a line. An entry's number is its place or its line.
 * @param {Blob} file
 * @returns {Promise<{exported: boolean, entries: (Draft & {number: number, problem?: string})[]}>}
 */
export async function fromFile(file) {
  if (file.size > LARGEST_FILE_MIB * 2 ** 20) throw new Error(`it is larger than ${LARGEST_FILE_MIB} MiB`);
  return awaited((await load()).exports.readSubscriptions, await bytesOf(file));
}
