// The list of what was published: a row for each document, failures first, under the batch's totals.

/** @import { Progress, Receipt } from "../pathcast.js" */
import { button, byId, coalesce, el, onClick, REDRAW_MS, setText, show, toast } from "./dom.js";
import { Note } from "./memory.js";
import { count, number, progressWords, receiptWords } from "./words.js";

/**
 * How the documents have fared since the list was last at rest. It outlasts a reload that interrupts them.
 * @typedef {{sent: number, unwanted: number, failed: number, failures: [path: string, words: string][]}} Outcome
 */

/** @typedef {ReturnType<Receipts["add"]>} Row */

/** Older receipts give way to newer ones; errors only to newer errors. */
const KEPT_ROWS = 500;
const NOTED_FAILURES = 100;

/** @returns {Outcome} */
const nothing = () => ({ sent: 0, unwanted: 0, failed: 0, failures: [] });

export class Receipts {
  /** @type {Receipt | undefined} */
  last;
  #list = byId("published");
  #outcome = nothing();
  /** @type {Note<Outcome | null> | undefined} */
  #note;
  /** Files that wait their turn or are being read, and documents that wait for a receipt. */
  #added = 0;
  #files = 0;
  #pending = 0;
  #busy = false;
  /** It has come to rest since it was last drawn. */
  #ended = false;
  /** To rows, for the next drawing. @type {(() => void)[]} */
  #changes = [];
  #onBusy;
  #withdrawButton;

  /**
   * @param {(busy: boolean) => void} onBusy
   * @param {(id: string) => HTMLElement} withdrawButton
   */
  constructor(onBusy, withdrawButton) {
    this.#onBusy = onBusy;
    this.#withdrawButton = withdrawButton;
    onClick("clear-published", () => {
      for (const row of this.#list.querySelectorAll("li:not([data-state=pending])")) row.remove();
      this.#outcome = nothing();
      this.#describe();
      byId("files").focus();
    });
  }

  /** @param {string} tab its peer's id */
  restore(tab) {
    this.#note = new Note(`${tab}.outcome`, /** @type {Outcome | null} */ (null));
    const outcome = this.#note.get();
    if (!outcome) return;
    [this.#outcome, this.#busy] = [outcome, true];
    for (const [path, words] of outcome.failures) {
      const texts = [el("p", "row-title", path), el("p", "receipt", words)];
      this.#list.prepend(el("li", { class: "publication", "data-state": "failed" }, ...texts));
    }
  }

  halt() {
    this.#note = undefined;
  }

  reveal() {
    byId("results").scrollIntoView({ block: "nearest" });
  }

  /** @param {number} files how many more are to come, or fewer */
  expect(files) {
    this.#files += files;
    this.#describe();
  }

  /** @param {string} path */
  add(path) {
    const [title, origin] = [el("p", "row-title", path), el("p", "aside")];
    const words = el("p", "receipt", "pending: reading…");
    const bar = el("progress", { value: 0, "aria-label": "Subscribers reached" });
    const place = ++this.#added;
    const element = el(
      "li",
      { class: "publication", "data-state": "pending", value: place },
      title,
      origin,
      words,
      bar,
    );
    this.#list.insertBefore(element, this.#list.querySelector(":scope > :not([data-state=failed])"));
    this.#trim();
    this.#pending++;
    this.#describe();

    let ended = false;
    /** @type {(state: "sent" | "unwanted" | "failed" | "dropped", text?: string, action?: HTMLElement) => void} */
    const end = (state, text = "", action = undefined) => {
      ended = true;
      if (state === "dropped") element.remove();
      else this.#outcome[state]++;
      this.#pending--;
      this.#changes.push(() => {
        element.dataset.state = state;
        words.textContent = text;
        bar.replaceWith(...(action ? [action] : []));
      });
      this.#describe();
    };
    const fail = (/** @type {unknown} */ error) => {
      const text = `not published: ${/** @type {Error} */ (error).message}`;
      if (this.#outcome.failures.length < NOTED_FAILURES) this.#outcome.failures.push([path, text]);
      element.dataset.state = "failed"; // at once, since new rows go below such
      const later = [...this.#list.querySelectorAll("[data-state=failed]")].filter(
        (row) => Number(row.getAttribute("value")) > place,
      );
      this.#list.insertBefore(element, later.at(-1)?.nextSibling ?? (later.length > 0 ? null : this.#list.firstChild));
      end("failed", text);
      return undefined;
    };
    return {
      element,
      drop: () => end("dropped"),
      entitle(/** @type {string | undefined} */ text) {
        if (!text) return;
        show(title, text);
        show(origin, path);
      },
      progress(/** @type {Progress} */ progress, /** @type {boolean} */ connected) {
        if (ended) return;
        setText(words, progressWords(progress, connected));
        if (progress.done > 0) Object.assign(bar, { max: progress.matched || 1, value: progress.done });
      },
      fail,
      /** Gives the receipt, or nothing if there is a failure instead. */
      settle: (/** @type {Promise<Receipt>} */ coming) =>
        coming.then((receipt) => {
          this.last = receipt;
          end(receipt.matched > 0 ? "sent" : "unwanted", receiptWords(receipt), this.#withdrawButton(receipt.id));
          return receipt;
        }, fail),
    };
  }

  #trim() {
    if (this.#list.childElementCount <= KEPT_ROWS) return;
    for (const states of ["[data-state=sent], [data-state=unwanted]", "[data-state=failed]"]) {
      for (const old of [...this.#list.querySelectorAll(states)].slice(KEPT_ROWS)) old.remove();
    }
  }

  #describe() {
    const [wasBusy, busy] = [this.#busy, this.#files + this.#pending > 0];
    if (busy && !wasBusy) this.#outcome = nothing();
    this.#busy = busy;
    this.#onBusy(busy);
    this.#note?.set(busy ? this.#outcome : null);
    this.#ended = !busy && (wasBusy || this.#ended);
    this.#draw();
  }

  /** Each frame takes time from the peer, so a batch is drawn a few times a second. */
  #draw = coalesce(() => {
    for (const change of this.#changes.splice(0)) change();
    const [busy, ended] = [this.#busy, this.#ended];
    this.#ended = false;
    const { sent, unwanted, failed } = this.#outcome;
    const [finished, left] = [sent + unwanted + failed, Math.max(this.#files, this.#pending)];
    const totals = [
      sent > 0 && `${number(sent)} sent to subscribers`,
      unwanted > 0 && `${number(unwanted)} with no subscriber`,
      failed > 0 && `${number(failed)} failed`,
      left > 0 && `${number(left)} to go`,
    ].filter(Boolean);
    const words = `${count(finished + left, "document")}: ${totals.join(", ")}.`;
    setText(byId("batch-words"), finished + left > 1 ? words : "");
    byId("batch-words").classList.toggle("bad", failed > 0);
    Object.assign(byId("batch"), { hidden: !busy || finished + left < 3, max: finished + left || 1, value: finished });
    this.#list.tabIndex = this.#list.childElementCount > 0 ? 0 : -1; // it may scroll
    byId("no-published").hidden = this.#list.childElementCount > 0;
    byId("clear-published").hidden = busy || this.#list.childElementCount === 0;

    if (!ended || (failed === 0 && finished < 2)) return;
    const { top } = this.#list.getBoundingClientRect();
    const showList = button("Show", "", () => this.#list.focus());
    if (top < 0 || top > innerHeight - 80) toast(words, showList);
  }, 3 * REDRAW_MS);
}
