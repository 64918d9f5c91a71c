// The Subscribe form and the list of subscriptions.

/** @import { Network, Subscription } from "../pathcast.js" */
import {
  arrange,
  breathe,
  button,
  byId,
  coalesce,
  download,
  el,
  explain,
  onClick,
  onSubmit,
  pickFiles,
  REDRAW_MS,
  toast,
} from "./dom.js";
import { check } from "./inspector.js";
import { showLink } from "./invite.js";
import { link } from "./link.js";
import { setNotice } from "./notices.js";
import { QueryField } from "./query-field.js";
import { fromFile, readPrefixes, toFile, toRequest, writePrefixes } from "./transfer.js";
import { count, number } from "./words.js";

/** @typedef {{xpath: string, namespaces: Record<string, string>, label?: string}} Draft */

const PAGE_ROWS = 200;

export class Subscriptions extends EventTarget {
  field = new QueryField("xpath");
  /** Oldest first. @type {Map<number, Subscription>} */
  byId = new Map();
  #label = byId("label", HTMLInputElement);
  #prefixes = byId("prefixes", HTMLTextAreaElement);
  #network;
  /** @type {Subscription | undefined} */
  #editing;
  /** @type {Map<number, {row: HTMLElement, label: string}>} */
  #rows = new Map();
  #shown = PAGE_ROWS;

  /** @param {Promise<Network>} network */
  constructor(network) {
    super();
    this.#network = network;
    this.field.namespaces = () => readPrefixes(this.#prefixes.value);
    this.field.onVerdict = ({ problem }) => {
      if (problem?.message.includes("prefix")) byId("prefix-row").hidden = false;
    };
    this.#prefixes.addEventListener("input", () => this.field.reviewSoon());
    onSubmit("subscribe-form", () => this.#submit());
    onClick("discard", () => {
      this.#fill();
      this.field.focus();
    });
    onClick("import", async () => {
      const [file] = await pickFiles();
      if (file) await this.#import(file);
    });
    onClick("export", () => download("subscriptions.json", toFile([...this.byId.values()])));
    onClick("more-subscriptions", () => {
      this.#shown += PAGE_ROWS;
      this.#render();
    });
  }

  /** @param {Network} network */
  watch(network) {
    const update = coalesce(() => {
      this.byId = new Map(network.subscriptions().map((subscription) => [subscription.id, subscription]));
      this.#render();
      this.dispatchEvent(new Event("change"));
    }, REDRAW_MS);
    network.addEventListener("subscriptions", update);
    network.addEventListener("status", ({ detail }) => {
      byId("evictable").hidden = !detail.evictable || detail.subscriptions === 0;
    });
    update();
  }

  /** @param {Draft} draft */
  async subscribe({ xpath, namespaces, label }) {
    return (await this.#network).subscribe(xpath, undefined, { namespaces, label });
  }

  /**
   * Puts a query in the form, one click from subscribing.
   * @param {Draft} draft
   * @param {string} [note]
   */
  propose(draft, note) {
    if (note) this.#fill(draft, note);
    else this.#fill({ label: this.#label.value, ...draft }, byId("form-note").textContent ?? "", this.#editing);
    byId("subscribe-form").scrollIntoView({ block: "nearest" });
    byId("submit").focus();
  }

  /**
   * @param {Draft} [draft]
   * @param {Subscription} [editing]
   */
  #fill({ xpath, namespaces, label = "" } = { xpath: "", namespaces: {} }, note = "", editing = undefined) {
    this.#editing = editing;
    this.#label.value = label;
    this.#prefixes.value = writePrefixes(namespaces);
    this.field.text = xpath;
    byId("prefix-row").hidden = this.#prefixes.value === "";
    byId("form-note").textContent = note;
    byId("form-note").hidden = byId("discard").hidden = note === "";
    byId("submit").textContent = editing ? "Save" : "Subscribe";
  }

  async #submit() {
    const [typed, label, replaced] = [this.field.text, this.#label.value.trim(), this.#editing];
    const note = byId("form-note").textContent ?? "";
    const query = await this.field.validated();
    if (!query) return;
    if (this.field.text === typed) this.#fill(); // else the user has gone on to the next
    const { warnings } = await check(query);
    if (warnings.length > 0) toast(`Subscribed, but beware: ${warnings[0].message}`);
    try {
      const subscription = await this.subscribe({ ...query, label });
      // The old query goes only once the new one is confirmed, so nothing falls between them.
      if (replaced?.id === subscription.id) subscription.rename(label);
      else await replaced?.retire();
    } catch (error) {
      if (/** @type {any} */ (error).code === "not-found") return; // cancelled while it was being confirmed
      if (this.field.text === "") this.#fill({ ...query, label }, note, replaced);
      throw error;
    }
  }

  /** @param {File} file */
  async #import(file) {
    const { exported, entries: drafts } = await fromFile(file).catch((error) => {
      throw new Error(`${file.name} could not be imported: ${error.message}`);
    });
    /** @type {string[]} */
    const problems = [];
    let checked = false;
    // The peer may refuse a valid query later, and confirms none while it is offline, so the report is corrected.
    const report = () => {
      if (!checked) return;
      toast(`Imported ${count(drafts.length - problems.length, "subscription")}.`);
      const title = `${count(problems.length, "query", "queries")} in ${file.name} could not be imported.`;
      setNotice("import", problems.length > 0 && { tone: "warn", title, text: problems.slice(0, 5).join(" ") });
    };
    setNotice("import", undefined); // so that one that was dismissed comes back
    for (const [index, draft] of drafts.entries()) {
      const refuse = (/** @type {{message: string, code?: string}} */ { message, code }) => {
        if (code === "not-found") return; // cancelled while it was being confirmed
        problems.push(`${exported ? "Entry" : "Line"} ${draft.number}: ${explain(message.replace(/^line 1, /, ""))}`);
        report();
      };
      if (draft.problem) refuse({ message: draft.problem });
      else this.subscribe(draft).catch(refuse);
      if (index % 50 === 49) await breathe();
    }
    checked = true;
    report();
  }

  #render() {
    const rows = new Map();
    for (const subscription of [...this.byId.values()].slice(-this.#shown).reverse()) {
      const old = this.#rows.get(subscription.id);
      const row = old?.label === subscription.label ? old.row : this.#row(subscription);
      const badge = /** @type {Element} */ (row.querySelector(".badge"));
      badge.textContent = subscription.confirmed ? "Active" : "Confirming…";
      badge.classList.toggle("good", subscription.confirmed);
      rows.set(subscription.id, { row, label: subscription.label });
    }
    this.#rows = rows;
    arrange(
      byId("subscriptions"),
      [...rows.values()].map(({ row }) => row),
    );
    byId("no-subscriptions").hidden = this.byId.size > 0;
    byId("export").hidden = this.byId.size === 0;
    byId("more-subscriptions").hidden = rows.size === this.byId.size;
    byId("more-subscriptions").textContent = `Show older (${number(this.byId.size - rows.size)})`;
  }

  /** @param {Subscription} subscription */
  #row(subscription) {
    const { id, label, xpath, namespaces } = subscription;
    const attributes = { class: "link", "aria-describedby": `subscription-${id}` };
    const prefixes = writePrefixes(namespaces);
    const edit = () => {
      this.#fill(
        subscription,
        `Editing ${label ? `“${label}”` : "a subscription"}. It goes on working until you save.`,
        subscription,
      );
      this.field.focus();
    };
    const share = async () => {
      const text = "Whoever opens this link joins this network, and is offered the same subscription.";
      return showLink("Share a subscription", text, await link(toRequest(subscription)));
    };
    const cancel = () => {
      if (this.#editing?.id === id) this.#fill();
      byId("import").focus({ preventScroll: true }); // the focused button is about to go
      toast(
        "Subscription cancelled.",
        button("Undo", "", () => this.subscribe(subscription)),
      );
      return subscription.cancel();
    };
    return el(
      "li",
      "subscription",
      el(
        "div",
        { id: `subscription-${id}` },
        label && el("p", "row-title", label),
        el("code", {}, xpath),
        prefixes && el("code", {}, prefixes),
      ),
      el(
        "div",
        "row-actions",
        el("span", "badge"),
        button("Edit", attributes, edit),
        button("Share", attributes, share),
        button("Cancel", attributes, cancel),
      ),
    );
  }
}
