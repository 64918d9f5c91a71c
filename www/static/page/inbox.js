// The list of notifications. All entries are in memory; only the newest are in the DOM.

/** @import { Entry, Network } from "../pathcast.js" */
/** @import { Subscriptions } from "./subscriptions.js" */
import { arrange, button, byId, coalesce, download, el, onClick, pause, REDRAW_MS, setText, show } from "./dom.js";
import { Inspected } from "./inspector.js";
import { Viewer } from "./viewer.js";
import { count, gapWords, number, peerTag, size, time } from "./words.js";

const PAGE_ROWS = 200;
/** Laying out a whole page of new rows in one go would hold up input. */
const ROWS_AT_ONCE = 60;
/** When more than this arrive between two redraws, nobody is reading them one by one. */
const FLOOD = 10;
const WRITES_AT_ONCE = 300;
const HEADLINES_AT_ONCE = 10;
const LARGE_BYTES = 200_000;
const MINUTE_MS = 60_000;

/**
 * Each changed entry is a write to storage, on the page's thread, so thousands go a slice at a time.
 * @param {Entry[]} entries
 * @param {(indexes: number[]) => void} change
 */
async function inSlices(entries, change) {
  for (let first = 0; first < entries.length; first += WRITES_AT_ONCE) {
    change(entries.slice(first, first + WRITES_AT_ONCE).map(({ index }) => index));
    await pause(REDRAW_MS / 2);
  }
}

export class Inbox {
  #network;
  #subscriptions;
  #useAsSample;
  #self;
  #filter = byId("filter", HTMLSelectElement);
  /** Oldest first. @type {Entry[]} */
  #entries = [];
  #newest = 0;
  #shown = PAGE_ROWS;
  /** The day on which the rows' times were written. */
  #today = "";
  /** @type {Map<Entry, HTMLElement>} */
  #rows = new Map();
  /** @type {WeakMap<Entry, string>} */
  #headlines = new WeakMap();
  /** One document is open at a time: a large one takes much memory. @type {{entry: Entry, details: HTMLDetailsElement, viewer: Viewer} | undefined} */
  #open;

  /**
   * @param {Network} network
   * @param {Subscriptions} subscriptions
   * @param {(bytes: Uint8Array, name: string) => unknown} useAsSample
   */
  constructor(network, subscriptions, useAsSample) {
    this.#network = network;
    this.#subscriptions = subscriptions;
    this.#useAsSample = useAsSample;
    this.#self = network.status().id;

    const fetchNew = coalesce(async () => {
      const fresh = await network.entries(this.#newest);
      const { inboxOldest } = network.status();
      this.#newest = fresh.at(-1)?.index ?? this.#newest;
      this.#entries = this.#entries.concat(fresh).filter(({ index }) => index >= inboxOldest);
      this.#render();
      if (fresh.length > FLOOD) await pause(4 * REDRAW_MS);
    }, REDRAW_MS);
    network.addEventListener("inbox", fetchNew);
    subscriptions.addEventListener("change", () => this.#listFilters());
    this.#filter.addEventListener("change", () => {
      this.#shown = PAGE_ROWS;
      this.#render();
    });
    onClick("more-notifications", () => {
      this.#shown += PAGE_ROWS;
      this.#render();
    });
    onClick("mark-read", () => this.#markRead(this.#filtered()));
    onClick("clear-inbox", () => {
      const read = this.#filtered().filter((entry) => entry.read);
      if (read.length === 0) throw new Error("nothing here has been read yet");
      if (confirm(`Delete ${count(read.length, "read notification")} from this device?`)) this.#delete(read);
    });
    setInterval(() => this.#redate(), MINUTE_MS);
    addEventListener("focus", () => this.#redate());
    this.#listFilters();
    fetchNew();
  }

  /**
   * The queries that matched, with the prefixes that their subscriptions bind.
   * @param {Entry} entry
   */
  queries({ matched, subscriptions: ids }) {
    return matched.map((xpath, place) => {
      const { namespaces = {}, label = "" } = this.#subscriptions.byId.get(ids[place]) ?? {};
      return { xpath, namespaces, label };
    });
  }

  #listFilters() {
    const chosen = this.#filter.value;
    const listed = [...this.#subscriptions.byId.values()].slice(-500);
    const options = listed.map(({ id, label, xpath }) => el("option", { value: id }, (label || xpath).slice(0, 80)));
    show(
      this.#filter,
      el("option", { value: "all" }, "Everything"),
      el("option", { value: "unread" }, "Unread"),
      ...options,
    );
    this.#filter.value = chosen;
    if (this.#filter.value === "") this.#filter.value = "all";
    for (const [entry, row] of this.#rows) {
      const reasons = row.querySelector(".reasons");
      if (reasons) show(reasons, ...this.#reasons(entry));
    }
    this.#render();
  }

  #filtered() {
    const { value } = this.#filter;
    if (value === "all") return this.#entries;
    if (value === "unread") return this.#entries.filter((entry) => !entry.read || entry === this.#open?.entry);
    const id = Number(value);
    return this.#entries.filter((entry) => entry.gap || entry.subscriptions.includes(id)); // a gap may hide any
  }

  #render() {
    const filtered = this.#filtered();
    const newest = filtered.slice(-this.#shown).reverse();
    // The open document stays while newer ones pour in.
    if (this.#open && !newest.includes(this.#open.entry)) {
      if (filtered.includes(this.#open.entry)) newest.push(this.#open.entry);
      else this.#close();
    }
    const later = new Set(newest.filter((entry) => !this.#rows.has(entry)).slice(ROWS_AT_ONCE));
    if (later.size > 0) this.#renderRest();
    const now = newest.filter((entry) => !later.has(entry));
    this.#rows = new Map(now.map((entry) => [entry, this.#rows.get(entry) ?? this.#row(entry)]));
    for (const [entry, row] of this.#rows) row.classList.toggle("unread", !entry.read);
    arrange(byId("notifications"), [...this.#rows.values()]);

    const older = filtered.length - newest.length;
    Object.assign(byId("more-notifications"), { hidden: older === 0, textContent: `Show older (${number(older)})` });
    byId("inbox-tools").hidden = this.#entries.length === 0;
    byId("no-notifications").hidden = filtered.length > 0;
    const [title, text] = this.#emptyWords();
    setText(byId("empty-title"), title);
    setText(byId("empty-text"), text);

    const unread = this.#entries.reduce((sum, entry) => sum + (entry.read ? 0 : 1), 0);
    document.title = unread > 0 ? `(${unread}) Pathcast` : "Pathcast";
    for (const id of ["unread", "nav-unread"])
      Object.assign(byId(id), { hidden: unread === 0, textContent: number(unread) });
    this.#findHeadlines();
  }

  #renderRest = coalesce(async () => {
    await pause(REDRAW_MS / 2);
    this.#render();
  });

  /** Today's times have no date, and in a tab left open overnight they would still pass for today's. */
  #redate() {
    const today = new Date().toDateString();
    if (today === this.#today) return;
    this.#today = today;
    for (const [entry, row] of this.#rows) {
      if (entry.gap) row.lastChild?.replaceWith(gapWords(entry.gap)[1]);
      else row.querySelector("time")?.replaceChildren(time(entry.published));
    }
  }

  #emptyWords() {
    if (this.#entries.length > 0) return ["Nothing here", "Choose “Everything” above to see the rest of the inbox."];
    return this.#subscriptions.byId.size > 0
      ? ["Listening", "Matching documents that are published from now on arrive here."]
      : ["Nothing yet", "Documents that match your subscriptions arrive here."];
  }

  /** @param {Entry} entry */
  #row(entry) {
    if (entry.gap) {
      const [title, text] = gapWords(entry.gap);
      return el("li", "gap", el("strong", {}, title), text);
    }
    const summary = el(
      "summary",
      {},
      !entry.read && el("span", "unseen", "Unread: "),
      el("span", "headline", this.#headlines.get(entry) ?? "\u00a0"),
      el("time", { datetime: entry.published, title: new Date(entry.published).toString() }, time(entry.published)),
      el(
        "span",
        "origin",
        `${entry.name} · ${size(entry.size)} · from `,
        peerTag(entry.from, this.#self),
        entry.matched.length > 3 && ` · ${number(entry.matched.length)} queries matched`,
      ),
      el("span", "reasons", ...this.#reasons(entry)),
    );
    const details = el("details", {}, summary);
    details.addEventListener("toggle", () => {
      if (details.open) this.#show(entry, details);
      else if (this.#open?.details === details) this.#close();
    });
    return el("li", "notification", details);
  }

  /** @param {Entry} entry */
  #reasons(entry) {
    return [
      ...this.queries(entry).map(({ label, xpath }) =>
        el("span", "reason", label && el("b", {}, label), " ", el("code", {}, xpath)),
      ),
      ...entry.overBudget.map((xpath) =>
        el("span", "reason", el("b", "warn", "Too slow to decide"), " ", el("code", {}, xpath)),
      ),
    ];
  }

  /** Reads the listed documents a few at a time, always the newest that have no headline yet. */
  #findHeadlines = coalesce(async () => {
    const batch = [...this.#rows.keys()]
      .filter((entry) => !entry.gap && !this.#headlines.has(entry))
      .slice(0, HEADLINES_AT_ONCE);
    const large = batch.findIndex((entry) => entry.size > LARGE_BYTES);
    if (large >= 0) batch.length = Math.max(1, large); // that one goes alone
    if (batch.length === 0) return;
    const headlines = await Promise.all(batch.map((entry) => this.#headline(entry)));
    for (const [place, entry] of batch.entries()) {
      this.#headlines.set(entry, headlines[place]);
      this.#rows.get(entry)?.querySelector(".headline")?.replaceChildren(headlines[place]);
    }
    this.#findHeadlines();
  }, REDRAW_MS);

  /** @param {Entry} entry */
  async #headline(entry) {
    const found = await this.#network
      .load(entry.index)
      .then(({ bytes }) => Inspected.with(bytes, (document) => document.headline(this.queries(entry))))
      .catch(() => ""); // opening it will say why
    return found || entry.name || "Untitled";
  }

  /**
   * @param {Entry} entry
   * @param {HTMLDetailsElement} details
   */
  #show(entry, details) {
    if (this.#open?.details === details) return;
    this.#close();
    const bytes = async () => (await this.#network.load(entry.index)).bytes;
    const viewer = new Viewer([
      button("Download", "link", async () => download(entry.name, await bytes())),
      button("Use as a sample", "link", async () => this.#useAsSample(await bytes(), entry.name)),
      button("Delete", "link", () => this.#delete([entry])),
    ]);
    this.#open = { entry, details, viewer };
    details.append(viewer.element);
    details.scrollIntoView({ block: "nearest" });
    this.#markRead([entry]);
    viewer.show(bytes().then(Inspected.open), this.queries(entry));
  }

  #close() {
    if (!this.#open) return;
    this.#open.viewer.close();
    this.#open.details.open = false;
    this.#open = undefined;
  }

  /** @param {Entry[]} entries */
  #markRead(entries) {
    const unread = entries.filter((entry) => !entry.read);
    inSlices(unread, (indexes) => this.#network.markRead(indexes));
    for (const entry of unread) entry.read = true;
    this.#render();
  }

  /** @param {Entry[]} entries */
  #delete(entries) {
    const gone = new Set(entries);
    inSlices(entries, (indexes) => this.#network.delete(indexes));
    this.#entries = this.#entries.filter((entry) => !gone.has(entry));
    byId("inbox-heading").focus({ preventScroll: true });
    this.#render();
  }
}
