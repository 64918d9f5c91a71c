// Fetches and starts the Go program, once for the page and again in each Worker.
// This module is not part of the API: import pathcast.js.

import { wasm } from "./build.js";

/**
 * The functions that ../../wasm exports. One that waits takes a promise's
 * resolve and reject first; any other returns its result, or an Error.
 * @typedef {Record<string, any>} Exports
 */

/** @typedef {{exports: Exports, module: WebAssembly.Module, workerURL: string, stopped: Promise<void>}} Program */

/** @type {Promise<Program> | undefined} */
let program;
/** @type {Set<(fraction: number) => void>} */
const watchers = new Set();
/** Rejects each call that waits for the program. Unset once that has stopped. @type {Set<(error: Error) => void> | undefined} */
let waiting = new Set();

/**
 * @param {string} code
 * @param {string} message
 * @param {unknown} [cause]
 */
export function failure(code, message, cause) {
  return Object.assign(new Error(message, cause === undefined ? {} : { cause }), { code });
}

/**
 * Starts the program, or returns the one that is running. A failure is not kept.
 * @param {(fraction: number) => void} [onProgress]
 * @returns {Promise<Program>}
 */
export async function load(onProgress = () => {}) {
  watchers.add(onProgress);
  program ??= start().catch((error) => {
    program = undefined;
    throw failure("load", `Pathcast could not be loaded: ${error.message}`, error);
  });
  try {
    return await program;
  } finally {
    watchers.delete(onProgress);
  }
}

/** @returns {Promise<Program>} */
async function start() {
  const text = async (/** @type {string} */ name) => (await get(name)).text();
  const [module, runtime, worker] = await Promise.all([
    get(wasm.url).then(compile),
    text("wasm_exec.js"),
    text("worker.js"),
    import(new URL("wasm_exec.js", import.meta.url).href),
  ]);
  const scope = /** @type {any} */ (globalThis);
  const go = new scope.Go();
  const instance = await WebAssembly.instantiate(module, go.importObject);
  const host = { exports: {}, startWorker: async () => (await startWorker("jobs")).port };
  scope.pathcastHost = host;
  go.exit = abandonCalls;
  const stopped = go.run(instance); // fills host.exports before it first returns
  delete scope.pathcastHost;
  // A blob can be started from any origin, and after the server has gone away.
  const workerURL = URL.createObjectURL(new Blob([runtime, worker], { type: "text/javascript" }));
  return { exports: host.exports, module, workerURL, stopped };
}

const stoppedError = () => failure("stopped", "Pathcast has stopped, perhaps for lack of memory: reload the page");

function abandonCalls() {
  for (const reject of waiting ?? []) reject(stoppedError());
  waiting = undefined;
}

/**
 * Calls an export that waits.
 * @param {Function} exported
 * @param {...unknown} args
 * @returns {Promise<any>}
 */
export function awaited(exported, ...args) {
  return new Promise((resolve, reject) => {
    if (!waiting) throw stoppedError();
    const answerBy = (/** @type {(outcome: unknown) => void} */ settle) => (/** @type {unknown} */ outcome) => {
      waiting?.delete(reject);
      settle(outcome);
    };
    waiting.add(reject);
    exported(answerBy(resolve), answerBy(reject), ...args);
  });
}

/**
 * Calls an export that returns at once, and throws the Error that Go, which cannot throw, returns.
 * @param {Function} exported
 * @param {...unknown} args
 */
export function called(exported, ...args) {
  const result = waiting && exported(...args);
  if (!waiting) throw stoppedError(); // before this call, or in it
  if (result instanceof Error) throw result;
  return result;
}

/** @param {string} name */
async function get(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response;
}

/** @type {Promise<string> | undefined} */
let counties;

/**
 * The table of counties is fetched by the first recipe that needs it.
 * @param {string} kind
 * @param {string} text
 * @returns {Promise<{xpath: string, label: string}>}
 */
export async function writeRecipe(kind, text) {
  if (kind === "county") {
    counties ??= get("counties.tsv")
      .then((response) => response.text())
      .catch((error) => {
        counties = undefined;
        throw failure("load", `the table of counties could not be loaded: ${error.message}`, error);
      });
  }
  const [{ exports }, table] = await Promise.all([load(), kind === "county" ? counties : ""]);
  return called(exports.writeRecipe, kind, text, table);
}

/**
 * The response itself goes to the compiler, so that the browser can cache the
 * machine code with it; a clone feeds the progress bar.
 * @param {Response} response
 */
function compile(response) {
  let received = 0;
  const counter = new WritableStream({
    write(chunk) {
      received += chunk.length;
      for (const watcher of watchers) watcher(Math.min(1, received / wasm.size));
    },
  });
  if (wasm.size > 0)
    response
      .clone()
      .body?.pipeTo(counter)
      .catch(() => {}); // the compiler reports it
  return WebAssembly.compileStreaming(response);
}

/**
 * @param {"jobs" | "inspector"} role
 * @returns {Promise<{worker: Worker, port: MessagePort}>}
 */
export async function startWorker(role) {
  const { module, workerURL } = await load();
  const worker = new Worker(workerURL, { name: `pathcast ${role}` });
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve, reject) => {
    worker.onmessage = resolve;
    worker.onerror = (event) => {
      worker.terminate();
      reject(failure("load", `a Worker could not be started: ${event.message ?? "the browser refused"}`));
    };
    worker.postMessage({ module, role, port: port2 }, [port2]);
  });
  return { worker, port: port1 };
}

/**
 * Takes a document in any of the forms that publish does. Bytes are copied, so
 * the caller may reuse them, but not into a Blob: reading one is a call to another process.
 * @param {Blob | string | BufferSource} document
 * @returns {Blob | Uint8Array<ArrayBuffer>}
 */
export function toSource(document) {
  if (document instanceof Blob) return document;
  if (typeof document === "string") return new TextEncoder().encode(declareUTF8(document));
  if (document instanceof ArrayBuffer) return new Uint8Array(document).slice();
  if (ArrayBuffer.isView(document))
    return new Uint8Array(document.buffer, document.byteOffset, document.byteLength).slice();
  throw failure("bad-argument", "a document is a File, a Blob, a string or bytes");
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
