// What the page remembers of a tab's inbox.

/** @import { Subscriptions } from "./subscriptions.js" */
/** @import { Item } from "./threads.js" */
import { Note } from "./memory.js";

const GLIMPSED = 30;

/** @param {string} tab a peer's id */
export const inboxNotes = (tab) => ({
  /** The newest items, which the next start shows while the program loads. */
  glimpse: new Note(`${tab}.glimpse`, { items: /** @type {Item[]} */ ([]), labels: /** @type {Labels} */ ({}) }),
  /** The indexes of deleted entries that can still be brought back. */
  trash: new Note(`${tab}.trash`, /** @type {number[]} */ ([])),
  filter: new Note(`${tab}.filter`, "all"),
});

/** @typedef {Record<number, string | undefined>} Labels by the subscription's id */

/**
 * @param {Item[]} entries oldest first
 * @param {Subscriptions} subscriptions
 */
export function glimpseOf(entries, subscriptions) {
  const items = entries.slice(-GLIMPSED).map((item) => ({
    ...item,
    matched: item.matched.slice(0, 3).map((xpath) => xpath.slice(0, 200)),
    subscriptions: item.subscriptions.slice(0, 3),
    failures: item.failures.slice(0, 1),
    others: [],
  }));
  const ids = items.flatMap((item) => item.subscriptions);
  const labels = Object.fromEntries(ids.map((id) => [id, subscriptions.labelOf(id)]));
  return { items, labels };
}
