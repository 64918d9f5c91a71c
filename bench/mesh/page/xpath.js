// The browser's XPath engine, with Pathcast's rule that a name without a prefix
// matches in any namespace.

import { fetchDocuments } from "./bench.js";

/** @typedef {{document: Document, namespaced: boolean}} Parsed */

/** @type {Record<string, string>} */
const PREFIXES = {
  xml: "http://www.w3.org/XML/1998/namespace",
  atom: "http://www.w3.org/2005/Atom",
  dc: "http://purl.org/dc/elements/1.1/",
  content: "http://purl.org/rss/1.0/modules/content/",
  media: "http://search.yahoo.com/mrss/",
  itunes: "http://www.itunes.com/dtds/podcast-1.0.dtd",
  georss: "http://www.georss.org/georss",
  rdf: "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
  xlink: "http://www.w3.org/1999/xlink",
  xsi: "http://www.w3.org/2001/XMLSchema-instance",
};

/**
 * @param {Uint8Array} bytes
 * @returns {Parsed}
 */
export function parse(bytes) {
  const mark = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]];
  const declared = /^<\?xml[^>]*encoding=["']([^"']+)/.exec(String.fromCharCode(...bytes.subarray(0, 100)))?.[1];
  const text = new TextDecoder(mark ?? declared).decode(bytes);
  return { document: new DOMParser().parseFromString(text, "application/xml"), namespaced: text.includes("xmlns") };
}

const TOKEN = /"[^"]*"|'[^']*'|[\d.]+|[\p{L}_][\p{L}\p{N}_.-]*(?:\s*\(|\s*::|:(?:\*|[\p{L}\p{N}_.-]+))?|\S/gu;

/** @param {string} query */
function byLocalName(query) {
  let [previous, afterOperand] = ["", false];
  return query.replace(TOKEN, (token) => {
    const isName = /^[\p{L}_][^:(]*$/u.test(token);
    const isElement = isName && !afterOperand && previous !== "@" && !previous.startsWith("attribute");
    // After an operand, a name or a star is an operator.
    afterOperand = isName || token === "*" ? !afterOperand : /^["'\d.)\]]|[^:]:[^:]/.test(token);
    previous = token;
    return isElement ? `*[local-name()='${token}']` : token;
  });
}

/**
 * Compiles a query once. The slower form is used only where namespaces need it.
 * @param {string} query
 * @returns {(parsed: Parsed) => boolean}
 */
export function compile(query) {
  const [plain, local] = [query, byLocalName(query)].map((text) =>
    document.createExpression(text, (prefix) => PREFIXES[prefix ?? ""] ?? null),
  );
  return (parsed) =>
    (parsed.namespaced ? local : plain).evaluate(parsed.document, XPathResult.BOOLEAN_TYPE).booleanValue;
}

/**
 * Returns the documents that each query matches here, or null if the browser refuses it.
 * @param {string[]} queries
 * @param {number} documentCount
 */
export async function answers(queries, documentCount) {
  const documents = (await fetchDocuments(documentCount)).map(parse);
  return queries.map((query) => {
    try {
      const matches = compile(query);
      return documents.flatMap((parsed, i) => (matches(parsed) ? [i] : []));
    } catch {
      return null;
    }
  });
}
