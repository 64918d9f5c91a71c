// Publishes files, and lists each with its progress and its receipt.

/** @import { Network, Progress, Receipt } from "../pathcast.js" */
import { guardLeaving } from "./address.js";
import { attempt, button, byId, coalesce, el, onClick, pickFiles, preferences, REDRAW_MS, toast } from "./dom.js";
import { folderFiles } from "./drop.js";
import { Inspected } from "./inspector.js";
import { count, number, progressWords, receiptWords } from "./words.js";

/** Older receipts give way to newer ones; errors only to newer errors. */
const KEPT_ROWS = 500;
/** Files are listed and handed over this many at a time, not one a frame. */
const AT_ONCE = 50;

export class Publisher {
  /** @type {Receipt | undefined} */
  lastReceipt;
  #network;
  #list = byId("published");
  #split = byId("split-feeds", HTMLInputElement);
  /** Files go in the order in which they were given. @type {Promise<unknown>} */
  #turn = Promise.resolve();
  /** Since the list was last at rest. */
  #batch = { given: 0, finished: 0 };
  /** The rows that await a receipt, by publication id. @type {Map<string, Row>} */
  #pending = new Map();
  /** Published files that may turn out to be feeds. @type {{file: File, row: Row}[]} */
  #unexamined = [];

  /** @param {Promise<Network>} network */
  constructor(network) {
    this.#network = network;
    const input = byId("files", HTMLInputElement);
    const takeChosen = () => {
      this.publish([...(input.files ?? [])]);
      input.value = ""; // so that the same file can be chosen again
    };
    input.addEventListener("change", takeChosen);
    takeChosen(); // any chosen before this script ran
    onClick("choose-folder", async () => this.publish(folderFiles(await pickFiles({ webkitdirectory: true }))));
    onClick("clear-published", () => {
      for (const row of this.#list.querySelectorAll("li:not([data-state=pending])")) row.remove();
      this.#advance(0, 0);
      input.focus();
    });
    this.#split.checked = preferences.get("split-feeds");
    this.#split.addEventListener("change", () => preferences.set("split-feeds", this.#split.checked));
  }

  /** @param {Network} network */
  watch(network) {
    const update = coalesce(() => {
      if (this.#pending.size === 0) return;
      const connected = network.status().state === "connected";
      for (const progress of network.outbox()) this.#pending.get(progress.id)?.progress(progress, connected);
    }, REDRAW_MS);
    network.addEventListener("outbox", update);
    network.addEventListener("status", update);
    for (const { id, name, receipt } of network.resumed()) {
      const row = this.#addRow(name);
      this.#advance(1, 0);
      this.#pending.set(id, row);
      this.#settle(row, receipt).finally(() => this.#pending.delete(id));
    }
    update();
  }

  /** @param {File[]} files */
  publish(files) {
    if (this.#split.checked) {
      for (const file of files) this.#enqueue(1, async () => (await this.#sendItems(file)) || this.#sendFile(file));
      return;
    }
    for (let first = 0; first < files.length; first += AT_ONCE) {
      const some = files.slice(first, first + AT_ONCE);
      this.#enqueue(some.length, () => Promise.all(some.map((file) => this.#sendFile(file))));
    }
  }

  /**
   * @param {number} files how many it stands for while it waits
   * @param {() => Promise<unknown>} send resolves when what it sends has its place in the outbox
   */
  #enqueue(files, send) {
    this.#advance(files, 0);
    this.#turn = this.#turn.then(() => attempt(send)).then(() => this.#advance(-files, 0));
  }

  /** @param {File} file */
  #sendFile(file) {
    return this.#send(file, file.name, (row) => {
      this.#unexamined.push({ file, row });
      this.#offerSplits();
    });
  }

  /**
   * @param {File} file
   * @returns {Promise<boolean>} false if it is not a feed with items
   */
  async #sendItems(file) {
    const feed = await Inspected.open(file).catch(() => undefined); // publishing it whole reports the fault
    if (!feed) return false;
    try {
      const items = await feed.feedItems();
      for (let index = 0; index < items; index++) {
        await this.#send(await feed.feedItem(index), file.name, undefined, `item ${index + 1} of ${number(items)}`);
      }
      return items > 0;
    } finally {
      feed.close();
    }
  }

  #offerSplits = coalesce(async () => {
    for (const { file, row } of this.#unexamined.splice(0)) {
      if (!row.element.isConnected) continue;
      const items = await Inspected.with(file, (feed) => feed.feedItems()).catch(() => 0); // the file may have gone
      if (items < 2) continue;
      const offer = button(`Send its ${count(items, "item")} one by one`, "link", () => {
        byId("files").focus({ preventScroll: true });
        offer.remove();
        this.#enqueue(
          1,
          async () => (await this.#sendItems(file)) || toast(`${file.name} has changed. Choose it again.`),
        );
      });
      row.element.append(offer);
    }
  });

  /**
   * @param {Blob | Uint8Array<ArrayBuffer>} document
   * @param {string} name
   * @param {(row: Row) => void} [onReceipt]
   * @param {string} [part] which part of the named file this is
   * @returns {Promise<void>} resolves once the document has its place in the outbox, or has failed
   */
  #send(document, name, onReceipt, part) {
    const row = this.#addRow(name, part);
    this.#advance(1, 0);
    return new Promise((placed) => {
      let id = "";
      const receipt = this.#network.then((network) => {
        const onProgress = (/** @type {Progress} */ progress) => {
          if (id !== "") return;
          id = progress.id;
          this.#pending.set(id, row);
          row.progress(progress, network.status().state === "connected");
          placed();
        };
        return network.publish(document, { name, onProgress });
      });
      this.#settle(row, receipt).then((sent) => {
        this.#pending.delete(id);
        placed();
        if (sent) onReceipt?.(row);
      });
    });
  }

  /**
   * @param {Row} row
   * @param {Promise<Receipt>} receipt
   */
  async #settle(row, receipt) {
    try {
      this.lastReceipt = await receipt;
      row.finish(this.lastReceipt.matched > 0 ? "sent" : "unwanted", receiptWords(this.lastReceipt));
      return true;
    } catch (error) {
      row.finish("failed", `not published: ${/** @type {Error} */ (error).message}`);
      return false;
    } finally {
      this.#advance(0, 1);
    }
  }

  /**
   * @param {string} name
   * @param {string} [part]
   */
  #addRow(name, part) {
    const row = new Row(name, part);
    this.#list.prepend(row.element);
    if (this.#list.childElementCount > KEPT_ROWS) {
      for (const states of ["[data-state=sent], [data-state=unwanted]", "[data-state=failed]"]) {
        for (const old of [...this.#list.querySelectorAll(states)].slice(KEPT_ROWS)) old.remove();
      }
    }
    return row;
  }

  /**
   * @param {number} given
   * @param {number} finished
   */
  #advance(given, finished) {
    const batch = { given: this.#batch.given + given, finished: this.#batch.finished + finished };
    const busy = batch.finished < batch.given;
    this.#batch = busy ? batch : { given: 0, finished: 0 };
    guardLeaving(busy);
    const many = busy && batch.given > 2;
    Object.assign(byId("batch"), { hidden: !many, max: batch.given || 1, value: batch.finished });
    byId("batch-words").textContent = many ? `${number(batch.finished)} finished` : "";
    this.#list.tabIndex = this.#list.childElementCount > 0 ? 0 : -1; // it may scroll
    byId("no-published").hidden = this.#list.childElementCount > 0;
    byId("clear-published").hidden = busy || this.#list.childElementCount === 0;
  }
}

class Row {
  #words = el("p", "receipt", "pending: reading…");
  #bar = el("progress", { value: 0, "aria-label": "Subscribers reached" });

  /**
   * @param {string} name
   * @param {string} [part]
   */
  constructor(name, part) {
    const title = el("p", "row-title", name, part && el("span", "aside", ` ${part}`));
    this.element = el("li", { class: "publication", "data-state": "pending" }, title, this.#words, this.#bar);
  }

  /**
   * @param {Progress} progress
   * @param {boolean} connected
   */
  progress(progress, connected) {
    if (this.element.dataset.state !== "pending") return;
    this.#words.textContent = progressWords(progress, connected);
    if (!progress.matching) Object.assign(this.#bar, { max: progress.matched || 1, value: progress.done });
  }

  /**
   * @param {"sent" | "unwanted" | "failed"} state
   * @param {string} words
   */
  finish(state, words) {
    this.element.dataset.state = state;
    this.#words.textContent = words;
    this.#bar.remove();
  }
}
