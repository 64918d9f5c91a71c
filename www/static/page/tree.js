// A sample as a tree that is fetched as it is opened, after the ARIA tree pattern.

/** @import { Place } from "./compose.js" */
/** @import { Inspected } from "./inspector.js" */
import { attempt, el } from "./dom.js";
import { number } from "./words.js";

/** A new tree is opened level by level, up to this many elements or about this many rows. */
const FIRST_OPENED = 16;
const FIRST_ROWS = 300;

/** A row's place, or for a "more" row the way to fetch them. @typedef {{depth: number, place?: Place, more?: () => Promise<unknown>}} Item */

export class Tree {
  #root;
  #onPick;
  /** @type {Inspected | undefined} */
  #document;
  /** @type {WeakMap<Element, Item>} */
  #items = new WeakMap();
  /** @type {Set<number>} */
  #picked = new Set();

  /**
   * @param {HTMLElement} root
   * @param {(place: Place) => void} onPick
   */
  constructor(root, onPick) {
    this.#root = root;
    this.#onPick = onPick;
    root.setAttribute("aria-multiselectable", "true");
    root.addEventListener("click", ({ target }) => {
      const row = target instanceof Element && target.closest(".tree-row");
      if (!row) return;
      this.#focus(row);
      attempt(() => (target.matches("[aria-expanded] > .twisty") ? this.#toggle(row) : this.#activate(row)));
    });
    root.addEventListener("keydown", (event) => {
      const action = this.#keys(/** @type {Element} */ (event.target))[event.key];
      if (!action) return;
      event.preventDefault();
      attempt(action);
    });
  }

  /** @param {Inspected} document */
  async show(document) {
    this.#document = document;
    this.#root.replaceChildren(...(await this.#fetch(undefined, 0, 0)));
    const queue = [...this.#root.children];
    let opened = 0;
    for (const row of queue) {
      if (opened === FIRST_OPENED || this.#root.childElementCount >= FIRST_ROWS || this.#document !== document) break;
      if (row.getAttribute("aria-expanded") !== "false") continue;
      opened++;
      // Of a run of like elements, such as a feed's items, the first is enough.
      const names = new Set();
      for (const child of await this.#toggle(row)) {
        const name = this.#items.get(child)?.place?.name;
        if (!names.has(name)) queue.push(child);
        names.add(name);
      }
    }
    this.#focus(this.#root.firstElementChild);
  }

  /** @param {number[]} nodes */
  markPicked(nodes) {
    this.#picked = new Set(nodes);
    for (const row of this.#root.children) {
      row.setAttribute("aria-selected", String(this.#picked.has(this.#items.get(row)?.place?.node ?? -1)));
    }
  }

  /**
   * @param {Element} row
   * @returns {Record<string, (() => unknown) | undefined>}
   */
  #keys(row) {
    const expanded = row.getAttribute("aria-expanded");
    return {
      ArrowDown: () => this.#focus(row.nextElementSibling),
      ArrowUp: () => this.#focus(row.previousElementSibling),
      ArrowRight: () => (expanded === "false" ? this.#toggle(row) : expanded && this.#focus(row.nextElementSibling)),
      ArrowLeft: () => (expanded === "true" ? this.#toggle(row) : this.#focus(this.#parent(row))),
      Home: () => this.#focus(this.#root.firstElementChild),
      End: () => this.#focus(this.#root.lastElementChild),
      Enter: () => this.#activate(row),
      " ": () => this.#activate(row),
    };
  }

  /** @param {Element | null} row */
  #depth(row) {
    return (row && this.#items.get(row)?.depth) ?? -1;
  }

  /** @param {Element} row */
  #parent(row) {
    let above = row.previousElementSibling;
    while (above && this.#depth(above) >= this.#depth(row)) above = above.previousElementSibling;
    return above;
  }

  /** @param {Element | null} row */
  #focus(row) {
    if (!(row instanceof HTMLElement)) return;
    this.#root.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    row.tabIndex = 0;
    row.focus();
  }

  /** @param {Element} row */
  #activate(row) {
    const { place, more } = this.#items.get(row) ?? {};
    return place ? this.#onPick(place) : more?.();
  }

  /**
   * @param {Element} row
   * @returns {Promise<Element[]>} the rows that opening it added
   */
  async #toggle(row) {
    if (row.hasAttribute("aria-busy")) return [];
    const opening = row.getAttribute("aria-expanded") === "false";
    row.setAttribute("aria-expanded", String(opening));
    while (this.#depth(row.nextElementSibling) > this.#depth(row)) row.nextElementSibling?.remove();
    if (!opening) return [];
    row.setAttribute("aria-busy", "true");
    const fetched = this.#fetch(this.#items.get(row)?.place, this.#depth(row) + 1, 0);
    const rows = await fetched.finally(() => row.removeAttribute("aria-busy"));
    row.after(...rows);
    return rows;
  }

  /**
   * @param {Place | undefined} parent
   * @param {number} depth
   * @param {number} from
   * @returns {Promise<HTMLElement[]>}
   */
  async #fetch(parent, depth, from) {
    if (!this.#document) return [];
    const { rows, total } = await this.#document.rows(parent?.node ?? 0, from);
    const made = rows.map((place) => {
      const name = el("span", place.name.startsWith("@") ? "x-attribute" : "x-tag", place.name);
      const text = place.title
        ? el("span", "tree-value tree-title", place.title)
        : el("span", "tree-value", place.value);
      const row = this.#row({ depth, place: { ...place, parent } }, name, " ", text);
      if (place.branch) row.setAttribute("aria-expanded", "false");
      return row;
    });
    const next = from + rows.length;
    if (next === total) return made;
    const more = async () => {
      const further = await this.#fetch(parent, depth, next);
      if (!last.isConnected) return;
      last.replaceWith(...further);
      this.#focus(further[0]);
    };
    const last = this.#row({ depth, more }, el("span", "x-comment", `${number(total - next)} more…`));
    return [...made, last];
  }

  /**
   * @param {Item} item
   * @param {...(Node | string)} content
   */
  #row(item, ...content) {
    const selected = String(this.#picked.has(item.place?.node ?? -1));
    const attributes = { role: "treeitem", tabindex: -1, "aria-level": item.depth + 1, "aria-selected": selected };
    const row = el(
      "div",
      { class: "tree-row", "--depth": item.depth, ...attributes },
      el("span", "twisty"),
      ...content,
    );
    this.#items.set(row, item);
    return row;
  }
}
