// Fetches and starts the Go program, once for the page and again in each Worker.
// This module is not part of the API: import pathcast.js.

import { wasm } from "./build.js";
import { defineGo, workerSource } from "./runtime.js";

/**
 * The functions that ../../wasm exports. One that waits takes a promise's
 * resolve and reject first; any other returns its result, or an Error.
 * @typedef {Record<string, any>} Exports
 */

/** @typedef {{exports: Exports, module: WebAssembly.Module, workerURL: string, stopped: Promise<void>}} Program */

/** What a browser does by itself, and node.js does in other ways. */
export const platform = {
  /** What Go finds in place of the globals with these names. @type {() => Promise<object>} */
  globals: async () => ({}),
  /** @type {(file: URL) => Promise<WebAssembly.Module>} */
  compile: async (file) => compile(await get(file)),
  /** @type {(file: URL) => Promise<string>} */
  readText: async (file) => (await get(file)).text(),
  /** @type {(error: unknown) => void} */
  report: (error) => reportError(error),
  /** Keeps the process from ending until its result is called. @type {() => () => void} */
  keepRunning: () => () => {},
  hasFolders: false,
};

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
  const [module, globals] = await Promise.all([platform.compile(wasm.url), platform.globals()]);
  const host = { exports: {}, startWorker: async () => (await startWorker("jobs")).port };
  const go = new (defineGo(scopeWith({ ...globals, pathcastHost: host })))();
  const instance = await WebAssembly.instantiate(module, go.importObject);
  go.exit = abandonCalls;
  const stopped = go.run(instance); // fills host.exports before it first returns
  // A blob can be started from any origin, and after the server has gone away.
  const workerURL = URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
  return { exports: host.exports, module, workerURL, stopped };
}

/**
 * Go's runtime sets globals such as process, which other libraries take for Node.js. So it gets a scope of its own.
 * @param {object} given
 */
function scopeWith(given) {
  const real = /** @type {any} */ (globalThis);
  const bound = ["addEventListener", "removeEventListener"].map((name) => [name, real[name]?.bind(real) ?? (() => {})]);
  const own = { fs: undefined, path: undefined, process: undefined, ...Object.fromEntries(bound), ...given };
  return new Proxy(own, { get: (_, name) => (name in own ? own[name] : real[name]) });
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

/** @param {URL} file */
async function get(file) {
  // While it develops, Vite before version 8 moves a package's modules and leaves its other files.
  const response = await fetch(file.href.replace("/node_modules/.vite/deps/", "/node_modules/pathcast/"));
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
    counties ??= platform.readText(new URL("counties.tsv", import.meta.url)).catch((error) => {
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
