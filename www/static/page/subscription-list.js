// The list of subscriptions, with its import and export.

/** @import { Subscription } from "../pathcast.js" */
/** @import { Subscriptions } from "./subscriptions.js" */
import { arrange, breathe, button, byId, download, el, explain, onClick, pickFiles, toast } from "./dom.js";
import { showLink } from "./invite.js";
import { here, isGroup, link } from "./link.js";
import { setNotice } from "./notices.js";
import { keyOf } from "./subscriptions.js";
import { fromFile, toFile, toRequest, writePrefixes } from "./transfer.js";
import { count, number } from "./words.js";

const PAGE_ROWS = 200;

export class SubscriptionList {
  #subscriptions;
  #edit;
  /** @type {Map<number, {row: HTMLElement, label: string}>} */
  #rows = new Map();
  #shown = PAGE_ROWS;

  /**
   * @param {Subscriptions} subscriptions
   * @param {(subscription: Subscription) => void} edit
   */
  constructor(subscriptions, edit) {
    this.#subscriptions = subscriptions;
    this.#edit = edit;
    subscriptions.addEventListener("change", () => this.#render());
    onClick("import", async () => {
      const [file] = await pickFiles();
      if (file) await this.#import(file);
    });
    onClick("export", () => download("subscriptions.json", toFile([...subscriptions.byId.values()])));
    onClick("more-subscriptions", () => {
      this.#shown += PAGE_ROWS;
      this.#render();
    });
  }

  /** @param {File} file */
  async #import(file) {
    const { exported, entries: drafts } = await fromFile(file).catch((error) => {
      throw new Error(`${file.name} could not be imported: ${error.message}`);
    });
    const listed = new Set((await this.#subscriptions.listed()).keys());
    /** @type {string[]} */
    const problems = [];
    let repeats = 0;
    let checked = false;
    // The peer may refuse a valid query later, and confirms none while it is offline, so the report is corrected.
    const report = () => {
      if (!checked) return;
      const left = repeats > 0 ? ` Skipped ${number(repeats)} that you already follow.` : "";
      toast(`Imported ${count(drafts.length - problems.length - repeats, "subscription")}.${left}`);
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
      else if (listed.has(keyOf(draft))) repeats++;
      else {
        listed.add(keyOf(draft));
        this.#subscriptions.subscribe(draft).catch(refuse);
      }
      if (index % 50 === 49) await breathe();
    }
    checked = true;
    report();
  }

  #render() {
    const all = this.#subscriptions.byId;
    const rows = new Map();
    for (const subscription of [...all.values()].slice(-this.#shown).reverse()) {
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
    byId("no-subscriptions").hidden = all.size > 0;
    byId("export").hidden = all.size === 0;
    byId("more-subscriptions").hidden = rows.size === all.size;
    byId("more-subscriptions").textContent = `Show older (${number(all.size - rows.size)})`;
  }

  /** @param {Subscription} subscription */
  #row(subscription) {
    const { id, label, xpath, namespaces } = subscription;
    const attributes = { class: "link", "aria-describedby": `subscription-${id}` };
    const prefixes = writePrefixes(namespaces);
    const share = async () => {
      const text = isGroup((await here).secret)
        ? "A member who opens this link is offered the same subscription. It lets nobody in."
        : "Whoever opens this link joins this network, and is offered the same subscription.";
      return showLink("Share a subscription", text, await link(toRequest(subscription)));
    };
    const cancel = () => {
      byId("subscriptions-heading").focus({ preventScroll: true }); // the focused button is about to go
      const undo = button("Undo", "", () => this.#subscriptions.add(subscription));
      toast(label ? `Cancelled “${label}”.` : "Subscription cancelled.", undo);
      return this.#subscriptions.cancel(subscription);
    };
    return el(
      "li",
      "subscription",
      label && el("p", { class: "row-title", id: `subscription-${id}` }, label),
      el("code", { id: label ? "" : `subscription-${id}` }, xpath),
      prefixes && el("code", {}, prefixes),
      el(
        "div",
        "row-actions",
        el("span", "badge"),
        button("Edit", attributes, () => this.#edit(subscription)),
        button("Share", attributes, share),
        button("Cancel", attributes, cancel),
      ),
    );
  }
}
