// The server replaces this file with one that has Go's wasm_exec.js in it.

/** Runs that script with another object in place of globalThis, and returns its class. @type {(scope: object) => any} */
export const defineGo = () => undefined;

/** That script, followed by worker.js. */
export const workerSource = "";
