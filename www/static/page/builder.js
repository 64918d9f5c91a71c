// Builds a query from clicks on a sample, with a live preview.

/** @import { Comparison, Condition, Place } from "./compose.js" */
/** @import { Draft } from "./subscriptions.js" */
import { toSource } from "../source.js";
import { ancestors, comparisons, compose, dateOf, inWords, spread, suggest, test } from "./compose.js";
import { button, byId, dialog, divertLongPastes, el, explain, onClick, onSubmit, pickFiles, show } from "./dom.js";
import { exampleAlert } from "./examples.js";
import { Inspected } from "./inspector.js";
import { QueryField } from "./query-field.js";
import { Tree } from "./tree.js";

export class Builder {
  #box = dialog("builder");
  #field = new QueryField("built");
  #tree = new Tree(byId("tree"), (place) => this.#add(place));
  /** Each with the element that says where it is. @type {Map<Condition, HTMLElement>} */
  #conditions = new Map();
  #together = byId("together", HTMLInputElement);
  /** The user has typed in the query, which the conditions must then leave alone. */
  #handEdited = false;
  #form;

  /**
   * @param {QueryField} form the Subscribe form's field, which previews on the same sample
   * @param {(draft: Draft) => void} use
   */
  constructor(form, use) {
    this.#form = form;
    this.#field.namespaces = () => form.namespaces();
    this.#field.explainMiss = () => this.#explainMiss();
    byId("built").addEventListener("input", () => this.#setHandEdited(this.#field.text.trim() !== ""));
    onClick("use-conditions", () => {
      this.#setHandEdited(false);
      this.#rewrite();
      this.#field.focus();
    });
    this.#together.addEventListener("change", () => this.#rewrite());
    form.previewAction = button("Stop the preview", "link", () => {
      form.sample = undefined;
      form.review();
      form.focus();
    });
    const pasted = byId("sample-text", HTMLTextAreaElement);
    const readText = (/** @type {string} */ text) => this.read(new Blob([toSource(text)]), "the pasted sample");
    onClick("open-builder", () => this.#box.showModal());
    onClick("sample-read", () => readText(pasted.value));
    onClick("sample-example", () => this.read(exampleAlert(), "example-alert.xml"));
    onClick("sample-file", async () => {
      const [file] = await pickFiles();
      if (file) await this.read(file, file.name);
    });
    onClick("sample-change", () => {
      this.#showWork(false);
      pasted.focus();
    });
    divertLongPastes(pasted, readText);
    onSubmit("builder-form", async () => {
      if (!this.#handEdited && byId("conditions").querySelector('[aria-invalid="true"]'))
        throw new Error("mend or remove the marked condition first");
      const query = await this.#field.validated();
      if (!query) return;
      this.#box.close();
      form.sample = this.#field.sample;
      use(query);
    });
  }

  get isOpen() {
    return this.#box.open;
  }

  /**
   * Opens the builder on a sample.
   * @param {Blob | Uint8Array} source
   * @param {string} name
   */
  async read(source, name) {
    if (!this.#box.open) this.#box.showModal();
    this.#showWork(false);
    show(byId("sample-feedback"), el("p", "aside", "Reading…"));
    let document;
    try {
      document = await Inspected.open(source);
    } catch (error) {
      return show(byId("sample-feedback"), el("p", "bad", explain(error)));
    }
    show(byId("sample-feedback"));
    this.#field.sample?.document.close();
    this.#field.sample = this.#form.sample = { name, document };
    this.#conditions.clear();
    show(byId("conditions"));
    this.#rewrite();
    if (!this.#handEdited) this.#field.text = this.#form.text;
    this.#form.review();
    byId("sample-name").textContent = name;
    this.#showWork(true);
    await this.#tree.show(document);
  }

  /** @param {boolean} working */
  #showWork(working) {
    byId("sample-start").hidden = working;
    byId("sample-work").hidden = !working;
  }

  /** @param {Place} place */
  #add(place) {
    const condition = suggest(place);
    const options = Object.entries(comparisons).map(([value, text]) => el("option", { value }, text));
    const comparison = el("select", { "aria-label": `Comparison for ${place.name}` }, ...options);
    const value = el("input", { "aria-label": `Value for ${place.name}`, autocomplete: "off" });
    const problem = el("p", { class: "bad", role: "alert" });
    const remove = button("", { class: "close", "aria-label": `Remove the condition on ${place.name}` }, () => {
      this.#conditions.delete(condition);
      row.remove();
      this.#rewrite();
      this.#field.focus();
    });
    const path = el("code");
    const row = el("li", {}, path, comparison, value, remove, problem);

    const update = () => {
      Object.assign(condition, { comparison: comparison.value, value: value.value });
      problem.textContent = complaint(condition);
      problem.hidden = problem.textContent === "";
      value.setAttribute("aria-invalid", String(!problem.hidden));
      this.#rewrite();
    };
    const adapt = () => {
      const kind = /** @type {Comparison} */ (comparison.value);
      const wasDate = value.type === "date";
      value.type = kind === "after" ? "date" : "text";
      if (wasDate !== (kind === "after")) value.value = wasDate ? place.value : dateOf(place.value);
      value.hidden = kind === "exists";
      update();
    };
    comparison.addEventListener("change", adapt);
    value.addEventListener("input", update);
    comparison.value = condition.comparison;
    value.value = condition.value;
    this.#conditions.set(condition, path);
    byId("conditions").append(row);
    adapt();
    row.scrollIntoView({ block: "nearest" });
  }

  /** @param {boolean} edited */
  #setHandEdited(edited) {
    this.#handEdited = edited;
    byId("hand-edited").hidden = !edited || this.#conditions.size === 0;
  }

  #sound() {
    return [...this.#conditions.keys()].filter((condition) => !complaint(condition));
  }

  #rewrite() {
    const conditions = [...this.#conditions.keys()];
    const kinds = spread(conditions);
    const apart = this.#together.checked ? [] : kinds;
    for (const [{ place }, path] of this.#conditions) {
      const steps = ancestors(place).map(({ name, node }) => {
        const rank = Math.max(-1, ...apart.map((like) => like.findIndex((other) => other.node === node)));
        return rank < 0 ? `${name} › ` : `${rank === 0 ? "one" : "another"} ${name} › `;
      });
      show(path, ...steps, el("b", {}, place.name));
    }
    byId("spread").hidden = kinds.length === 0;
    for (const blank of byId("spread").querySelectorAll("code")) blank.textContent = kinds[0]?.[0].name ?? "";
    byId("no-conditions").hidden = conditions.length > 0;
    this.#tree.markPicked(conditions.map(({ place }) => place.node));
    this.#setHandEdited(this.#handEdited);
    if (this.#handEdited) this.#field.review();
    else this.#field.text = compose(this.#sound(), this.#together.checked);
  }

  /** Tries the conditions one by one, to name the one that fails, or else the element that fails them together. */
  async #explainMiss() {
    const [conditions, sample] = [this.#sound(), this.#field.sample?.document];
    if (!sample || this.#field.text !== compose(conditions, this.#together.checked)) return "";
    for (const condition of conditions) {
      const { matched } = await sample.preview({ xpath: compose([condition]), namespaces: {} });
      if (!matched) return `no ${inWords(condition)}`;
    }
    const lines = conditions.map(({ place }) => ancestors(place));
    const shared = lines[0]?.findLast(({ step }, depth) => lines.every((line) => line[depth]?.step === step));
    const together = conditions.map(inWords).join(" and ");
    return `each condition holds somewhere, but in no one ${shared?.name ?? "place"} is it so that ${together}`;
  }
}

/** @param {Condition} condition */
function complaint(condition) {
  try {
    test(condition);
    return "";
  } catch (error) {
    return explain(error);
  }
}
