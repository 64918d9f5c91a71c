// Pathcast with its defaults, so every inbox and outbox is written to IndexedDB.

/** @import { Notify, Setup, System } from "./bench.js" */

/**
 * @param {Setup} setup
 * @param {Notify} notify
 * @returns {Promise<System>}
 */
export async function connect({ server, queries }, notify) {
  const { join } = await import(`${server}pathcast.js`);
  const network = await join();
  await Promise.all(
    queries.map((query, i) => network.subscribe(query, (/** @type {{name: string}} */ { name }) => notify(name, i))),
  );
  return {
    publish: (name, bytes) => network.publish(bytes, { name }),
    digested: async () => {}, // a receipt says so already
  };
}
