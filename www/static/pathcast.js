// Pathcast for web pages: join a network, subscribe with XPath, publish XML or JSON.
// The peer is a Go program; this module gives it JavaScript's manners.
// pathcast.d.ts documents every name.

/** @import * as api from "./pathcast.js" */
import { expect, expectOptions, kinds, linkAndOptions, timeText } from "./arguments.js";
import { server as ownServer } from "./build.js";
import { Group, Peer, Subscription } from "./handles.js";
import { called, failure, load, platform, writeRecipe } from "./loader.js";
import { bytesOf, toSource } from "./source.js";

const JOIN_TIMEOUT_MS = 60_000;
const UNREACHABLE_TIMEOUT_MS = 10_000;
const STORAGE_RETRY_MS = 1000;

const openOptions = {
  profile: kinds.string,
  data: kinds.string,
  persist: kinds.boolean,
  identity: kinds.string,
  roam: kinds.boolean,
  onProgress: kinds.function,
};

const publishOptions = {
  name: kinds.string,
  key: kinds.string,
  expires: kinds.time,
  keep: kinds.length,
  meta: kinds.strings,
  mode: kinds.mode,
  onProgress: kinds.function,
  onStored: kinds.function,
};

const queryOptions = { namespaces: kinds.bindings, variables: kinds.variables };
const subscribeOptions = {
  ...queryOptions,
  label: kinds.string,
  since: kinds.time,
  persist: kinds.boolean,
  signal: kinds.signal,
};
const searchOptions = { ...queryOptions, since: kinds.time, all: kinds.boolean, signal: kinds.signal };

/** @type {typeof api.join} */
export async function join(/** @type {unknown[]} */ ...args) {
  const options = linkAndOptions("join", args, { ...openOptions, timeout: kinds.milliseconds });
  const { network, peer } = await start(options);
  try {
    await peer.wait("connected", options.timeout ?? UNREACHABLE_TIMEOUT_MS).catch((error) => {
      // A server that answers is worth a longer wait: links can be slow to open.
      if (options.timeout !== undefined || !["timeout", "no-link"].includes(error.code)) throw error;
      return peer.wait("connected", JOIN_TIMEOUT_MS - UNREACHABLE_TIMEOUT_MS);
    });
  } catch (error) {
    await network.leave();
    throw error;
  }
  return network;
}

/** @type {typeof api.open} */
export async function open(/** @type {unknown[]} */ ...args) {
  return (await start(linkAndOptions("open", args, openOptions))).network;
}

/** @type {typeof api.recipe} */
export async function recipe(kind, text = "") {
  expect("a recipe's kind", kind, kinds.string);
  expect("a recipe's text", text, kinds.string);
  return (await writeRecipe(kind, text)).xpath;
}

/** @type {typeof api.newGroup} */
export async function newGroup(owner, server = ownServer) {
  expect("the owner's name", owner, kinds.string);
  expect("the server", server, kinds.link);
  return called((await load()).exports.newGroup, String(server), owner);
}

/** @param {api.OpenOptions} options */
async function start(options) {
  const { network: link = ownServer, profile, data, identity = "", roam = false, onProgress } = options;
  const { persist = !platform.hasFolders || data !== undefined } = options;
  if (link === undefined) throw failure("bad-argument", "give the network's link: a package has no server of its own");
  if (platform.hasFolders ? persist !== Boolean(data) || profile || identity : data !== undefined) {
    throw failure("bad-argument", 'Node.js keeps its state in the folder "data", and a browser under a "profile"');
  }
  if (identity && !persist) throw failure("bad-argument", 'an identity is stored, so it needs "persist"');
  const { exports } = await load(onProgress);
  const peer = new Peer(exports);
  const network = new Network(peer, persist && !platform.hasFolders);
  await peer.open(String(link), persist ? data || profile || "default" : "", identity, roam);
  return { network, peer };
}

/** The browser's answer. Some ask the user, so a page asks once. @type {Promise<boolean> | undefined} */
let kept;

function askToKeep() {
  kept ??= navigator.storage?.persist().catch(() => false) ?? Promise.resolve(false); // plain http cannot ask
  return kept;
}

/** @param {api.Status} status */
const worthKeeping = ({ subscriptions, inbox, pending, state }) =>
  subscriptions > 0 || inbox > 0 || (pending > 0 && state === "offline");

/** @implements {api.Network} */
class Network extends EventTarget {
  #peer;
  /** Settles when the latest publish has its place in the outbox. @type {Promise<unknown>} */
  #enqueued = Promise.resolve();
  /** By publication id. @type {Map<string, (progress: api.Progress) => void>} */
  #progressHandlers = new Map();
  /** Gaps wait here until someone listens. @type {api.Gap[] | undefined} */
  #unheardGaps = [];
  /** @type {ReturnType<api.Network["resumed"]> | undefined} */
  #resumed;
  /** @type {Promise<void> | undefined} */
  #leaving;
  /** @type {api.Status | undefined} */
  #finalStatus;
  /** It stores its state, and has yet to ask the browser to keep that. */
  #mustAsk;
  #evictable = false;

  /**
   * @param {Peer} peer
   * @param {boolean} persist
   */
  constructor(peer, persist) {
    super();
    this.#peer = peer;
    this.group = new Group(peer);
    this.#mustAsk = persist;
    // Listeners run in a microtask, so never on Go's stack.
    peer.onChange = (type, detail) => queueMicrotask(() => this.#changed(type, detail));
  }

  /**
   * @param {string} type
   * @param {any} detail
   */
  #changed(type, detail) {
    if (this.#finalStatus) return;
    if (type === "gap" && this.#unheardGaps) {
      this.#unheardGaps.push(detail);
      return;
    }
    if (type === "outbox" && this.#progressHandlers.size > 0) {
      for (const progress of this.outbox()) this.#progressHandlers.get(progress.id)?.(progress);
    }
    if (type === "status") {
      detail.evictable = this.#evictable;
      if (this.#mustAsk && worthKeeping(detail)) this.#secureStorage();
    }
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  async #secureStorage() {
    this.#mustAsk = false;
    this.#evictable = !(await askToKeep());
    if (this.#evictable) this.#changed("status", this.status());
  }

  /**
   * @override
   * @param {string} type
   * @param {any} listener
   * @param {boolean | AddEventListenerOptions} [options]
   */
  addEventListener(type, listener, options) {
    expect("an event's type", type, kinds.string);
    expect("a listener", listener, kinds.listener);
    super.addEventListener(type, listener, options);
    if (type !== "gap") return;
    for (const gap of this.#unheardGaps ?? []) this.#peer.onChange("gap", gap);
    this.#unheardGaps = undefined;
  }

  /** @type {api.Network["subscribe"]} */
  async subscribe(xpath, handler, options = {}) {
    expect("a query", xpath, kinds.string);
    const handle = handler == null ? null : this.#adapt(handler, options?.signal);
    expectOptions("subscribe", options, subscribeOptions);
    const { namespaces = {}, variables = {}, label = "", since, signal, persist = !signal } = options;
    signal?.throwIfAborted();
    const [prefixes, values] = [namespaces, variables].map(Object.entries);
    const adding = this.#peer
      .wait("subscribe", xpath, prefixes, label, handle, timeText(since), values, !persist)
      .then((added) => new Subscription(this.#peer, added));
    return new Promise((resolve, reject) => {
      const abort = () => {
        reject(signal?.reason);
        adding.then((subscription) => subscription.cancel()).catch(() => {}); // leaving has ended it too
      };
      signal?.addEventListener("abort", abort, { once: true });
      adding.then(resolve, reject);
    });
  }

  /** @type {api.Network["receive"]} */
  async receive(handler) {
    const handle = this.#adapt(handler);
    for (;;) {
      const error = await this.#peer.wait("receive", handle).catch((failed) => failed);
      if (error.code === "left") return;
      if (error.code !== "storage") throw error;
      await new Promise((resolve) => setTimeout(resolve, STORAGE_RETRY_MS)); // the status tells of it meanwhile
    }
  }

  /**
   * @param {api.Handler<any>} handler
   * @param {AbortSignal} [signal] after which it is not called
   */
  #adapt(handler, signal) {
    expect("a handler", handler, kinds.function);
    /** @type {(shared: api.Notification, bytes: api.Notification["bytes"], call: number) => void} */
    const handle = async (shared, bytes, call) => {
      await null; // leave Go's stack first
      if (signal?.aborted) return this.#peer.endCall(call, false);
      const lists = {
        matched: [...shared.matched],
        subscriptions: [...shared.subscriptions],
        overBudget: [...shared.overBudget],
        replaces: [...shared.replaces],
        meta: { ...shared.meta },
      };
      try {
        await handler(this.#notification({ ...shared, ...lists, bytes }));
      } catch (error) {
        platform.report(error);
        return this.#peer.endCall(call, false);
      }
      this.#peer.endCall(call, true);
    };
    return handle;
  }

  /** @type {api.Network["subscriptions"]} */
  subscriptions() {
    return this.#peer.call("subscriptions").map((/** @type {any} */ stored) => new Subscription(this.#peer, stored));
  }

  /** @type {api.Network["publish"]} */
  async publish(document, options = {}) {
    const source = toSource(document);
    expectOptions("publish", options, publishOptions);
    const { name, key = "", expires, keep, meta = {}, mode, onProgress, onStored } = options;
    const facts = [key, timeText(expires), timeText(keep), Object.entries(meta)];
    let label = name ?? (source instanceof File ? source.name : undefined);
    called(this.#peer.exports.checkSize, source instanceof Blob ? source.size : source.length);
    // A file is read only when its turn comes, which keeps the order and bounds the memory.
    const enqueued = this.#enqueued.then(async () => {
      const bytes = await bytesOf(source);
      label ??= this.#peer.exports.isJSON(bytes.subarray(0, 256)) ? "document.json" : "document.xml";
      return this.#peer.wait("enqueue", label, bytes, mode === "iterative", ...facts);
    });
    this.#enqueued = enqueued.catch(() => {});
    const id = await enqueued;
    const receipt = this.#peer.wait("receipt", id, onStored && (() => queueMicrotask(onStored)));
    if (onProgress) {
      const report = (/** @type {api.Progress} */ progress) => queueMicrotask(() => onProgress(progress));
      this.#progressHandlers.set(id, report);
      report({ id, name: label ?? "", matching: true, matched: 0, done: 0 });
    }
    return receipt.finally(() => this.#progressHandlers.delete(id));
  }

  /** @type {api.Network["withdraw"]} */
  async withdraw(which) {
    if (typeof which !== "string") expectOptions("withdraw", which, { key: kinds.string });
    const name = typeof which === "string" ? which : which.key;
    expect("the id or key of withdraw", name, kinds.string);
    await this.#enqueued;
    return this.#peer.wait("withdraw", name, typeof which !== "string");
  }

  /** @type {api.Network["search"]} */
  async *search(xpath = [], options = {}) {
    expect("the first argument of search", xpath, kinds.queries);
    expectOptions("search", options, searchOptions);
    const { namespaces = {}, variables = {}, since, all = false, signal } = options;
    const [prefixes, values] = [namespaces, variables].map(Object.entries);
    const number = await this.#peer.wait("search", [xpath].flat(), prefixes, timeText(since), all, values);
    const end = () => this.#peer.wait("endSearch", number).catch(() => {}); // leaving has ended it too
    signal?.addEventListener("abort", end);
    try {
      for (;;) {
        signal?.throwIfAborted();
        const hit = await this.#peer.wait("nextHit", number).finally(() => signal?.throwIfAborted());
        if (!hit) return;
        yield this.#notification(hit);
      }
    } finally {
      signal?.removeEventListener("abort", end);
      end();
    }
  }

  /** @type {api.Network["catalogue"]} */
  catalogue() {
    return this.#peer.wait("catalogue");
  }

  /** @type {api.Network["outbox"]} */
  outbox() {
    return this.#peer.call("outbox");
  }

  /** @type {api.Network["resumed"]} */
  resumed() {
    this.#resumed ??= /** @type {{id: string, name: string}[]} */ (this.#peer.call("resumed")).map(({ id, name }) => {
      const receipt = this.#peer.wait("receipt", id, null);
      receipt.catch(() => {}); // the caller may want only the names
      return { id, name, receipt };
    });
    return [...this.#resumed];
  }

  /** @type {api.Network["inbox"]} */
  async inbox() {
    const notifications = [];
    for (const { index, gap } of await this.entries()) {
      try {
        if (!gap) notifications.push(await this.load(index));
      } catch (error) {
        if (/** @type {api.PathcastError} */ (error).code !== "not-found") throw error; // else deleted meanwhile
      }
    }
    return notifications;
  }

  /** @type {api.Network["entries"]} */
  async entries(after = 0) {
    expect("the argument of entries", after, kinds.index);
    return this.#peer.wait("entries", after);
  }

  /** @type {api.Network["load"]} */
  async load(index) {
    expect("the argument of load", index, kinds.index);
    return this.#notification(await this.#peer.wait("load", index));
  }

  /**
   * Decoding 16 MiB takes a while, and many handlers want only the bytes.
   * @param {api.Notification} loaded
   * @returns {api.Notification<any>}
   */
  #notification(loaded) {
    const { text } = this.#peer.exports;
    /** @type {string | undefined} */
    let document;
    /** @type {unknown} */
    let data;
    const decoded = () => {
      document ??= /** @type {string} */ (called(text, loaded.bytes));
      return document;
    };
    return {
      ...loaded,
      get document() {
        return decoded();
      },
      get data() {
        data ??= /^\s*[{[]/.test(decoded()) ? JSON.parse(decoded()) : undefined;
        return data;
      },
    };
  }

  /** @type {api.Network["markRead"]} */
  markRead(indexes, read = true) {
    expect("the first argument of markRead", indexes, kinds.indexes);
    expect("the second argument of markRead", read, kinds.boolean);
    this.#peer.call("markRead", indexes, read);
  }

  /** @type {api.Network["delete"]} */
  delete(indexes) {
    expect("the argument of delete", indexes, kinds.indexes);
    this.#peer.call("delete", indexes);
  }

  /** @type {api.Network["pushKeys"]} */
  pushKeys() {
    return this.#peer.wait("pushKeys");
  }

  /** @type {api.Network["pushTo"]} */
  async pushTo(key, subscription) {
    expect("a keeper's key", key, kinds.string);
    expect("the subscription of pushTo", subscription, [
      "a PushSubscription",
      (value) => kinds.string[1](value?.endpoint),
    ]);
    return this.#peer.wait("pushTo", key, JSON.stringify(subscription));
  }

  /** @type {api.Network["status"]} */
  status() {
    return { ...(this.#finalStatus ?? this.#peer.call("status")), evictable: this.#evictable };
  }

  /** @type {api.Network["view"]} */
  view() {
    return this.#peer.call("view");
  }

  /** @type {api.Network["survey"]} */
  survey() {
    return this.#peer.wait("survey");
  }

  /** @type {api.Network["identities"]} */
  identities() {
    return this.#peer.wait("identities");
  }

  /** @type {api.Network["absorb"]} */
  async absorb(other) {
    expect("the argument of absorb", other, ["another network", (value) => value instanceof Network && value !== this]);
    await this.#peer.wait("absorb", /** @type {Network} */ (other).#peer.number);
  }

  /** @type {api.Network["leave"]} */
  leave() {
    this.#leaving ??= this.#peer.leave().finally(() => {
      this.#finalStatus = this.#peer.call("forget");
      this.dispatchEvent(new CustomEvent("status", { detail: this.status() }));
    });
    return this.#leaving;
  }
}
