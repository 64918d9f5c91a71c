// One tab of the benchmark. It drives either system, and keeps the same books for both.

/**
 * @typedef {object} System
 * @property {(name: string, bytes: Uint8Array<ArrayBuffer>) => Promise<unknown>} publish
 * @property {(documents: number) => Promise<void>} digested resolves when the tab has no work left of so many
 *
 * @typedef {object} Setup
 * @property {string} system the module that implements it
 * @property {string} server
 * @property {number} index of this tab
 * @property {boolean} compress
 * @property {string[]} queries
 *
 * @typedef {(name: string, query: number) => void} Notify
 */

const clock = () => performance.timeOrigin + performance.now();

/** A count that can be awaited. */
export class Tally {
  #count = 0;
  #changed = () => {};

  add() {
    this.#count++;
    this.#changed();
  }

  /**
   * @param {number} count
   * @returns {Promise<void>}
   */
  reach(count) {
    return new Promise((resolve) => {
      this.#changed = () => this.#count >= count && resolve();
      this.#changed();
    });
  }
}

let bytesSent = 0;
const send = RTCDataChannel.prototype.send;
RTCDataChannel.prototype.send = function (/** @type {any} */ data) {
  bytesSent += typeof data === "string" ? new Blob([data]).size : (data.byteLength ?? data.size);
  send.call(this, data);
};

/** @type {System} */
let system;
/** @type {Uint8Array<ArrayBuffer>[]} */
let documents;
/** @type {Record<string, {at: number, last: number, queries: number[]}>} */
let seen = {};
const sightings = new Tally();

/** @param {number} count */
export function fetchDocuments(count) {
  const load = async (/** @type {number} */ i) => new Uint8Array(await (await fetch(`/document/${i}`)).arrayBuffer());
  return Promise.all(Array.from({ length: count }, (_, i) => load(i)));
}

/**
 * @param {Setup} setup
 * @param {number} documentCount
 */
export async function start(setup, documentCount) {
  documents = await fetchDocuments(documentCount);
  const { connect } = await import(`./${setup.system}.js`);
  system = await connect(setup, (/** @type {string} */ name, /** @type {number} */ query) => {
    seen[name] ??= { at: clock(), last: 0, queries: [] };
    seen[name].last = clock();
    seen[name].queries.push(query);
    sightings.add();
  });
}

/** @type {Promise<unknown>} */
let publishing = Promise.resolve();

/**
 * Starts to publish, and returns the time.
 * @param {{name: string, document: number}[]} batch
 */
export function publish(batch) {
  const began = clock();
  publishing = Promise.all(batch.map(({ name, document }) => system.publish(name, documents[document])));
  return began;
}

/**
 * Waits until the tab has done its part, and returns what is new in its books.
 * @param {number} sightingCount since the start
 * @param {number} documentCount since the start
 */
export async function settle(sightingCount, documentCount) {
  await publishing;
  await sightings.reach(sightingCount);
  await system.digested(documentCount);
  const news = seen;
  seen = {};
  return news;
}

export const sent = () => bytesSent;
