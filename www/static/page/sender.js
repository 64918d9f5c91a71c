// Hands one peer its files, in order. They are put on a shelf first, and each step is noted,
// so that after a reload the rest go, and none goes twice.

/** @import { Network, Progress } from "../pathcast.js" */
/** @import { Receipts, Row } from "./receipts.js" */
import { byId, coalesce, REDRAW_MS } from "./dom.js";
import { askAboutFeed } from "./feed-question.js";
import { Inspected } from "./inspector.js";
import { Note } from "./memory.js";
import { Shelf } from "./shelf.js";
import { count, number } from "./words.js";

/** A file, and where it was in the folder that was chosen. @typedef {{file: File, path: string}} Chosen */
/** A file's number, and the number of a feed's item in it, or 0. @typedef {{file: number, item: number}} Place */

/** Larger files are refused without being read, so they need no room on the shelf. */
const LARGEST_BYTES = 16 << 20;
const SMALL_BYTES = 200_000;
/** This many documents are read in one go, and may wait for the peer to store them. */
const AT_ONCE = 32;

/** @param {string} tab a peer's id */
export const ledgerOf = (tab) =>
  new Note(`${tab}.ledger`, {
    /** The first document that the peer has not been given, and the number after the last file's. */
    next: /** @type {Place} */ ({ file: 0, item: 0 }),
    end: 0,
    /** Those that it has been given, and may not have stored. */
    unsure: /** @type {(Place & {id: string})[]} */ ([]),
    /** Whether this batch's feeds go item by item, once that is settled. */
    split: /** @type {boolean | null} */ (null),
  });

export class Sender {
  #receipts;
  #shelf;
  #note;
  /** The note's value, which also serves where nothing is remembered. */
  #ledger;
  #halted = false;
  /** By their numbers, in order. @type {Map<number, Chosen>} */
  #queue = new Map();
  /** @type {Map<number, ReturnType<typeof examine>>} */
  #examined = new Map();
  /** Each resolves when a document is stored or refused. @type {Promise<unknown>[]} */
  #storing = [];
  /** The rows that await a receipt, by publication id. @type {Map<string, Row>} */
  #pending = new Map();

  /**
   * @param {Network} network
   * @param {Receipts} receipts
   */
  constructor(network, receipts) {
    this.network = network;
    this.#receipts = receipts;
    this.#shelf = new Shelf(network.status().id);
    this.#note = ledgerOf(network.status().id);
    this.#ledger = this.#note.get();
    network.addEventListener("outbox", this.#showProgress);
    network.addEventListener("status", this.#showProgress);
  }

  get isIdle() {
    return this.#queue.size === 0;
  }

  halt() {
    this.#halted = true;
  }

  async resume() {
    const ledger = this.#ledger;
    const resumed = this.network.resumed();
    ledger.unsure = ledger.unsure.filter((unsure) => !resumed.some(({ id }) => id === unsure.id));
    this.#save();
    const first = Math.min(ledger.next.file, ...ledger.unsure.map(({ file }) => file));
    this.#queue = new Map(first < ledger.end ? await this.#shelf.get(first, ledger.end - 1) : []);
    const lost = ledger.end - first - this.#queue.size;

    this.#receipts.expect(this.#queue.size + 1); // so that the list does not come to rest meanwhile
    for (const { id, name, receipt } of resumed) {
      const row = this.#receipts.add(name);
      this.#pending.set(id, row);
      row.settle(receipt).then(() => this.#pending.delete(id));
    }
    if (lost > 0) {
      const error = new Error("the page was closed before it had a copy; drop what is missing again");
      this.#receipts.add(count(lost, "file")).fail(error);
    }
    this.#receipts.expect(-1);
    this.#showProgress();
    this.#work();
  }

  /** @param {Chosen[]} files */
  add(files) {
    /** @type {[number, Chosen][]} */
    const numbered = files.map((chosen) => [this.#ledger.end++, chosen]);
    for (const [number, chosen] of numbered) this.#queue.set(number, chosen);
    this.#receipts.expect(files.length);
    this.#save();
    if (!this.#halted) this.#shelf.put(numbered.filter(([, { file }]) => file.size <= LARGEST_BYTES));
    this.#work();
  }

  #save() {
    if (!this.#halted) this.#note.set(this.#ledger);
  }

  #showProgress = coalesce(() => {
    if (this.#pending.size === 0) return;
    const connected = this.network.status().state === "connected";
    for (const progress of this.network.outbox()) this.#pending.get(progress.id)?.progress(progress, connected);
  }, 3 * REDRAW_MS);

  #work = coalesce(async () => {
    const ledger = this.#ledger;
    if (ledger.next.file === ledger.end && ledger.unsure.length === 0) return;
    for (const [file, chosen] of this.#queue) {
      await this.#sendFile(file, chosen);
      this.#pass({ file: file + 1, item: 0 });
      this.#queue.delete(file);
      this.#receipts.expect(-1);
    }
    await Promise.all(this.#storing.splice(0));
    if (!this.isIdle || this.#halted) return;
    Object.assign(ledger, { next: { file: ledger.end, item: 0 }, unsure: [], split: null });
    this.#save();
    await this.#shelf.clear(ledger.end - 1);
  });

  /** @param {Place} place */
  #isAhead({ file, item }) {
    const { next } = this.#ledger;
    return file > next.file || (file === next.file && item >= next.item);
  }

  /** @param {Place} place */
  #isDue(place) {
    return this.#isAhead(place) || this.#ledger.unsure.some((unsure) => isSame(unsure, place));
  }

  /** @param {Place} next */
  #pass(next) {
    if (this.#isAhead(next)) this.#ledger.next = next;
    this.#save();
  }

  /**
   * @param {number} file its number
   * @param {Chosen} chosen
   */
  async #sendFile(file, { file: content, path }) {
    const row = this.#receipts.add(path);
    const { source, items, title, json } = await this.#examine(file);
    if (json && path !== content.name) {
      return row.fail(new Error("this is JSON, which is published only when it is given by itself"));
    }
    if (!(await this.#splits(items, row))) {
      row.entitle(title);
      return this.#isDue({ file, item: 0 }) ? this.#send({ file, item: 0 }, source, content.name, row) : row.drop();
    }
    row.drop();
    await Inspected.with(content, async (feed) => {
      const due = [...Array(await feed.feedItems()).keys()].filter((item) => this.#isDue({ file, item }));
      while (due.length > 0) {
        const some = due.splice(0, AT_ONCE);
        const read = await Promise.all(some.map((item) => feed.feedItem(item)));
        for (const [place, { bytes, ...facts }] of read.entries()) {
          const itemRow = this.#receipts.add(`${path}, item ${number(some[place] + 1)} of ${number(items)}`);
          examine(bytes).then((examined) => itemRow.entitle(examined.title));
          await this.#send({ file, item: some[place] }, bytes, content.name, itemRow, facts);
        }
      }
    }).catch((error) => this.#receipts.add(path).fail(error));
  }

  /**
   * Small files are read several at once, since each wait for the Worker lets the browser draw a frame.
   * @param {number} file
   */
  #examine(file) {
    if (!this.#examined.has(file)) {
      for (const [number, { file: content }] of this.#queue) {
        if (number > file && (this.#examined.size === AT_ONCE || content.size > SMALL_BYTES)) break;
        this.#examined.set(number, examine(content));
      }
    }
    const examined = /** @type {ReturnType<typeof examine>} */ (this.#examined.get(file));
    this.#examined.delete(file);
    return examined;
  }

  /**
   * @param {number} items of a feed, or 0
   * @param {Row} row where to ask
   */
  async #splits(items, row) {
    const always = byId("split-feeds", HTMLInputElement).checked;
    if (this.#ledger.split === null && items > (always ? 0 : 1)) {
      this.#ledger.split = always || (await askAboutFeed(row.element, items));
      this.#save();
    }
    return items > 0 && this.#ledger.split;
  }

  /**
   * Resolves once the document has its place in the peer's order, or is refused.
   * @param {Place} place
   * @param {Blob | Uint8Array<ArrayBuffer>} document
   * @param {string} name
   * @param {Row} row
   * @param {Partial<import("./inspector.js").ItemFacts>} [facts]
   */
  async #send(place, document, name, row, { mended = [], ...facts } = {}) {
    if (this.#storing.length >= AT_ONCE) await this.#storing.shift();
    /** @type {(unsure?: {id: string}) => void} */
    const note = (unsure) => {
      const others = this.#ledger.unsure.filter((other) => !isSame(other, place));
      this.#ledger.unsure = unsure ? [...others, { ...place, ...unsure }] : others;
      this.#pass({ ...place, item: place.item + 1 });
    };
    let id = "";
    await new Promise((placed) => {
      const onProgress = (/** @type {Progress} */ progress) => {
        if (id !== "") return;
        id = progress.id;
        note({ id });
        this.#pending.set(id, row);
        row.progress(progress, this.network.status().state === "connected");
        placed(true);
      };
      const storing = new Promise((stored) => {
        const onStored = () => stored(true);
        const receipt = this.network.publish(document, { name, ...facts, onProgress, onStored });
        row.settle(receipt.then((r) => ({ ...r, mended: [...mended, ...r.mended] }))).then(() => {
          this.#pending.delete(id);
          onStored();
        });
      });
      this.#storing.push(storing.then(() => placed(note())));
    });
  }
}

/**
 * @param {File | Uint8Array<ArrayBuffer>} content
 * @returns {Promise<{source: typeof content, items: number, title?: string, json?: boolean}>} also of a bad one: publishing it reports the fault
 */
async function examine(content) {
  try {
    const source =
      content instanceof Blob && content.size <= SMALL_BYTES ? new Uint8Array(await content.arrayBuffer()) : content;
    const [items, { title }, json] = await Inspected.with(source.slice(), (document) =>
      Promise.all([document.feedItems(), document.read([]), document.isJSON()]),
    );
    return { source, items, title, json };
  } catch {
    return { source: content, items: 0 };
  }
}

/** @type {(a: Place, b: Place) => boolean} */
const isSame = (a, b) => a.file === b.file && a.item === b.item;
