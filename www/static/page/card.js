// One row of the inbox: a few lines that open into a card, with the XML behind Source.

/** @import { Child } from "./dom.js" */
/** @import { Query } from "./inspector.js" */
/** @import { Item, Thread } from "./threads.js" */
import { button, download, el, show } from "./dom.js";
import { Inspected } from "./inspector.js";
import { bareTitle, faceOf, isBareEnd, itemsOf, sourceOf, standing } from "./threads.js";
import { Viewer } from "./viewer.js";
import { count, gapWords, number, peerTag, size, time } from "./words.js";

/**
 * What a card needs of the inbox.
 * @typedef {object} Owner
 * @property {() => string} self this tab's id
 * @property {(item: Item) => (Query & {label: string})[]} queries
 * @property {(item: Item) => Promise<Uint8Array<ArrayBuffer>>} bytes a copy, to give away
 * @property {(card: Card) => void} opened
 * @property {(thread: Thread) => HTMLElement[]} actions
 * @property {(bytes: Uint8Array, name: string) => unknown} useAsSample
 */

const EXCERPT_LENGTH = 200;
const LISTED_REASONS = 3;
const LISTED_VERSIONS = 10;
const GRAVE = ["Extreme", "Severe"];

export class Card {
  element = el("li");
  /** @type {Thread} */
  thread;
  #owner;
  #summary = el("summary");
  #versions = el("div", "versions");
  #details = el("details", {}, this.#summary, this.#versions);
  /** All that the row's lines were made from. */
  #drawn = "";
  /** @type {HTMLElement | undefined} */
  #body;
  /** @type {Viewer | undefined} */
  #viewer;

  /**
   * @param {Thread} thread
   * @param {Owner} owner
   */
  constructor(thread, owner) {
    this.thread = thread;
    this.#owner = owner;
    this.element.className = thread.head.gap ? "gap" : "notification";
    this.#details.addEventListener("toggle", () => (this.#details.open ? this.#fill() : this.close()));
    if (!thread.head.gap) this.element.append(this.#details);
  }

  get isOpen() {
    return this.#details.open;
  }

  open() {
    this.#details.open = true;
  }

  focus() {
    this.#summary.focus();
  }

  close() {
    this.#details.open = false;
    this.#viewer?.close();
    this.#body?.remove();
    this.#body = this.#viewer = undefined;
  }

  /** @param {Thread} thread */
  update(thread) {
    const [{ head, earlier }, isOther] = [thread, thread.head !== this.thread.head];
    this.thread = thread;
    this.element.classList.toggle("unread", !head.read);
    const queries = itemsOf(thread).flatMap((item) => this.#owner.queries(item));
    const reasons = [...new Map(queries.map((query) => [query.label || query.xpath, query])).values()];
    const drawn = [
      [faceOf(thread).title, standing(head), new Date().getDate(), this.#owner.self()],
      earlier.length,
      reasons.map(({ label, xpath }) => label || xpath),
    ].join();
    if (drawn === this.#drawn && !isOther) return;
    this.#drawn = drawn;
    if (head.gap) {
      const [title, text] = gapWords(head.gap);
      return show(this.element, el("strong", {}, title), text);
    }
    this.element.classList.toggle("ended", standing(head) !== "");
    show(this.#summary, ...this.#lines(), el("span", "reasons", ...drawReasons(reasons, head.overBudget)));
    show(this.#versions, ...drawVersions(thread));
    if (this.#body && !this.#viewer) this.#drawBody(this.#body);
  }

  #lines() {
    const { head, earlier } = this.thread;
    const [face, self] = [faceOf(this.thread), this.#owner.self()];
    const [{ name, summary }, source] = [face, sourceOf(face)];
    return [
      !head.read && el("span", "unseen", "Unread: "),
      el("span", "heading", ...drawBadges(this.thread), el("span", "headline", bareTitle(face))),
      el("time", { datetime: head.published, title: new Date(head.published).toString() }, time(head.published)),
      el(
        "span",
        "origin",
        !source && "From ",
        source ? el("b", {}, source) : peerTag(head.from === self ? self : head.author, self),
        name && name !== source && ` · ${name}`,
        head.name && head.name !== name && `, ${head.name}`,
        earlier.length > 0 && ` · ${count(earlier.length, "earlier version")}`,
        head.bytes && " · from the network’s history",
      ),
      el("span", "excerpt", summary.slice(0, EXCERPT_LENGTH)),
    ];
  }

  #fill() {
    if (this.#body) return;
    this.#body = el("div", "card-body");
    this.#drawBody(this.#body);
    this.#summary.after(this.#body);
    this.#owner.opened(this);
    this.element.scrollIntoView({ block: "nearest" });
  }

  /** @param {HTMLElement} body */
  #drawBody(body) {
    const { link } = faceOf(this.thread);
    const source = button("Source", { class: "link", "aria-expanded": "false" }, () => this.#toggleSource(source));
    const open = link && outward(link, "button", "Open link");
    const host = link && el("span", "aside host", URL.canParse(link) && new URL(link).host);
    const actions = el("div", "card-actions", open, host, source, ...this.#owner.actions(this.thread));
    if (body.matches(":focus-within")) this.focus();
    show(body, ...drawReading(this.thread), actions);
  }

  /** @param {HTMLElement} toggle */
  #toggleSource(toggle) {
    toggle.setAttribute("aria-expanded", String(!this.#viewer));
    if (this.#viewer) {
      this.#viewer.close();
      this.#viewer = undefined;
      return;
    }
    const head = faceOf(this.thread);
    const bytes = () => this.#owner.bytes(head);
    const queries = this.#owner.queries(head);
    this.#viewer = new Viewer([
      button("Download", "link", async () => download(head.name, await bytes())),
      button("Use as a sample", "link", async () => this.#owner.useAsSample(await bytes(), head.name)),
    ]);
    const matched = queries.map(({ xpath }) => el("code", {}, xpath));
    const about = el("summary", {}, `${size(head.size)} · ${count(matched.length, "query", "queries")} matched`);
    if (matched.length > 0) this.#viewer.element.append(el("details", "matched", about, ...matched));
    this.#body?.append(this.#viewer.element);
    this.#viewer.show(bytes().then(Inspected.open), queries);
  }
}

/** @param {Thread} thread */
function drawBadges(thread) {
  const { head, earlier } = thread;
  const [ended, { test, severity = "" } = {}] = [standing(head), faceOf(thread).notice];
  return [
    ended && el("span", "badge ended", ended),
    test && el("span", "badge", "Test"),
    !ended && !test && GRAVE.includes(severity) && el("span", "badge bad", severity),
    !ended && earlier.length > 0 && el("span", "badge good", "Updated"),
  ].flatMap((badge) => (badge ? [badge, " "] : []));
}

/**
 * @param {(Query & {label: string})[]} reasons
 * @param {string[]} overBudget
 */
function drawReasons(reasons, overBudget) {
  const more = reasons.length - LISTED_REASONS;
  return [
    more > 0 && el("span", "reason", `${number(reasons.length)} subscriptions matched`),
    ...reasons.map(({ label, xpath }, place) =>
      el(label ? "b" : "code", place < LISTED_REASONS ? "reason" : "reason further", label || xpath),
    ),
    ...overBudget.map((xpath) => el("span", "reason warn", "Too slow to decide: ", el("code", {}, xpath))),
  ];
}

/** @param {Thread} thread */
function drawVersions({ head, earlier }) {
  return earlier.slice(0, LISTED_VERSIONS).map((item) => {
    const badge = el("span", "badge ended", standing(head) === "Cancelled" ? "Cancelled" : "Replaced");
    return el("p", {}, badge, ` ${bareTitle(item)} · ${item.name} · ${time(item.published)}`);
  });
}

/**
 * Go gives only http and https addresses. The page's own may hold a secret, so it is not passed on.
 * @param {string} href
 * @param {string} kind
 * @param {string} text
 */
const outward = (href, kind, text) => el("a", { class: kind, href, target: "_blank", rel: "noreferrer" }, text);

/**
 * @param {Thread} thread
 * @returns {Child[]}
 */
function drawReading(thread) {
  const [item, face] = [thread.head, faceOf(thread)];
  const { summary, notice, failures, others, matches } = face;
  const expires = notice?.expires || face.expires;
  const reason = item.notice ? item.summary || "Its sender has cancelled this." : "Its author has withdrawn this.";
  const facts = Object.entries({
    Severity: notice?.severity,
    Area: notice?.area,
    [Date.parse(expires) <= Date.now() ? "Ended" : "Expires"]:
      expires && standing(item) !== "Cancelled" && time(expires),
  }).flatMap(([name, value]) => (value ? [el("dt", {}, name), el("dd", {}, value)] : []));
  const unlisted = matches - (failures.length || others.length + 1);
  return [
    isBareEnd(item) && el("p", "notice", reason),
    facts.length > 0 && el("dl", "facts", ...facts),
    notice?.instruction && el("p", "prose instruction", notice.instruction),
    failures.length === 0 && !isBareEnd(face) && summary && el("p", "prose", summary),
    ...failures.map(({ test, message, detail }) =>
      el(
        "div",
        "failure",
        el("b", {}, test),
        message && el("pre", "bad", message),
        detail && detail !== message && el("pre", {}, detail),
      ),
    ),
    others.length > 0 && el("p", "aside", "These matched too:"),
    ...others.map(({ title, link }) => el("p", "other", link ? outward(link, "", title) : title)),
    unlisted > 0 && el("p", "aside", `${count(unlisted, "more match", "more matches")} under Source.`),
  ];
}
