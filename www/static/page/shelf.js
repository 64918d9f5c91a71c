// Copies of the files that a tab has yet to publish, by their numbers, in an IndexedDB of the page's own.

/** @import { Chosen } from "./sender.js" */

const STORE = "files";

/** @type {Promise<IDBDatabase> | undefined} */
let connection;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function connect() {
  const request = indexedDB.open("pathcast-page");
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  const database = await outcome(request);
  database.onclose = database.onversionchange = () => {
    database.close();
    connection = undefined;
  };
  return database;
}

export class Shelf {
  #tab;

  /** @param {string} tab a peer's id */
  constructor(tab) {
    this.#tab = tab;
  }

  /** @param {IDBTransactionMode} mode */
  async #begin(mode) {
    try {
      connection ??= connect();
      return (await connection).transaction(STORE, mode).objectStore(STORE);
    } catch (error) {
      connection = undefined; // a browser may close it without a word
      throw error;
    }
  }

  /**
   * @param {(store: IDBObjectStore) => void} change
   * @returns {Promise<boolean>} whether it is stored. The page works without, and refused storage has a notice of its own.
   */
  async #write(change) {
    try {
      const store = await this.#begin("readwrite");
      change(store);
      store.transaction.commit();
      return await new Promise((resolve) => {
        store.transaction.oncomplete = store.transaction.onabort = ({ type }) => resolve(type === "complete");
      });
    } catch {
      return false;
    }
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  #range(from, to) {
    return IDBKeyRange.bound([this.#tab, from], [this.#tab, to]);
  }

  /** @param {[number, Chosen][]} entries */
  put(entries) {
    return this.#write((store) => {
      for (const [number, value] of entries) store.put(value, [this.#tab, number]);
    });
  }

  /** Deletes the values up to a number, or all. */
  clear(last = Infinity) {
    return this.#write((store) => store.delete(this.#range(-1, last)));
  }

  /** @returns {Promise<[number, Chosen][]>} what is stored between two numbers, in order */
  async get(from = 0, to = Infinity) {
    try {
      const [store, range] = [await this.#begin("readonly"), this.#range(from, to)];
      const [keys, values] = await Promise.all([outcome(store.getAllKeys(range)), outcome(store.getAll(range))]);
      return keys.map((key, place) => [/** @type {[string, number]} */ (key)[1], values[place]]);
    } catch {
      return [];
    }
  }
}
