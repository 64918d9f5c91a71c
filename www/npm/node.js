// The package's entry in Node.js, which lacks a browser's WebRTC and storage. Those
// are loaded by the first call that needs them, so an import on a server costs nothing.

import { readFile } from "node:fs/promises";
import { openFolder } from "./folder.js";
import { platform } from "./loader.js";

export * from "./pathcast.js";

/** All that Go asks of a channel is a turn of the event loop. A real one would keep the process from ending. */
class Turns {
  port1 = { onmessage: () => {} };
  port2 = { postMessage: () => setImmediate(this.port1.onmessage) };
}

/** Go leaves timers behind that nothing waits for, so they must not keep the process from ending either. */
const setLooseTimeout = (/** @type {() => void} */ run, /** @type {number} */ ms) => setTimeout(run, ms).unref();

Object.assign(platform, {
  async globals() {
    const [{ RTCPeerConnection }, { WebSocket }] = await Promise.all([import("./webrtc.js"), import("ws")]);
    return {
      RTCPeerConnection,
      WebSocket,
      MessageChannel: Turns,
      setTimeout: setLooseTimeout,
      navigator: {},
      openFolder,
    };
  },
  keepRunning() {
    const timer = setInterval(() => {}, 3_600_000);
    return () => clearInterval(timer);
  },
  compile: async (/** @type {URL} */ file) => WebAssembly.compile(await readFile(file)),
  readText: (/** @type {URL} */ file) => readFile(file, "utf8"),
  report: (/** @type {unknown} */ error) => console.error(error),
  hasFolders: true,
});
