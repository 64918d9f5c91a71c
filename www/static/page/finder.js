// Finds words in the inbox. Its items' words are gathered in the background, once somebody searches.

/** @import { Item } from "./threads.js" */
import { breathe, coalesce } from "./dom.js";

const SLICE_MS = 15;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/**
 * @param {string} text
 * @returns {string} its words with no case or accents, each between spaces
 */
function fold(text) {
  const plain = text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("ς", "σ");
  return ` ${plain.replace(/[^\p{L}\p{N}]+/gu, " ")} `;
}

/**
 * The last word of a search may be half typed, unless it is so short that it would be found everywhere.
 * @param {string} word
 * @param {number} place
 * @param {string[]} words
 */
export const mayGoOn = (word, place, words) => place === words.length - 1 && /\p{L}{3}$/u.test(word);

/** @param {Item} item */
function textOf({ title, summary, name, meta, notice, others, failures }) {
  const details = [...others.map((other) => other.title), ...failures.map(({ test, message }) => `${test} ${message}`)];
  return [title, summary, name, meta.source, notice?.event, notice?.area, notice?.instruction, ...details].join(" ");
}

export class Finder {
  /** How many items a search cannot see yet. */
  lacking = 0;
  /** @type {WeakMap<Item, string>} */
  #words = new WeakMap();
  /** @type {Item[]} */
  #items = [];
  #complete;
  #onChange;

  /**
   * @param {(item: Item) => Promise<void> | undefined} complete gives an item its text, if it lacks that
   * @param {() => void} onChange
   */
  constructor(complete, onChange) {
    this.#complete = complete;
    this.#onChange = onChange;
  }

  /**
   * @param {string} search
   * @param {Item[]} items all that may be tested, oldest first
   * @returns {(item: Item) => boolean} whether one has all the words
   */
  test(search, items) {
    this.#items = items;
    if (search !== "") this.#gather();
    const words = fold(search).split(" ").filter(Boolean);
    const needles = words.map((word, place) => {
      if (UNSPACED.test(word)) return word;
      return mayGoOn(word, place, words) ? ` ${word}` : ` ${word} `;
    });
    return (item) => needles.length > 0 && needles.every((needle) => this.#words.get(item)?.includes(needle));
  }

  #gather = coalesce(async () => {
    const lacking = this.#items.filter((item) => !this.#words.has(item));
    if (lacking.length === 0) return;
    let rested = performance.now();
    for (let item = lacking.pop(); item; item = lacking.pop()) {
      await this.#complete(item);
      this.#words.set(item, fold(textOf(item)));
      this.lacking = lacking.length;
      if (performance.now() - rested < SLICE_MS) continue;
      this.#onChange();
      await breathe();
      rested = performance.now();
    }
    this.#onChange();
  });
}
