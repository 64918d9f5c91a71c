// A list of any length, of which only the rows around the visible ones are in the DOM.
// What is being read stays where it is, whatever comes and goes above it.

import { arrange, coalesce, pause, REDRAW_MS } from "./dom.js";

/** Rows that are kept on either side. */
const REACH = 200;
/** Laying out more new rows than this in one go would hold up input. */
const AT_ONCE = { below: 40, above: 15 };
/** The height that stands in for a row that is not in the DOM. */
const ROW_PX = 110;

/**
 * @template {{key: string}} T
 * @template {{element: HTMLElement, update: (value: T) => void, close: () => void}} Row
 */
export class Scroller {
  /** By key, in order. @type {Map<string, Row>} */
  rows = new Map();
  /** @type {() => unknown} */
  onDraw = () => {};
  #box;
  #list;
  #makeRow;
  /** @type {T[]} */
  #values = [];
  /** Where the last drawing meant its anchor to be. Scrolling is rounded, and the errors must not add up. */
  #heldAt = Number.NaN;

  /**
   * @param {HTMLElement} list whose parent scrolls
   * @param {(value: T) => Row} makeRow
   */
  constructor(list, makeRow) {
    this.#list = list;
    this.#box = /** @type {HTMLElement} */ (list.parentElement);
    this.#makeRow = makeRow;
    // Moving the scroll position stops a flick of the finger, so it waits until an end is near.
    this.#box.addEventListener("scroll", () => this.#isNearAnEnd() && this.#drawSoon(), { passive: true });
  }

  get atTop() {
    return this.#box.scrollTop < 1;
  }

  /** @param {T[]} values */
  show(values) {
    this.#values = values;
    this.#draw(this.#anchor());
  }

  /** Shows other values, from the top. @param {T[]} values */
  reset(values) {
    this.#values = values;
    this.goTo();
  }

  /** @param {string} [key] of the row to bring to the top; else the first */
  goTo(key) {
    const place = Math.max(
      0,
      this.#values.findIndex((value) => value.key === key),
    );
    this.#draw({ place, top: this.#box.getBoundingClientRect().top });
    if (place === 0) this.#box.scrollTop = 0;
  }

  #drawSoon = coalesce(async () => {
    await pause(REDRAW_MS / 4);
    this.#draw(this.#anchor());
  });

  #isNearAnEnd() {
    const { top, bottom, height } = this.#box.getBoundingClientRect();
    const [first, last] = [this.#list.firstElementChild, this.#list.lastElementChild];
    const hasRow = (/** @type {number} */ place) => this.rows.has(this.#values.at(place)?.key ?? "");
    if (!first || !last) return false;
    return (
      (!hasRow(0) && first.getBoundingClientRect().top > top - 4 * height) ||
      (!hasRow(-1) && last.getBoundingClientRect().bottom < bottom + 4 * height)
    );
  }

  /** @returns {{place: number, top?: number}} the row to draw around, and where on the screen it must stay */
  #anchor() {
    const box = this.#box.getBoundingClientRect();
    const visible = [...this.rows]
      .map(([key, { element }]) => ({ key, element, rectangle: element.getBoundingClientRect() }))
      .filter(({ rectangle }) => rectangle.bottom > box.top && rectangle.top < box.bottom);
    const inUse = visible.filter(({ element }) => element.querySelector("[open], :focus-visible"));
    for (const { key, rectangle } of this.atTop ? inUse : [...inUse, ...visible]) {
      const place = this.#values.findIndex((value) => value.key === key);
      const isUnmoved = Math.abs(rectangle.top - this.#heldAt) < 1;
      if (place >= 0) return { place, top: isUnmoved ? this.#heldAt : rectangle.top };
    }
    const { scrollTop, scrollHeight, clientHeight } = this.#box;
    const place = Math.floor((scrollTop / Math.max(1, scrollHeight - clientHeight)) * this.#values.length);
    return place === 0 ? { place } : { place: Math.min(place, this.#values.length - 1), top: box.top };
  }

  /** @param {{place: number, top?: number}} anchor */
  #draw({ place, top }) {
    const values = this.#values;
    const [first, end] = [Math.max(0, place - REACH), Math.min(values.length, place + REACH)];
    let [from, to] = [place, place];
    for (let room = AT_ONCE.below; to < end && (this.rows.has(values[to].key) || room-- > 0); ) to++;
    for (let room = AT_ONCE.above; from > first && (this.rows.has(values[from - 1].key) || room-- > 0); ) from--;
    if (from > first || to < end) this.#drawSoon();

    const drawn = values.slice(from, to);
    const rows = new Map(drawn.map((value) => [value.key, this.rows.get(value.key) ?? this.#makeRow(value)]));
    for (const [key, row] of this.rows) if (!rows.has(key)) row.close();
    this.rows = rows;
    for (const value of drawn) rows.get(value.key)?.update(value);
    this.#list.style.paddingBlock = `${from * ROW_PX}px ${(values.length - to) * ROW_PX}px`;
    arrange(
      this.#list,
      [...rows.values()].map(({ element }) => element),
    );
    const anchor = rows.get(values[place]?.key)?.element;
    const drift = anchor && top !== undefined ? anchor.getBoundingClientRect().top - top : 0;
    if (Math.abs(drift) >= 0.5) this.#box.scrollTop += drift;
    this.#heldAt = top ?? Number.NaN;
    this.onDraw();
  }
}
