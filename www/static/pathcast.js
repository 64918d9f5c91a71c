// Pathcast for web pages: join a network, subscribe with XPath, publish XML.
// The peer is a Go program; this module gives it JavaScript's manners.
// pathcast.d.ts documents every name.

/** @import * as api from "./pathcast.js" */
/** @import { Exports } from "./loader.js" */
import { awaited, bytesOf, called, failure, load, toSource } from "./loader.js";

const JOIN_TIMEOUT_MS = 60_000;
const UNREACHABLE_TIMEOUT_MS = 10_000;

/** @type {typeof api.join} */
export async function join(options = {}) {
  const { network, peer } = await start(options);
  try {
    await peer.wait("connected", Number(options.timeout ?? UNREACHABLE_TIMEOUT_MS)).catch((error) => {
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
export async function open(options = {}) {
  return (await start(options)).network;
}

/** @param {api.OpenOptions} options */
async function start({ network: link, profile, persist = true, identity = "", onProgress }) {
  const { exports } = await load(onProgress);
  const peer = new Peer(exports);
  const network = new Network(peer);
  const data = persist ? String(profile || "default") : "";
  await peer.open(String(link ?? new URL(".", import.meta.url)), data, String(identity));
  return { network, peer };
}

/** One Go peer, which Go knows by a number. */
class Peer {
  #number = 0;
  /** @type {(type: string, detail?: unknown) => void} */
  onChange = () => {};

  /** @param {Exports} exports */
  constructor(exports) {
    this.exports = exports;
  }

  /**
   * @param {string} link
   * @param {string} data
   * @param {string} identity
   */
  async open(link, data, identity) {
    this.#number = await awaited(this.exports.open, link, data, identity);
    this.call("watch", this.onChange);
  }

  /**
   * @param {string} method
   * @param {...unknown} args
   */
  call(method, ...args) {
    return called(this.exports.peer[method], this.#number, ...args);
  }

  /**
   * @param {string} method
   * @param {...unknown} args
   * @returns {Promise<any>}
   */
  wait(method, ...args) {
    return awaited(this.exports.peer[method], this.#number, ...args);
  }
}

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

  /** @param {Peer} peer */
  constructor(peer) {
    super();
    this.#peer = peer;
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
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /**
   * @override
   * @param {string} type
   * @param {any} listener
   * @param {boolean | AddEventListenerOptions} [options]
   */
  addEventListener(type, listener, options) {
    super.addEventListener(type, listener, options);
    if (type !== "gap") return;
    for (const gap of this.#unheardGaps ?? []) this.#peer.onChange("gap", gap);
    this.#unheardGaps = undefined;
  }

  /** @type {api.Network["subscribe"]} */
  async subscribe(xpath, handler, { namespaces = {}, label = "" } = {}) {
    if (typeof xpath !== "string") throw failure("bad-argument", "a query is a string");
    const handle = handler == null ? null : this.#adapt(handler);
    const bindings = Object.entries(namespaces ?? {}).map(([prefix, uri]) => [prefix, String(uri)]);
    const added = await this.#peer.wait("subscribe", xpath, bindings, String(label), handle);
    return new Subscription(this.#peer, added);
  }

  /** @type {api.Network["receive"]} */
  async receive(handler) {
    await this.#peer.wait("receive", this.#adapt(handler)).catch((error) => {
      if (error.code !== "left") throw error;
    });
  }

  /** @param {api.Handler} handler */
  #adapt(handler) {
    if (typeof handler !== "function") throw failure("bad-argument", "a handler is a function");
    /** @type {(shared: api.Notification, bytes: api.Notification["bytes"], finish: (succeeded: boolean) => void) => void} */
    const handle = async (shared, bytes, finish) => {
      await null; // leave Go's stack first
      const lists = {
        matched: [...shared.matched],
        subscriptions: [...shared.subscriptions],
        overBudget: [...shared.overBudget],
      };
      try {
        await handler(this.#notification({ ...shared, ...lists, bytes }));
      } catch (error) {
        reportError(error);
        return finish(false);
      }
      finish(true);
    };
    return handle;
  }

  /** @type {api.Network["subscriptions"]} */
  subscriptions() {
    return this.#peer.call("subscriptions").map((/** @type {any} */ stored) => new Subscription(this.#peer, stored));
  }

  /** @type {api.Network["publish"]} */
  async publish(document, { name, mode = "recursive", onProgress } = {}) {
    const source = toSource(document);
    const label = String(name ?? (source instanceof File ? source.name : "document.xml"));
    if (mode !== "recursive" && mode !== "iterative") {
      throw failure("bad-argument", `the mode is "recursive" or "iterative", not "${mode}"`);
    }
    called(this.#peer.exports.checkSize, source instanceof Blob ? source.size : source.length);
    // A file is read only when its turn comes, which keeps the order and bounds the memory.
    const enqueued = this.#enqueued.then(async () =>
      this.#peer.wait("enqueue", label, await bytesOf(source), mode === "iterative"),
    );
    this.#enqueued = enqueued.catch(() => {});
    const id = await enqueued;
    const receipt = this.#peer.wait("receipt", id);
    if (onProgress) {
      const report = (/** @type {api.Progress} */ progress) => queueMicrotask(() => onProgress(progress));
      this.#progressHandlers.set(id, report);
      report({ id, name: label, matching: true, matched: 0, done: 0 });
    }
    return receipt.finally(() => this.#progressHandlers.delete(id));
  }

  /** @type {api.Network["outbox"]} */
  outbox() {
    return this.#peer.call("outbox");
  }

  /** @type {api.Network["resumed"]} */
  resumed() {
    this.#resumed ??= /** @type {{id: string, name: string}[]} */ (this.#peer.call("resumed")).map(({ id, name }) => {
      const receipt = this.#peer.wait("receipt", id);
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
  entries(after = 0) {
    return this.#peer.wait("entries", Number(after));
  }

  /** @type {api.Network["load"]} */
  async load(index) {
    return this.#notification(await this.#peer.wait("load", Number(index)));
  }

  /**
   * Decoding 16 MiB takes a while, and many handlers want only the bytes.
   * @param {api.Notification} loaded
   * @returns {api.Notification}
   */
  #notification(loaded) {
    const { text } = this.#peer.exports;
    /** @type {string | undefined} */
    let document;
    return {
      ...loaded,
      get document() {
        document ??= /** @type {string} */ (called(text, loaded.bytes));
        return document;
      },
    };
  }

  /** @type {api.Network["markRead"]} */
  markRead(indexes, read = true) {
    this.#peer.call("markRead", Float64Array.from(indexes), Boolean(read));
  }

  /** @type {api.Network["delete"]} */
  delete(indexes) {
    this.#peer.call("delete", Float64Array.from(indexes));
  }

  /** @type {api.Network["status"]} */
  status() {
    return this.#finalStatus ? { ...this.#finalStatus } : this.#peer.call("status");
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

  /** @type {api.Network["leave"]} */
  leave() {
    this.#leaving ??= this.#peer.wait("leave").finally(() => {
      this.#finalStatus = this.#peer.call("forget");
      this.dispatchEvent(new CustomEvent("status", { detail: this.status() }));
    });
    return this.#leaving;
  }
}

/** @implements {api.Subscription} */
class Subscription {
  #peer;
  /** Go's number for this handle's handler, or 0 if it has none. */
  #attachment;

  /**
   * @param {Peer} peer
   * @param {api.Subscription & {attachment: number}} described
   */
  constructor(peer, { id, xpath, namespaces, label, confirmed, attachment }) {
    this.#peer = peer;
    this.#attachment = attachment;
    this.id = id;
    this.xpath = xpath;
    this.namespaces = namespaces;
    this.label = label;
    this.confirmed = confirmed;
  }

  /** @type {api.Subscription["rename"]} */
  rename(label) {
    this.#peer.call("rename", this.id, String(label));
    this.label = String(label);
  }

  /** @type {api.Subscription["cancel"]} */
  cancel() {
    return this.#peer.wait("cancel", this.id, this.#attachment);
  }
}
