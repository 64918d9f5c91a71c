// Reads documents for the page: trees, previews, readings and pretty-printing.
// The work is Go's, in a Worker, so that no document can make the page slow.

/** @import { Reading } from "../pathcast.js" */
import { called, failure, load, startWorker } from "../loader.js";

/** @typedef {{xpath: string, namespaces: Record<string, string>}} Query */
/** A remark on a query, about the text from start to end. @typedef {{message: string, start: number, end: number}} Remark */
/** @typedef {{problem?: Remark, warnings: Remark[], constant?: boolean}} Verdict */
/** @typedef {Verdict & {matched: boolean, count: number, examples: string[], deadEnd?: Remark}} Preview */
/**
 * An element or attribute of a sample.
 * @typedef {object} Row
 * @property {number} node
 * @property {string} name as the document writes it
 * @property {string} step the XPath step that selects it
 * @property {string} value with white space normalised; empty if it has child elements
 * @property {string} title what tells an element with child elements from its like
 * @property {boolean} clipped value is only the beginning
 * @property {boolean} padded normalising changed the value
 * @property {boolean} branch it has rows under it
 */
/** What an item keeps of its feed. @typedef {{key: string, meta: Record<string, string>, mended: string[]}} ItemFacts */
/** @typedef {{depth: number, marked: boolean, tokens: [kind: string, text: string, marked: boolean][]}} Line */

/** @typedef {{resolve: (result: any) => void, reject: (error: Error) => void}} Caller */
/** @type {Promise<{port: MessagePort, callers: Caller[]}> | undefined} */
let connection;

async function connect() {
  const { worker, port } = await startWorker("inspector").catch((error) => {
    connection = undefined;
    throw error;
  });
  /** Answers come in the order of the calls. @type {Caller[]} */
  const callers = [];
  port.onmessage = ({ data: { result, error } }) => {
    const caller = callers.shift();
    if (error) caller?.reject(Object.assign(new Error(error.message), error));
    else caller?.resolve(result);
  };
  worker.onerror = () => {
    worker.terminate();
    connection = undefined;
    for (const { reject } of callers.splice(0)) reject(failure("load", "the document could not be read"));
  };
  return { port, callers };
}

/**
 * Bytes among the arguments are handed over, not copied.
 * @param {string} method
 * @param {...unknown} args
 * @returns {Promise<any>}
 */
async function call(method, ...args) {
  connection ??= connect();
  const { port, callers } = await connection;
  const buffers = args.filter((arg) => arg instanceof Uint8Array).map((bytes) => bytes.buffer);
  return new Promise((resolve, reject) => {
    callers.push({ resolve, reject });
    port.postMessage({ method, args }, buffers);
  });
}

/** @param {Query} query */
const plain = ({ xpath, namespaces }) => [xpath, Object.entries(namespaces)];

/**
 * Queries are short, so this one runs on the page's thread.
 * @param {Query} query
 * @returns {Promise<Verdict>}
 */
export async function check(query) {
  return called((await load()).exports.check, plain(query));
}

let lastHandle = 0;

/** A parsed document that lives in the Worker until it is closed. */
export class Inspected {
  #handle = ++lastHandle;

  /**
   * Parses a document, works with it, and closes it.
   * @template T
   * @param {Blob | Uint8Array} source
   * @param {(document: Inspected) => T | Promise<T>} work
   * @returns {Promise<T>}
   */
  static async with(source, work) {
    const document = await Inspected.open(source);
    try {
      return await work(document);
    } finally {
      document.close();
    }
  }

  /** @param {Blob | Uint8Array} source bytes are given away */
  static async open(source) {
    if (source instanceof Blob) called((await load()).exports.checkSize, source.size);
    const document = new Inspected();
    await call("open", document.#handle, source instanceof Blob ? new Uint8Array(await source.arrayBuffer()) : source);
    return document;
  }

  close() {
    call("close", this.#handle).catch(() => {}); // a Worker that has died holds nothing
  }

  /**
   * @param {Query[]} queries they choose the item of a feed, the language of an alert and the tests of a report
   * @returns {Promise<Reading>}
   */
  read(queries) {
    return call("read", this.#handle, queries.map(plain));
  }

  /**
   * @param {number} node a Row's, or 0 for the document
   * @param {number} from
   * @returns {Promise<{rows: Row[], total: number}>}
   */
  rows(node, from) {
    return call("rows", this.#handle, node, from);
  }

  /**
   * @param {Query} query
   * @returns {Promise<Preview>}
   */
  preview(query) {
    return call("preview", this.#handle, plain(query));
  }

  /**
   * Pretty-prints the document with what the queries select marked.
   * @param {Query[]} queries
   * @returns {Promise<{lines: number, matches: Int32Array}>} the number of lines, and the line of each match
   */
  print(queries) {
    return call("print", this.#handle, queries.map(plain));
  }

  /**
   * A screenful or two of what print made: the lines from `at` on, or those just before it.
   * @param {number} at
   * @param {boolean} backward
   * @returns {Promise<Line[]>}
   */
  lines(at, backward) {
    return call("lines", this.#handle, at, backward);
  }

  /** @returns {Promise<boolean>} */
  isJSON() {
    return call("isJSON", this.#handle);
  }

  /** @returns {Promise<number>} how many items an RSS or Atom feed has; 0 for other documents */
  feedItems() {
    return call("feedItems", this.#handle);
  }

  /**
   * @param {number} index
   * @returns {Promise<{bytes: Uint8Array<ArrayBuffer>} & ItemFacts>} that item, as a document of its own
   */
  feedItem(index) {
    return call("feedItem", this.#handle, index);
  }
}
