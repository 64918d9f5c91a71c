// A text field for XPath that marks mistakes as they are typed, and tries the query on a sample.

/** @import { Inspected, Preview, Query, Remark, Verdict } from "./inspector.js" */
/** @import { Draft } from "./subscriptions.js" */
import { button, byId, coalesce, el, explain, show } from "./dom.js";
import { check } from "./inspector.js";
import { secondGuess } from "./meant.js";
import { count, number } from "./words.js";

/** Nearly every query is wrong halfway through a word, so the verdict waits for a pause. */
const PAUSE_MS = 250;

export class QueryField {
  #input;
  #marks;
  #feedback;
  #timer = 0;
  /** A refusal is on show, which a review that was already under way must not replace. */
  #refused = false;
  /** @type {() => Promise<Record<string, string>>} */
  namespaces = async () => ({});
  /** @type {(verdict: Verdict) => void} */
  onVerdict = () => {};
  /** Takes the query that the user has chosen in place of text that was no XPath. @type {(draft: Draft) => unknown} */
  onMeant = ({ xpath }) => {
    this.text = xpath;
  };
  /** Says in plain words why the sample does not match, if it can. @type {() => Promise<string>} */
  explainMiss = async () => "";
  /** @type {{name: string, document: Inspected} | undefined} */
  sample;
  /** Shown after the preview's verdict. @type {HTMLElement | undefined} */
  previewAction;

  /** @param {string} id */
  constructor(id) {
    this.#input = byId(id, HTMLTextAreaElement);
    this.#marks = /** @type {Element} */ (this.#input.previousElementSibling);
    this.#feedback = byId(`${id}-feedback`);
    this.#input.addEventListener("input", () => {
      this.#mark();
      this.reviewSoon();
    });
    this.#input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#input.form?.requestSubmit();
    });
    this.#mark();
  }

  get text() {
    return this.#input.value;
  }

  set text(text) {
    this.#input.value = text;
    this.#mark();
    this.review();
  }

  focus() {
    this.#input.focus();
  }

  reviewSoon() {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(this.review, PAUSE_MS);
  }

  review = () => {
    this.#refused = false;
    return this.#review();
  };

  #review = coalesce(async () => {
    clearTimeout(this.#timer);
    const xpath = this.text;
    if (xpath.trim() === "") return this.#report({ warnings: [] });
    try {
      const query = { xpath, namespaces: await this.namespaces() };
      const verdict = await (this.sample?.document.preview(query) ?? check(query));
      const miss = "matched" in verdict && !verdict.matched ? await this.explainMiss() : "";
      const guess = await secondGuess(xpath, verdict);
      if (xpath !== this.text || this.#refused) return;
      if (guess) this.#offer(guess);
      else this.#report(verdict, miss);
    } catch (error) {
      this.#showError(error);
    }
  });

  /**
   * The query if it is valid. Otherwise the field shows why not, and takes the focus.
   * @returns {Promise<Query | undefined>}
   */
  async validated() {
    clearTimeout(this.#timer);
    try {
      const query = { xpath: this.text, namespaces: await this.namespaces() };
      if (query.xpath.trim() === "") throw new Error("the query is empty");
      const verdict = await check(query);
      const guess = await secondGuess(query.xpath, verdict);
      if (guess) this.#offer(guess);
      else if (verdict.problem) this.#report(verdict);
      else return { ...query, xpath: query.xpath.trim() };
    } catch (error) {
      this.refuse(error);
    }
    this.focus();
    return undefined;
  }

  /** @param {unknown} error one that has no place in the text */
  refuse(error) {
    this.#refused = true;
    this.#showError(error);
  }

  /** @param {unknown} error */
  #showError(error) {
    show(this.#feedback, el("p", "bad", explain(error)));
  }

  /** @param {NonNullable<Awaited<ReturnType<typeof secondGuess>>>} guess */
  #offer({ refusal, offers }) {
    const buttons = offers.map(({ text, draft }) => button(text, "", () => this.onMeant(draft)));
    this.#input.setAttribute("aria-invalid", "true");
    show(this.#feedback, el("p", "bad", refusal), buttons.length > 0 && el("div", "offers", ...buttons));
  }

  /** @param {Verdict | Preview} verdict */
  #report(verdict, miss = "") {
    const { problem, warnings } = verdict;
    const preview = "matched" in verdict && !problem ? verdict : undefined;
    this.#input.setAttribute("aria-invalid", String(Boolean(problem)));
    this.#mark(problem ?? preview?.deadEnd ?? warnings[0], problem ? "bad" : "");
    show(
      this.#feedback,
      problem && el("p", "bad", explain(problem.message)),
      ...warnings.map(({ message }) => el("p", "warn", explain(message))),
      ...(preview ? this.#describe(preview, miss) : []),
    );
    this.onVerdict(verdict);
  }

  /**
   * @param {Preview} preview
   * @param {string} miss
   */
  #describe({ matched, count: selected, examples, deadEnd }, miss) {
    const name = this.sample?.name;
    if (!matched) {
      const step = deadEnd ? `: nothing is left at “${this.text.slice(deadEnd.start, deadEnd.end)}”` : "";
      return [el("p", "warn", `No match in ${name}${miss ? `: ${miss}` : step}.`, this.previewAction)];
    }
    const rest = selected - examples.length;
    const found = [...examples, ...(rest > 0 ? [`and ${number(rest)} more`] : [])];
    return [
      el(
        "p",
        "good",
        selected > 0 ? `${count(selected, "match", "matches")} in ${name}` : `Matches ${name}`,
        this.previewAction,
      ),
      found.length > 0 && el("div", "found", ...found.map((text) => el("p", {}, text))),
    ];
  }

  /** @param {Remark} [remark] */
  #mark(remark, tone = "") {
    const text = `${this.text} `; // the space carries a mark at the very end, and a last empty line
    if (!remark) return show(this.#marks, text);
    const end = Math.max(remark.end, remark.start + 1);
    show(this.#marks, text.slice(0, remark.start), el("mark", tone, text.slice(remark.start, end)), text.slice(end));
  }
}
