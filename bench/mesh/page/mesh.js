// What one would write without Pathcast: a PeerJS connection to every tab, each
// document to every tab, and there the browser's own parser and XPath engine.

/** @import { Notify, Setup, System } from "./bench.js" */
import { Tally } from "./bench.js";
import { compile, parse } from "./xpath.js";

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {GenericTransformStream} transform
 */
async function pipe(bytes, transform) {
  return new Uint8Array(await new Response(new Blob([bytes]).stream().pipeThrough(transform)).arrayBuffer());
}

/**
 * @param {any} emitter
 * @returns {Promise<void>}
 */
const opened = (emitter) => new Promise((resolve, reject) => emitter.on("open", resolve).on("error", reject));

/**
 * @param {Setup} setup
 * @param {Notify} notify
 * @returns {Promise<System>}
 */
export async function connect({ server, index, compress, queries }, notify) {
  const matchers = queries.map(compile);
  const digested = new Tally();
  const match = (/** @type {string} */ name, /** @type {Uint8Array<ArrayBuffer>} */ bytes) => {
    const parsed = parse(bytes);
    matchers.forEach((matches, i) => {
      if (matches(parsed)) notify(name, i);
    });
    digested.add();
  };

  const { hostname: host, port } = new URL(server);
  const peer = new /** @type {any} */ (globalThis).Peer(`tab${index}`, { host, port, config: { iceServers: [] } });
  /** @type {any[]} */
  const connections = [];
  const adopt = async (/** @type {any} */ connection) => {
    connection.on("data", async (/** @type {{name: string, body: ArrayBuffer}} */ { name, body }) => {
      const bytes = new Uint8Array(body);
      match(name, compress ? await pipe(bytes, new DecompressionStream("deflate-raw")) : bytes);
    });
    await opened(connection);
    connections.push(connection);
  };
  peer.on("connection", adopt);
  await opened(peer);
  await Promise.all(Array.from({ length: index }, (_, i) => adopt(peer.connect(`tab${i}`, { reliable: true }))));

  return {
    async publish(name, bytes) {
      await null; // as with Pathcast, the work begins after the call
      const body = compress ? await pipe(bytes, new CompressionStream("deflate-raw")) : bytes;
      for (const connection of connections) connection.send({ name, body });
      match(name, bytes);
    },
    digested: (count) => digested.reach(count),
  };
}
