// The forms in which a document can be given. This module is not part of the API.

import { isPlain } from "./arguments.js";
import { failure } from "./loader.js";

/**
 * Takes a document in any of the forms that publish does. Bytes are copied, so
 * the caller may reuse them, but not into a Blob: reading one is a call to another process.
 * @param {Blob | string | BufferSource | object} document
 * @returns {Blob | Uint8Array<ArrayBuffer>}
 */
export function toSource(document) {
  if (document instanceof Blob) return document;
  if (typeof document === "string") return new TextEncoder().encode(declareUTF8(document));
  if (document instanceof ArrayBuffer) return new Uint8Array(document).slice();
  if (ArrayBuffer.isView(document))
    return new Uint8Array(document.buffer, document.byteOffset, document.byteLength).slice();
  if (!isPlain(document) && !Array.isArray(document)) {
    throw failure("bad-argument", "a document is a File, a Blob, a string, bytes, a plain object or an array");
  }
  try {
    return new TextEncoder().encode(JSON.stringify(document));
  } catch (/** @type {any} */ error) {
    throw failure("bad-argument", `the document cannot be written as JSON: ${error.message}`, error);
  }
}

/** @param {Blob | Uint8Array} source */
export async function bytesOf(source) {
  if (!(source instanceof Blob)) return source;
  const buffer = await source.arrayBuffer().catch((error) => {
    throw failure("bad-document", `the file could not be read: ${error.message}`, error);
  });
  return new Uint8Array(buffer);
}

/**
 * A string travels as UTF-8, so a declaration that would have it misread is corrected.
 * @param {string} text
 */
function declareUTF8(text) {
  const declaration = /^(\s*<\?xml\s[^>]*?encoding\s*=\s*["'])([^"']*)/;
  return text.replace(declaration, (whole, before, encoding) => {
    const readsAlike = /^utf-?8$/i.test(encoding) || (!/^(utf|ucs)/i.test(encoding) && !/[\u0080-\uffff]/.test(text));
    return readsAlike ? whole : `${before}UTF-8`;
  });
}
