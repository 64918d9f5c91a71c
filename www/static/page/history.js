// Looks things up in the network's history: a search, and what a new subscription would have matched.
// Hits are listed among the inbox's entries, but are not stored.

/** @import { Network, SearchOptions, Subscription } from "../pathcast.js" */
/** @import { Query } from "./inspector.js" */
/** @import { Item } from "./threads.js" */
import { literal } from "./compose.js";
import { explain } from "./dom.js";
import { mayGoOn } from "./finder.js";

/** A search waits for a pause in the typing. */
const PAUSE_MS = 400;
/** One look-up reads at most this much. */
const MOST = { hits: 200, bytes: 32 << 20 };
const LATELY = 20;

/**
 * Selects the items of a feed, or else the whole documents, that have all the words. XPath is taken as it is.
 * @param {string} text
 */
function searchQuery(text) {
  if (text.startsWith("/")) return text;
  const words = text.split(/[\s,"“”]+/).filter((word) => /[\p{L}\p{N}]/u.test(word));
  const readable = ".//*[not(*)][not(self::link or self::guid or self::id)] | text() | .//@name | .//@message";
  const phrases = words.map((word, place) => literal(mayGoOn(word, place, words) ? `${word}*` : word));
  const tests = phrases.map((phrase) => `[mentions(${readable}, ${phrase})]`).join("");
  return tests && `//item${tests} | /feed/entry${tests} | /*[not(self::rss or self::feed or self::RDF)]${tests}`;
}

/**
 * @param {Network} network
 * @param {string} xpath
 * @param {SearchOptions} options
 * @returns {AsyncGenerator<Item>} newest first
 */
async function* hitsOf(network, xpath, options) {
  let [hits, bytes] = [0, 0];
  for await (const hit of network.search(xpath, options)) {
    yield Object.assign(hit, { read: true, matched: [], subscriptions: [] });
    [hits, bytes] = [hits + 1, bytes + hit.size];
    if (hits >= MOST.hits || bytes >= MOST.bytes) return;
  }
}

/**
 * What a query would have matched lately, and the alerts that are in force.
 * @param {Network} network
 * @param {Query} query
 */
export async function lookBack(network, { xpath, namespaces }) {
  const hits = [];
  try {
    for await (const hit of hitsOf(network, xpath, { namespaces }))
      if (hits.length < LATELY || hit.notice) hits.push(hit);
  } catch {} // what comes from now on does not depend on it
  return hits;
}

export class Lookups {
  /** The hits of the search, by id. @type {Map<string, Item>} */
  found = new Map();
  /** How the search stands, in a sentence. */
  words = "";
  /** By id, each with the index of the inbox's entry after which it is listed. @type {Map<string, {item: Item, after: number}>} */
  #lately = new Map();
  #opening;
  #onChange;
  #sought = "";
  #timer = 0;
  #searching = new AbortController();

  /**
   * @param {Promise<Network>} opening
   * @param {() => void} onChange
   */
  constructor(opening, onChange) {
    this.#opening = opening;
    this.#onChange = onChange;
  }

  /** @param {string} text */
  search(text) {
    if (text === this.#sought) return;
    const xpath = searchQuery(text);
    [this.#sought, this.found, this.words] = [text, new Map(), xpath && "Asking the network…"];
    clearTimeout(this.#timer);
    this.#searching.abort();
    this.#searching = new AbortController();
    if (xpath) this.#timer = window.setTimeout(() => this.#search(xpath, this.#searching.signal), PAUSE_MS);
  }

  /**
   * @param {string} xpath
   * @param {AbortSignal} signal
   */
  async #search(xpath, signal) {
    let words = "The network’s history has been searched too.";
    try {
      for await (const item of hitsOf(await this.#opening, xpath, { all: true, signal })) {
        if (signal.aborted) return;
        this.found.set(item.id, item);
        this.#onChange();
      }
      if (this.found.size >= MOST.hits) words = `Of the network’s history, these are the latest ${MOST.hits}.`;
    } catch (error) {
      words = explain(error);
    }
    if (!signal.aborted) this.words = words;
    this.#onChange();
  }

  /**
   * @param {Subscription} subscription
   * @param {Item[]} hits of its query
   * @param {number} after the index of the inbox's entry above which they go
   */
  addLately({ id, xpath }, hits, after) {
    for (const hit of hits) {
      const listed = this.#lately.get(hit.id) ?? { item: hit, after };
      listed.item.matched.push(xpath);
      listed.item.subscriptions.push(id);
      this.#lately.set(hit.id, listed);
    }
    this.#onChange();
  }

  /**
   * @param {Item[]} entries of the inbox, oldest first
   * @param {(item: Item) => boolean} isFollowed
   * @returns {Item[]} those, and the hits that are not among them
   */
  mixInto(entries, isFollowed) {
    for (const [id, { item }] of this.#lately) if (!isFollowed(item)) this.#lately.delete(id);
    if (this.#lately.size + this.found.size === 0) return entries;
    const hits = new Map([...this.found].map(([id, item]) => [id, { item, after: -1 }]));
    for (const [id, hit] of this.#lately) hits.set(id, hit);
    for (const { id } of entries) hits.delete(id);
    const oldestFirst = [...hits.values()]
      .reverse()
      .sort((a, b) => Date.parse(a.item.published) - Date.parse(b.item.published));
    const places = new Map(oldestFirst.map(({ item, after }) => [item, after + 0.5]));
    const placeOf = (/** @type {Item} */ item) => places.get(item) ?? item.index;
    return [...entries, ...places.keys()].sort((a, b) => placeOf(a) - placeOf(b));
  }

  /**
   * @param {Set<Item>} items
   * @returns {() => void} brings back the hits among them
   */
  hide(items) {
    const ids = new Set([...items].map(({ id }) => id));
    const [lately, found, search] = [[...this.#lately], [...this.found], this.found];
    for (const id of ids) {
      this.#lately.delete(id);
      search.delete(id);
    }
    return () => {
      for (const [id, hit] of lately) if (ids.has(id)) this.#lately.set(id, hit);
      for (const [id, item] of found) if (ids.has(id)) search.set(id, item);
    };
  }
}
