// Shows a document pretty-printed, a part at a time, with the matched nodes marked.

/** @import { Inspected, Line } from "./inspector.js" */
import { button, el, show } from "./dom.js";
import { count, number } from "./words.js";

/** A match is shown under this many lines of what comes before it. */
const LEAD_LINES = 3;
/** Past this many lines in the DOM, those at the far end go. */
const KEPT_LINES = 1500;

/** @param {Line} line */
function drawLine({ depth, marked, tokens }) {
  const parts = tokens.map(([kind, text, mark]) =>
    kind || mark ? el(mark ? "mark" : "span", kind && `x-${kind}`, text) : text,
  );
  return el(marked ? "mark" : "div", { class: "line", "--depth": depth }, ...parts);
}

export class Viewer {
  #words = el("span", { class: "aside", "aria-live": "polite" });
  #next = button("Next match", "link", () => this.#goTo((this.#match + 1) % this.#matches.length));
  #lines = el("div");
  #earlier = button("", "more", () => this.#extend(true));
  #later = button("", "more", () => this.#extend(false));
  #text = el(
    "div",
    { class: "source-text", tabindex: 0, role: "group", "aria-label": "Document" },
    el("p", "aside", "Reading…"),
  );
  /** @type {Inspected | undefined} */
  #document;
  /** The first line of each match. @type {Int32Array} */
  #matches = new Int32Array();
  #match = 0;
  /** The number of the first line in the DOM. */
  #first = 0;
  #total = 0;
  #busy = false;
  #closed = false;

  /** @param {HTMLElement[]} actions */
  constructor(actions) {
    this.#next.hidden = true;
    this.element = el("div", "viewer", el("div", "viewer-tools", this.#words, this.#next, ...actions), this.#text);
  }

  /**
   * @param {Promise<Inspected>} opening the viewer closes it
   * @param {import("./inspector.js").Query[]} queries
   */
  async show(opening, queries) {
    try {
      this.#document = await opening;
      if (this.#closed) return this.#document.close();
      ({ lines: this.#total, matches: this.#matches } = await this.#document.print(queries));
      this.#next.hidden = this.#matches.length < 2;
      show(this.#text, this.#earlier, this.#lines, this.#later);
      await this.#goTo(0);
    } catch (error) {
      show(this.#text, el("p", "bad", `This document cannot be shown: ${/** @type {Error} */ (error).message}`));
    }
  }

  close() {
    this.#closed = true;
    this.#document?.close();
    this.element.remove();
  }

  /** @param {number} match */
  async #goTo(match) {
    const all = this.#matches.length;
    const line = this.#matches[match] ?? 0;
    this.#match = match;
    this.#words.textContent =
      all > 1
        ? `Match ${number(match + 1)} of ${number(all)}`
        : all === 1
          ? "The match is marked"
          : "Matched as a whole";
    if (line < this.#first || line >= this.#first + this.#lines.childElementCount) {
      const lines = (await this.#document?.lines(line, false)) ?? [];
      const before = (await this.#document?.lines(line, true)) ?? [];
      this.#first = line - before.length;
      this.#lines.replaceChildren(...[...before, ...lines].map(drawLine));
      this.#label();
    }
    const lead = this.#lines.children[Math.max(0, line - this.#first - LEAD_LINES)];
    if (lead instanceof HTMLElement) this.#text.scrollTop = line <= LEAD_LINES ? 0 : lead.offsetTop;
  }

  /** @param {boolean} backward */
  async #extend(backward) {
    if (this.#busy || !this.#document) return;
    this.#busy = true;
    const at = backward ? this.#first : this.#first + this.#lines.childElementCount;
    const lines = (await this.#document.lines(at, backward).finally(() => (this.#busy = false))).map(drawLine);
    const anchor = /** @type {HTMLElement} */ (backward ? this.#lines.firstElementChild : this.#lines.lastElementChild);
    const offset = anchor.offsetTop - this.#text.scrollTop;
    if (backward) {
      this.#lines.prepend(...lines);
      this.#first -= lines.length;
      while (this.#lines.childElementCount > KEPT_LINES) this.#lines.lastElementChild?.remove();
    } else {
      this.#lines.append(...lines);
      for (; this.#lines.childElementCount > KEPT_LINES; this.#first++) this.#lines.firstElementChild?.remove();
    }
    this.#label();
    this.#text.scrollTop = anchor.offsetTop - offset;
    if ((backward ? this.#earlier : this.#later).hidden) this.#text.focus({ preventScroll: true });
  }

  #label() {
    const after = this.#total - this.#first - this.#lines.childElementCount;
    Object.assign(this.#earlier, {
      hidden: this.#first === 0,
      textContent: `Show earlier (${count(this.#first, "line")})`,
    });
    Object.assign(this.#later, { hidden: after === 0, textContent: `Show more (${count(after, "line")})` });
  }
}
