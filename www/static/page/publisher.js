// The ways to choose files to publish.

/** @import { Network, PublishOptions } from "../pathcast.js" */
/** @import { Chosen } from "./sender.js" */
import { guardLeaving } from "./address.js";
import { byId, onClick, pickFiles } from "./dom.js";
import { folderFiles } from "./drop.js";
import { preferences } from "./memory.js";
import { Receipts } from "./receipts.js";
import { Sender } from "./sender.js";

export class Publisher {
  #receipts;
  /** @type {Promise<Sender>} */
  #own;
  /** @type {Set<Sender>} */
  #senders = new Set();

  /**
   * @param {Promise<Network>} opening
   * @param {(id: string) => HTMLElement} withdrawButton
   */
  constructor(opening, withdrawButton) {
    this.#receipts = new Receipts(guardLeaving, withdrawButton);
    this.#own = opening.then((network) => {
      this.#receipts.restore(network.status().id);
      return this.resume(network);
    });
    this.#own.catch(() => {}); // the page reports it
    addEventListener("pagehide", ({ persisted }) => persisted || this.halt());

    const input = byId("files", HTMLInputElement);
    const takeChosen = () => {
      this.publish([...(input.files ?? [])].map((file) => ({ file, path: file.name })));
      input.value = ""; // so that the same file can be chosen again
    };
    input.addEventListener("change", takeChosen);
    takeChosen(); // any chosen before this script ran
    onClick("choose-folder", async () => this.publish(folderFiles(await pickFiles({ webkitdirectory: true }))));
    const split = byId("split-feeds", HTMLInputElement);
    split.checked = preferences.get("split-feeds");
    split.addEventListener("change", () => preferences.set("split-feeds", split.checked));
  }

  get lastReceipt() {
    return this.#receipts.last;
  }

  /**
   * Goes on with what a peer's tab had begun to publish.
   * @param {Network} network this tab's peer, or a closed tab's
   */
  async resume(network) {
    const sender = new Sender(network, this.#receipts);
    this.#senders.add(sender);
    await sender.resume();
    return sender;
  }

  /** The tab is leaving its network. What fails from now on stays on the shelf, for its return. */
  halt() {
    this.#receipts.halt();
    for (const sender of this.#senders) sender.halt();
  }

  /** @param {Chosen[]} files */
  async publish(files) {
    if (files.length === 0) return;
    this.#receipts.expect(files.length);
    this.#receipts.reveal();
    try {
      (await this.#own).add(files);
    } catch (error) {
      for (const { path } of files) this.#receipts.add(path).fail(error);
    }
    this.#receipts.expect(-files.length); // the sender counts them now
  }

  /**
   * Publishes one document of the page's own making, ahead of any files.
   * @param {File} file
   * @param {PublishOptions} options
   */
  publishNow(file, options) {
    return this.#receipts.add(file.name).settle(this.#own.then(({ network }) => network.publish(file, options)));
  }
}
