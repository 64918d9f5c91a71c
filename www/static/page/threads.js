// A document and those that replace it are one row of the inbox.

/** @import { Entry } from "../pathcast.js" */

/**
 * An entry of the inbox, or a hit from the network's history, which brings its bytes.
 * @typedef {Entry & {bytes?: Uint8Array<ArrayBuffer>}} Item
 */

/**
 * @typedef {object} Thread
 * @property {string} key
 * @property {Item} head the latest version
 * @property {Item[]} earlier
 * @property {Item[]} repeats versions that came again, for a subscription that reached back to them
 */

/** @param {Item} item */
export const keyOfItem = ({ bytes, id, index }) => (bytes ? id : String(index));

/**
 * @param {Item[]} items
 * @returns {Map<string, Item>} a later version of each that has one, by its id
 */
function successorsIn(items) {
  /** The latest to name an id, or to have a key. @type {Map<string, Item>} */
  const latest = new Map();
  const claimsOf = (/** @type {Item} */ { replaces, author, key }) =>
    key ? [...replaces, `${author} ${key}`] : replaces;
  const claimants = items.filter(({ replaces, key }) => replaces.length > 0 || key);
  for (const item of claimants) {
    for (const claim of claimsOf(item)) {
      const rival = latest.get(claim);
      if (!rival || Date.parse(rival.published) <= Date.parse(item.published)) latest.set(claim, item);
    }
  }
  // Two updates of one original are versions of each other, also if the original never came here.
  const successors = new Map(latest);
  for (const item of claimants) {
    const rivals = claimsOf(item).map((claim) => latest.get(claim));
    const later = rivals.find((rival) => rival !== item);
    if (later && !successors.has(item.id)) successors.set(item.id, later);
  }
  return successors;
}

/**
 * @param {Item[]} arrivals in the order of their arrival, which need not be that of their versions
 * @returns {Thread[]} the latest arrival first
 */
export function threadsOf(arrivals) {
  /** @type {Map<string, Item>} */
  const firsts = new Map();
  const [items, repeats] = /** @type {Item[][]} */ ([[], []]);
  for (const item of arrivals) {
    const isFirst = item.gap || !firsts.has(item.id);
    if (isFirst) firsts.set(item.id, item);
    (isFirst ? items : repeats).push(item);
  }
  const successors = successorsIn(items);
  /** @type {Map<Item, Item>} */
  const heads = new Map();
  const headOf = (/** @type {Item} */ item) => {
    const path = new Set([item]); // a publisher may name a circle
    let head = item;
    for (let next = successors.get(head.id); next && !path.has(next); next = successors.get(head.id)) {
      head = heads.get(next) ?? next;
      path.add(head);
      if (heads.has(next)) break;
    }
    for (const passed of path) heads.set(passed, head);
    return head;
  };

  /** @type {Map<Item, Thread>} */
  const threads = new Map();
  const threadOf = (/** @type {Item} */ item) => {
    const head = successors.has(item.id) ? (heads.get(item) ?? headOf(item)) : item;
    const thread = threads.get(head) ?? { key: keyOfItem(head), head, earlier: [], repeats: [] };
    threads.set(head, thread);
    return thread;
  };
  for (const item of items.toReversed()) {
    const thread = threadOf(item);
    if (item !== thread.head) thread.earlier.push(item);
  }
  for (const repeat of repeats) threadOf(firsts.get(repeat.id) ?? repeat).repeats.push(repeat);
  return [...threads.values()];
}

/** @param {Thread} thread */
export const itemsOf = ({ head, earlier, repeats }) => [head, ...earlier, ...repeats];

/**
 * Why a document is not in force, if it is not.
 * @param {Item} item
 */
export function standing({ state, expires, notice }) {
  if (state === "withdrawn" || notice?.cancel) return "Cancelled";
  if (state === "replaced") return "Replaced";
  return state === "expired" || Date.parse(expires || (notice?.expires ?? "")) <= Date.now() ? "Expired" : "";
}

/**
 * A withdrawal, and many a cancellation, says nothing of what it ends.
 * @param {Item} item
 */
export const isBareEnd = ({ state, notice, size }) =>
  notice ? notice.cancel && !notice.event : state === "withdrawn" && size === "<withdrawn/>".length;

/**
 * The version whose words a row shows.
 * @param {Thread} thread
 */
export const faceOf = (thread) => itemsOf(thread).find((item) => !isBareEnd(item)) ?? thread.head;

/**
 * Who or what a document is from. In a group only the host's watcher can go by a source's name alone.
 * @param {Item} item
 */
export function sourceOf({ meta, author, named }) {
  if (!named) return meta.source || meta.author;
  return author === "host" ? meta.source || author : [author, meta.source].filter(Boolean).join(", citing ");
}

/**
 * A title starts with the words that badges say, for where it is seen alone.
 * @param {Item} item
 */
export const bareTitle = ({ title, notice }) => (notice ? title.replace(/^(Test: )?(Cancelled: )?/, "") : title);
