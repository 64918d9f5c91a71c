// Subscriptions outside the page: as a file, and as a link.

/** @import { Draft } from "./subscriptions.js" */

/** @param {Record<string, string>} namespaces */
export function writePrefixes(namespaces) {
  return Object.entries(namespaces)
    .map(([prefix, uri]) => `${prefix}=${uri}`)
    .join("\n");
}

/**
 * @param {string} text lines of prefix=URI, which may be written as a document does: xmlns:prefix="URI"
 * @returns {Record<string, string>}
 */
export function readPrefixes(text) {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return Object.fromEntries(
    lines.map((line) => {
      const [, prefix, , uri] = /^\s*(?:xmlns:)?([^\s=:]+)\s*=\s*(["']?)(\S.*?)\2\s*$/.exec(line) ?? [];
      if (!prefix) throw new Error(`write each prefix as prefix=URI, not as “${line.trim()}”`);
      return [prefix, uri];
    }),
  );
}

/** @param {Draft} draft */
export function toRequest({ xpath, label, namespaces }) {
  const prefixes = writePrefixes(namespaces);
  return { xpath, ...(label && { name: label }), ...(prefixes && { ns: prefixes }) };
}

/**
 * @param {URLSearchParams} request
 * @returns {Draft | undefined}
 */
export function fromRequest(request) {
  const xpath = request.get("xpath");
  return xpath
    ? { xpath, label: request.get("name") ?? "", namespaces: readPrefixes(request.get("ns") ?? "") }
    : undefined;
}

/** @param {Draft[]} drafts */
export function toFile(drafts) {
  const subscriptions = drafts.map(({ label, xpath, namespaces }) => ({ name: label, xpath, namespaces }));
  return `${JSON.stringify({ pathcast: 1, subscriptions }, null, 2)}\n`;
}

/**
 * Reads what toFile wrote, or the command line's query file: one query a line, # for comments.
 * @param {Blob} file
 * @returns {Promise<(Draft & {where: string})[]>}
 */
export async function fromFile(file) {
  const text = await decode(file);
  if (!/^\s*[{[]/.test(text)) {
    return text
      .split(/\r\n?|\n/)
      .map((line, index) => ({ xpath: line.trim(), namespaces: {}, where: `Line ${index + 1}` }))
      .filter(({ xpath }) => xpath !== "" && !xpath.startsWith("#"));
  }
  const { pathcast, subscriptions } = JSON.parse(text);
  if (pathcast > 1) throw new Error("it was exported by a newer version of Pathcast");
  if (!Array.isArray(subscriptions)) throw new Error("it is JSON, but not an export of subscriptions");
  return subscriptions.map((each, index) => ({
    xpath: String(each?.xpath ?? ""),
    label: String(each?.name ?? ""),
    namespaces: Object.fromEntries(
      Object.entries(each?.namespaces ?? {}).map(([prefix, uri]) => [prefix, String(uri)]),
    ),
    where: `Entry ${index + 1}`,
  }));
}

/**
 * Unlike Blob.text, a FileReader follows a UTF-16 byte-order mark.
 * @param {Blob} file
 * @returns {Promise<string>}
 */
async function decode(file) {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
  const text = String(reader.result);
  if (/[\0\uFFFD]/.test(text)) throw new Error("it is not UTF-8 text; save it as UTF-8");
  return text;
}
