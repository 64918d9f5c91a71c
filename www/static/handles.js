// What stands for something in Go: a peer, its group, and each of its subscriptions.
// This module is not part of the API: import pathcast.js.

/** @import * as api from "./pathcast.js" */
/** @import { Exports } from "./loader.js" */
import { expect, expectOptions, kinds } from "./arguments.js";
import { awaited, called, platform } from "./loader.js";

/** One Go peer, which Go knows by a number. */
export class Peer {
  number = 0;
  /** @type {(type: string, detail?: unknown) => void} */
  onChange = () => {};
  /** @type {number[]} */
  #ended = [];
  #letEnd = () => {};

  /** @param {Exports} exports */
  constructor(exports) {
    this.exports = exports;
  }

  /**
   * @param {string} link
   * @param {string} data
   * @param {string} identity
   * @param {boolean} roam
   */
  async open(link, data, identity, roam) {
    this.#letEnd = platform.keepRunning();
    try {
      this.number = await awaited(this.exports.open, link, data, identity, roam);
    } catch (error) {
      this.#letEnd();
      throw error;
    }
    this.call("watch", this.onChange);
  }

  leave() {
    return this.wait("leave").finally(this.#letEnd);
  }

  /**
   * @param {string} method
   * @param {...unknown} args
   */
  call(method, ...args) {
    return called(this.exports.peer[method], this.number, ...args);
  }

  /**
   * @param {string} method
   * @param {...unknown} args
   * @returns {Promise<any>}
   */
  wait(method, ...args) {
    return awaited(this.exports.peer[method], this.number, ...args);
  }

  /**
   * Tells Go how a handler has fared, together with the others that end just now.
   * @param {number} call
   * @param {boolean} succeeded
   */
  endCall(call, succeeded) {
    if (this.#ended.push(succeeded ? call : -call) > 1) return;
    queueMicrotask(() => this.exports.endCalls(this.#ended.splice(0)));
  }
}

/** @implements {api.Group} */
export class Group {
  #peer;

  /** @param {Peer} peer */
  constructor(peer) {
    this.#peer = peer;
  }

  /**
   * @param {string} method
   * @param {string} name
   * @param {...unknown} args
   */
  async #named(method, name, ...args) {
    expect("a name", name, kinds.string);
    return this.#peer.wait(method, name, ...args);
  }

  /** @type {api.Group["members"]} */
  members() {
    return this.#peer.call("members");
  }

  /** @type {api.Group["invite"]} */
  async invite(name, role) {
    if (role !== undefined) expect("a role", role, kinds.string);
    return this.#named("invite", name, role ?? "");
  }

  /** @type {api.Group["setRole"]} */
  async setRole(name, role) {
    expect("a role", role, kinds.string);
    return this.#named("setRole", name, role);
  }

  /** @type {api.Group["remove"]} */
  remove(name) {
    return this.#named("remove", name);
  }

  /** @type {api.Group["tokens"]} */
  tokens() {
    return this.#peer.wait("tokens");
  }

  /** @type {api.Group["newToken"]} */
  async newToken(name, options = {}) {
    expectOptions("newToken", options, { readOnly: kinds.boolean });
    return this.#named("newToken", name, options.readOnly ?? false);
  }

  /** @type {api.Group["revokeToken"]} */
  revokeToken(name) {
    return this.#named("revokeToken", name);
  }

  /** @type {api.Group["briefToken"]} */
  briefToken() {
    return this.#peer.call("briefToken");
  }
}

/** @implements {api.Subscription} */
export class Subscription {
  #peer;
  /** Go's number for this handle's handler, or 0 if it has none. */
  #attachment;

  /**
   * @param {Peer} peer
   * @param {api.Subscription & {attachment: number}} described
   */
  constructor(peer, { id, xpath, namespaces, variables, label, confirmed, attachment }) {
    this.#peer = peer;
    this.#attachment = attachment;
    this.id = id;
    this.xpath = xpath;
    this.namespaces = namespaces;
    this.variables = variables;
    this.label = label;
    this.confirmed = confirmed;
  }

  /** @type {api.Subscription["rename"]} */
  rename(label) {
    expect("a label", label, kinds.string);
    this.#peer.call("rename", this.id, label);
    this.label = label;
  }

  /** @type {api.Subscription["cancel"]} */
  cancel() {
    return this.#peer.wait("cancel", this.id, this.#attachment);
  }

  /** @type {api.Subscription["retire"]} */
  retire() {
    return this.#peer.wait("retire", this.id, this.#attachment);
  }
}
