// The tab's subscriptions, with what the peer does not know of them: which one continues which.

/** @import { Network, Subscription } from "../pathcast.js" */
import { called, load, writeRecipe } from "../loader.js";
import { attempt, coalesce, explain, pause, REDRAW_MS } from "./dom.js";
import { lookBack } from "./history.js";
import { Note } from "./memory.js";
import { setNotice } from "./notices.js";
import { writePrefixes } from "./transfer.js";

/** @typedef {{xpath: string, namespaces: Record<string, string>, label?: string}} Draft */

/** A subscription that was edited or cancelled: its name, and the key of the query that continues it. @typedef {{label: string, heir: string}} Ended */

const KEPT_ENDED = 200;
/** A subscription waits this long for the history's answer. */
const LOOK_BACK_MS = 3000;
/** This device's clock may be ahead of the network's, or behind. */
const CLOCKS_MS = 5 * 60_000;

/**
 * Equal for the queries that the peer takes for one.
 * @param {Draft} draft
 */
export const keyOf = ({ xpath, namespaces }) => `${xpath}\n${writePrefixes(namespaces)}`;

/** @param {string} tab a peer's id */
export const notesOf = (tab) => ({
  /** What each subscription is being changed into, by id. */
  edits: new Note(`${tab}.edits`, /** @type {Record<string, Draft>} */ ({})),
  ended: new Note(`${tab}.ended`, /** @type {[id: number, Ended][]} */ ([])),
  /** The queries that the first release's recipes wrote have been written anew. */
  renewed: new Note(`${tab}.renewed`, false),
  /** The newest few, by which other tabs name this one. */
  names: new Note(`${tab}.names`, /** @type {string[]} */ ([])),
});

/** Has the events "change", and "added" with a subscription that the user has made and its past `hits`. */
export class Subscriptions extends EventTarget {
  /** Oldest first. @type {Map<number, Subscription>} */
  byId = new Map();
  /** @type {Map<string, Subscription>} */
  #byKey = new Map();
  /** @type {Map<number, Ended>} */
  #ended = new Map();
  #ready;

  /** @param {Promise<Network>} opening */
  constructor(opening) {
    super();
    this.#ready = opening.then((network) => ({ network, notes: notesOf(network.status().id) }));
    this.#ready.catch(() => {}); // the page reports it
  }

  /** @param {Network} network */
  watch(network) {
    const notes = notesOf(network.status().id);
    const update = coalesce(() => {
      this.#list(network);
      const newest = [...this.byId.values()].slice(-3).reverse();
      notes.names.set(newest.map(({ label, xpath }) => (label || xpath).slice(0, 60)));
      this.dispatchEvent(new Event("change"));
    }, REDRAW_MS);
    network.addEventListener("subscriptions", update);
    this.#ended = new Map(notes.ended.get());
    update();

    const unfinished = Object.entries(notes.edits.get()).filter(([id]) => this.byId.has(Number(id)));
    notes.edits.set({});
    for (const [id, draft] of unfinished) attempt(() => this.replace(Number(id), draft));
    if (notes.renewed.get()) return;
    const stored = [...this.byId.values()].filter(({ id }) => !unfinished.some(([edited]) => id === Number(edited)));
    this.renew(stored).then(
      () => notes.renewed.set(true),
      () => {}, // the next start tries again
    );
  }

  /** @param {Network} network */
  #list(network) {
    const all = network.subscriptions();
    this.byId = new Map(all.map((subscription) => [subscription.id, subscription]));
    this.#byKey = new Map(all.map((subscription) => [keyOf(subscription), subscription]));
  }

  /** @returns {Promise<ReadonlyMap<string, Subscription>>} the subscriptions as they are now, by key */
  async listed() {
    this.#list((await this.#ready).network);
    return this.#byKey;
  }

  /**
   * The subscription that a notification belongs to now, after any edits, or a Cancel and its Undo.
   * @param {number} id of the one that it matched
   */
  heirOf(id) {
    return this.byId.get(id) ?? this.#byKey.get(this.#ended.get(id)?.heir ?? "");
  }

  /** @param {number} id of a subscription, which may have ended */
  labelOf(id) {
    return (this.heirOf(id) ?? this.#ended.get(id))?.label;
  }

  /**
   * Resolves once it is confirmed.
   * @param {Draft} draft
   * @param {Date} [since]
   */
  async subscribe({ xpath, namespaces, label }, since) {
    return (await this.#ready).network.subscribe(xpath, undefined, { namespaces, label, since });
  }

  /**
   * Subscribes, and looks at what has matched lately. The subscription reaches back to the alerts that
   * are in force, since only what is in the inbox is told of its updates and its end.
   * @param {Draft} draft
   */
  async add(draft) {
    const { network } = await this.#ready;
    const past = lookBack(network, draft);
    const known = await Promise.race([past, pause(network.status().state === "connected" ? LOOK_BACK_MS : 0)]);
    const oldest = Array.isArray(known) ? known.findLast(({ notice }) => notice) : undefined;
    const subscription = await this.subscribe(draft, oldest && new Date(Date.parse(oldest.published) - CLOCKS_MS));
    this.#list(network);
    past.then((hits) => this.dispatchEvent(new CustomEvent("added", { detail: { subscription, hits } })));
    return subscription;
  }

  /**
   * The old query goes only once the new one is confirmed, so nothing falls between them.
   * @param {number} id
   * @param {Draft} draft
   */
  async replace(id, { xpath, namespaces, label }) {
    const { notes } = await this.#ready;
    const draft = { xpath, namespaces, label };
    const forget = () => notes.edits.update(({ [id]: _, ...others }) => others);
    notes.edits.update((edits) => ({ ...edits, [id]: draft }));
    const successor = await this.subscribe(draft).catch((error) => {
      if (error.code !== "left") forget();
      throw error;
    });
    const old = this.byId.get(id);
    if (old) await this.#succeed(old, keyOf(draft));
    await old?.retire();
    forget();
    return successor;
  }

  /** @param {Subscription} subscription */
  async cancel(subscription) {
    await this.#succeed(subscription, keyOf(subscription));
    await subscription.cancel();
  }

  /**
   * @param {Subscription} ended
   * @param {string} key of the query that continues it, and so all that it continued
   */
  async #succeed(ended, key) {
    const endedKey = keyOf(ended);
    const record = { label: ended.label, heir: key };
    for (const [id, { heir }] of this.#ended) if (heir === endedKey) this.#ended.set(id, record);
    this.#ended.set(ended.id, record);
    (await this.#ready).notes.ended.set([...this.#ended].slice(-KEPT_ENDED));
  }

  /**
   * The first release's recipes matched parts of words and missed alerts, so their queries are written anew.
   * @param {Subscription[]} subscriptions
   */
  async renew(subscriptions) {
    const { exports } = await load();
    /** @type {string[]} */
    const hopeless = [];
    const renewals = subscriptions.map(async ({ id, xpath, label }) => {
      const earlier = called(exports.recogniseRecipe, xpath);
      if (!earlier) return;
      try {
        const written = await writeRecipe(earlier.kind, earlier.text);
        const named = label !== "" && !/^(Feeds: |Severe alerts for \w{6}$)/.test(label);
        await this.replace(id, { xpath: written.xpath, namespaces: {}, label: named ? label : written.label });
      } catch (/** @type {any} */ error) {
        if (error.code !== "bad-query") throw error;
        hopeless.push(`“${label || earlier.text}”: ${explain(error)}`);
        const title = "A subscription cannot match what it was meant to.";
        setNotice("renewal", { tone: "warn", title, text: hopeless.slice(0, 3).join(" ") });
      }
    });
    await Promise.all(renewals);
  }
}

/** @param {Draft} draft */
export const nameOf = ({ label, xpath }) => label || xpath;
