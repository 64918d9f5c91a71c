// The two ways to subscribe by typing: plain keywords, and XPath.

/** @import { Subscription } from "../pathcast.js" */
/** @import { Draft, Subscriptions } from "./subscriptions.js" */
import { writeRecipe } from "../loader.js";
import { button, byId, el, explain, onClick, onSubmit, show, toast } from "./dom.js";
import { check } from "./inspector.js";
import { QueryField } from "./query-field.js";
import { keyOf } from "./subscriptions.js";
import { readPrefixes, writePrefixes } from "./transfer.js";

/** @param {Subscription} listed */
const already = ({ label }) => `You already follow this${label && `, as “${label}”`}.`;

/** A subscription that is cancelled while it is being confirmed has not failed. @param {any} error */
const wasCancelled = (error) => error.code === "not-found";

export class SubscribeForm {
  field = new QueryField("xpath");
  #keywords = byId("keywords", HTMLInputElement);
  #label = byId("label", HTMLInputElement);
  #prefixes = byId("prefixes", HTMLTextAreaElement);
  #subscriptions;
  /** @type {Subscription | undefined} */
  #editing;
  /** A name that came with a query, and goes with it. */
  #suggestedLabel = "";

  /** @param {Subscriptions} subscriptions */
  constructor(subscriptions) {
    this.#subscriptions = subscriptions;
    this.field.namespaces = () => readPrefixes(this.#prefixes.value);
    this.field.onVerdict = ({ problem }) => {
      if (problem?.message.includes("prefix")) byId("prefix-row").hidden = false;
    };
    this.field.onMeant = (draft) => {
      this.propose(draft);
      return this.#submit();
    };
    byId("xpath").addEventListener("input", () => this.#suggestLabel(""));
    this.#prefixes.addEventListener("input", () => this.field.reviewSoon());
    this.#keywords.addEventListener("input", () => this.#complain());
    onSubmit("keywords-form", () => this.#follow());
    onSubmit("subscribe-form", () => this.#submit());
    onClick("discard", () => {
      this.#fill();
      this.field.focus();
    });
    subscriptions.addEventListener("change", () => {
      if (this.#editing && !subscriptions.byId.has(this.#editing.id)) this.#fill();
    });
  }

  /**
   * Puts a query in the form, one click from subscribing. A name that the user has typed stays.
   * @param {Draft} draft
   */
  propose({ label = "", ...query }) {
    this.#fillQuery(query);
    this.#suggestLabel(label);
    this.#reveal();
  }

  /** @param {Draft} draft that came in a link */
  offerShared(draft) {
    this.#fill(draft, "Someone has shared this subscription with you. Subscribe to follow it.");
    this.#suggestedLabel = this.#label.value;
    this.#reveal();
  }

  /** @param {Subscription} subscription */
  edit(subscription) {
    const name = subscription.label ? `“${subscription.label}”` : "a subscription";
    this.#fill(subscription, `Editing ${name}. It goes on working until you save.`, subscription);
    this.field.focus();
  }

  #reveal() {
    byId("subscribe-form").scrollIntoView({ block: "nearest" });
    byId("submit").focus();
  }

  /** @param {string} label */
  #suggestLabel(label) {
    if (this.#label.value === "" || this.#label.value === this.#suggestedLabel) this.#label.value = label;
    this.#suggestedLabel = label;
  }

  /** @param {Draft} draft */
  #fillQuery({ xpath, namespaces }) {
    this.#prefixes.value = writePrefixes(namespaces);
    this.field.text = xpath;
    byId("prefix-row").hidden = this.#prefixes.value === "";
  }

  /**
   * @param {Draft} [draft]
   * @param {Subscription} [editing]
   */
  #fill(draft = { xpath: "", namespaces: {} }, note = "", editing = undefined) {
    this.#editing = editing;
    this.#label.value = draft.label ?? "";
    this.#suggestedLabel = "";
    this.#fillQuery(draft);
    byId("form-note").textContent = note;
    byId("form-note").hidden = byId("discard").hidden = note === "";
    byId("submit").textContent = editing ? "Save" : "Subscribe";
  }

  /** @param {unknown} [error] */
  #complain(error) {
    this.#keywords.setAttribute("aria-invalid", String(Boolean(error)));
    show(byId("keywords-feedback"), Boolean(error) && el("p", "bad", explain(error)));
  }

  async #follow() {
    const typed = this.#keywords.value;
    try {
      const draft = { ...(await writeRecipe("words", typed)), namespaces: {} };
      const listed = (await this.#subscriptions.listed()).get(keyOf(draft));
      if (this.#keywords.value === typed) this.#keywords.value = "";
      if (listed) return toast(already(listed));
      await this.#subscriptions.add(draft);
    } catch (error) {
      if (wasCancelled(error)) return;
      this.#keywords.value ||= typed;
      this.#complain(error);
      this.#keywords.focus();
    }
  }

  async #submit() {
    const [typed, label, edited] = [this.field.text, this.#label.value.trim(), this.#editing];
    const note = byId("form-note").textContent ?? "";
    const query = await this.field.validated();
    if (!query) return;
    const draft = { ...query, label };
    const listed = (await this.#subscriptions.listed()).get(keyOf(query));
    if (listed && edited && listed.id !== edited.id) {
      return this.field.refuse(`${already(listed)} Change the query, or discard the edit and cancel one of the two.`);
    }
    if (this.field.text === typed) this.#fill(); // else the user has gone on to the next
    try {
      if (!listed) await this.#subscribe(draft, edited);
      else if (edited) listed.rename(label);
      else if (label === "" || label === listed.label) toast(already(listed));
      else {
        const rename = button("Rename it", "", () => listed.rename(label));
        toast(already(listed), rename);
      }
    } catch (error) {
      if (wasCancelled(error)) return;
      if (this.field.text === "") this.#fill(draft, note, edited);
      throw error;
    }
  }

  /**
   * @param {Draft} draft
   * @param {Subscription} [edited]
   */
  async #subscribe(draft, edited) {
    const { warnings } = await check(draft);
    if (warnings.length > 0) toast(`Subscribed, but beware: ${warnings[0].message}`);
    await (edited ? this.#subscriptions.replace(edited.id, draft) : this.#subscriptions.add(draft));
  }
}
