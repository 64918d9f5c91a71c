// The inbox: its entries, its filter and search, and what the user does to them.

/** @import { Network } from "../pathcast.js" */
/** @import { Labels } from "./inbox-notes.js" */
/** @import { Subscriptions } from "./subscriptions.js" */
/** @import { Item, Thread } from "./threads.js" */
import { Card } from "./card.js";
import { attempt, button, byId, coalesce, el, onClick, pause, REDRAW_MS, setText, show, toast } from "./dom.js";
import { Finder } from "./finder.js";
import { Lookups } from "./history.js";
import { glimpseOf, inboxNotes } from "./inbox-notes.js";
import { Inspected } from "./inspector.js";
import { Scroller } from "./scroller.js";
import { nameOf } from "./subscriptions.js";
import { itemsOf, threadsOf } from "./threads.js";
import { showUnread } from "./unread.js";
import { count, number } from "./words.js";

/** The first arrival is drawn at once. Drawing those that follow it more often would only slow the peer. */
const ARRIVALS_MS = 500;
/** A document that takes longer than this to follow its alert is remarked on. */
const ON_ITS_WAY_MS = 3000;
const WRITES_AT_ONCE = 300;
const LISTED_FILTERS = 500;
/** Alerts expire, and today becomes yesterday, while the page is open. */
const AGEING_MS = 5000;

/**
 * Each changed entry is a write to storage, on the page's thread, so thousands go a slice at a time.
 * @template T
 * @param {T[]} all
 * @param {(some: T[]) => unknown} change
 */
async function inSlices(all, change) {
  for (let first = 0; first < all.length; first += WRITES_AT_ONCE) {
    if (first > 0) await pause(REDRAW_MS / 2);
    change(all.slice(first, first + WRITES_AT_ONCE));
  }
}

export class Inbox {
  #subscriptions;
  #lookups;
  #filter = byId("filter", HTMLSelectElement);
  #search = byId("search", HTMLInputElement);
  /** @type {Scroller<Thread, Card>} */
  #scroller;
  /** The id of the peer whose inbox is shown, which is a guess until the program has loaded. */
  #tab = "";
  /** Settles when the entries are the peer's own. @type {Promise<Network>} */
  #ready;
  #started = false;
  #finder;
  /** @type {Labels} */
  #glimpsedLabels = {};
  /** Oldest first. @type {Item[]} */
  #entries = [];
  #newest = 0;
  /** The rows that the filter and the search let through. @type {Thread[]} */
  #listed = [];
  /** One is open at a time: a large document takes much memory. @type {Card | undefined} */
  #open;
  /** How many have arrived above what is in sight. */
  #above = 0;
  /** The id of the notification that is to open as soon as it is here. */
  #awaited = "";

  /**
   * @param {Promise<Network>} opening
   * @param {Subscriptions} subscriptions
   * @param {(bytes: Uint8Array, name: string) => unknown} useAsSample
   * @param {(item: Item) => HTMLElement[]} moreActions
   */
  constructor(opening, subscriptions, useAsSample, moreActions) {
    this.#subscriptions = subscriptions;
    this.#lookups = new Lookups(opening, this.#renderSoon);
    this.#finder = new Finder((item) => this.#complete(item), this.#renderSoon);
    /** @type {import("./card.js").Owner} */
    const owner = {
      self: () => this.#tab,
      queries: (item) => this.queries(item),
      bytes: async ({ bytes, index }) => bytes?.slice() ?? (await (await this.#ready).load(index)).bytes,
      opened: (card) => this.#opened(card),
      actions: ({ head }) =>
        this.#started ? [...moreActions(head), button("Delete", "link", () => this.#deleteOpen())] : [],
      useAsSample,
    };
    this.#scroller = new Scroller(byId("notifications"), (thread) => new Card(thread, owner));
    this.#scroller.onDraw = () => this.#started && this.#completeRows();
    this.#ready = opening.then((network) => this.#start(network));
    this.#ready.catch(() => {}); // the page reports it
    this.#listen();
  }

  #listen() {
    this.#subscriptions.addEventListener("change", () => this.#listFilters());
    this.#subscriptions.addEventListener("added", (event) => {
      const { subscription, hits } = /** @type {CustomEvent} */ (event).detail;
      if (hits.length > 0 && this.#search.value !== "") this.#narrow(this.#filter.value, "");
      this.#lookups.addLately(subscription, hits, this.#newest);
    });
    this.#filter.addEventListener("change", () => this.#narrow(this.#filter.value, this.#search.value));
    this.#search.addEventListener("input", () => this.#narrow(this.#filter.value, this.#search.value));
    byId("inbox-list").addEventListener("scroll", () => this.#countAbove(0), { passive: true });
    onClick("newer", () => {
      this.#scroller.goTo();
      [...this.#scroller.rows.values()][0]?.focus();
    });
    onClick("mark-read", () => this.#markRead(this.#listed.flatMap(itemsOf)));
    onClick("clear-inbox", () => {
      const read = this.#listed.filter(({ head }) => head.read);
      if (read.length === 0) throw new Error("nothing here has been read yet");
      return this.#delete(read);
    });
    const age = () => {
      for (const card of this.#scroller.rows.values()) card.update(card.thread);
    };
    setInterval(age, AGEING_MS);
    addEventListener("focus", age);
  }

  /**
   * Shows what an inbox had when it was last open, unless the real one has come first.
   * @param {string} tab
   */
  glimpse(tab) {
    if (this.#tab !== "" || tab === "") return;
    this.#tab = tab;
    ({ items: this.#entries, labels: this.#glimpsedLabels } = inboxNotes(tab).glimpse.get());
    this.#render();
  }

  /** @param {Network} network */
  async #start(network) {
    const tab = network.status().id;
    const notes = inboxNotes(tab);
    const [trash, entries] = [new Set(notes.trash.get()), await network.entries()];
    if (tab !== this.#tab) {
      this.#entries = [];
      this.#scroller.show([]); // its rows have the same keys
    }
    [this.#tab, this.#started, this.#glimpsedLabels] = [tab, true, {}];
    this.#newest = entries.at(-1)?.index ?? 0;
    this.#entries = entries.filter(({ index }) => !trash.has(index));
    const trashed = entries.filter(({ index }) => trash.has(index));
    attempt(() => this.#destroy(trashed));

    const fetchNew = coalesce(() => this.#fetchNew(network));
    network.addEventListener("inbox", fetchNew);
    this.#listFilters();
    fetchNew();
    return network;
  }

  /** @param {Network} network */
  async #fetchNew(network) {
    const fresh = await network.entries(this.#newest);
    const { inboxOldest } = network.status();
    this.#newest = fresh.at(-1)?.index ?? this.#newest;
    if (fresh.length === 0) return;
    this.#entries = this.#entries.concat(fresh).filter(({ index }) => index >= inboxOldest);
    const before = this.#listed.length;
    this.#render();
    this.#countAbove(this.#listed.length - before);
    this.#revealAwaited();
    await pause(ARRIVALS_MS);
  }

  /**
   * The queries that matched, with the prefixes and the names that their subscriptions have now.
   * @param {Item} item
   */
  queries({ matched, subscriptions: ids }) {
    return matched.map((xpath, place) => {
      const id = ids[place];
      const label = this.#subscriptions.labelOf(id) ?? this.#glimpsedLabels[id] ?? "";
      return { xpath, namespaces: this.#subscriptions.heirOf(id)?.namespaces ?? {}, label };
    });
  }

  /**
   * Opens a notification, whatever the filter hides. A pushed alert can be far ahead of its
   * document, which then opens on arrival, unless the user has turned to something else.
   * @param {string} id
   */
  async reveal(id) {
    await this.#ready;
    this.#awaited = id;
    this.#revealAwaited();
    await pause(ON_ITS_WAY_MS);
    if (this.#awaited === id)
      toast("That notification is not in this inbox. Unless it was deleted, it will open when it comes.");
  }

  #revealAwaited() {
    const id = this.#awaited;
    if (id === "" || !this.#entries.some((item) => item.id === id)) return;
    this.#narrow("all", "");
    const key = this.#listed.find((thread) => itemsOf(thread).some((item) => item.id === id))?.key ?? "";
    this.#scroller.goTo(key);
    this.#scroller.rows.get(key)?.open();
    this.#scroller.rows.get(key)?.focus();
  }

  /**
   * Reads a document that the first release stored, which kept no reading of it.
   * @param {Item} item
   */
  #complete(item) {
    if (item.gap || item.matches > 0 || item.title !== item.name) return undefined;
    item.matches = 1; // one try is enough: Source will say what is wrong
    return this.#ready
      .then((network) => network.load(item.index))
      .then(({ bytes }) => Inspected.with(bytes, (document) => document.read(this.queries(item))))
      .then((reading) => Object.assign(item, reading))
      .then(
        () => void this.#renderSoon(),
        () => {},
      );
  }

  #completeRows = coalesce(async () => {
    for (const { thread } of this.#scroller.rows.values()) await this.#complete(thread.head);
  });

  /** @param {Item} end @returns {Item | undefined} the latest of what it ends */
  endedBy({ replaces }) {
    return this.#entries.findLast(({ id }) => replaces.includes(id));
  }

  #listFilters() {
    if (!this.#started) return;
    const listed = [...this.#subscriptions.byId.values()].slice(-LISTED_FILTERS);
    show(
      this.#filter,
      el("option", { value: "all" }, "Everything"),
      el("option", { value: "unread" }, "Unread"),
      ...listed.map((subscription) => el("option", { value: subscription.id }, nameOf(subscription).slice(0, 80))),
    );
    const chosen = inboxNotes(this.#tab).filter.get();
    this.#filter.value = String(this.#subscriptions.heirOf(Number(chosen))?.id ?? chosen);
    if (this.#filter.value === "") this.#filter.value = "all";
    this.#render();
  }

  /**
   * @param {string} filter
   * @param {string} search
   */
  #narrow(filter, search) {
    this.#awaited = "";
    this.#filter.value = filter;
    if (this.#search.value !== search) this.#search.value = search;
    if (this.#started) inboxNotes(this.#tab).filter.set(filter);
    this.#lookups.search(search.trim());
    this.#open?.close();
    this.#choose();
    this.#scroller.reset(this.#listed);
    this.#describe();
  }

  /** @returns {(item: Item) => boolean} */
  #filterTest() {
    const { value } = this.#filter;
    if (value === "all" || value === "") return () => true;
    if (value === "unread") return (item) => !item.read || (item === this.#open?.thread.head && this.#open.isOpen);
    const isChosen = (/** @type {number} */ id) => this.#subscriptions.heirOf(id)?.id === Number(value);
    return (item) => item.gap !== undefined || item.subscriptions.some(isChosen); // a gap may hide any
  }

  #choose() {
    const search = this.#search.value.trim();
    const [passes, hasWords] = [this.#filterTest(), this.#finder.test(search, this.#entries)];
    const isSought = (/** @type {Item} */ item) => hasWords(item) || this.#lookups.found.has(item.id);
    const isFollowed = (/** @type {Item} */ item) => item.subscriptions.some((id) => this.#subscriptions.heirOf(id));
    const threads = threadsOf(this.#lookups.mixInto(this.#entries, isFollowed));
    const anyOf = (/** @type {Thread} */ { head, earlier, repeats }, /** @type {typeof passes} */ test) =>
      test(head) || earlier.some(test) || repeats.some(test);
    this.#listed = threads.filter((thread) => anyOf(thread, passes) && (search === "" || anyOf(thread, isSought)));
    showUnread(threads.reduce((sum, { head }) => sum + (head.read ? 0 : 1), 0));
  }

  #render() {
    const reading = this.#open?.isOpen ? this.#open.thread.head : undefined;
    this.#choose();
    this.#scroller.show(this.#listed);
    // What is being read may no longer be true.
    const update = reading && this.#listed.find(({ earlier }) => earlier.includes(reading));
    if (update) {
      this.#scroller.goTo(update.key);
      this.#scroller.rows.get(update.key)?.open();
    }
    this.#describe();
    this.#saveGlimpse();
  }

  #renderSoon = coalesce(() => this.#render(), 2 * REDRAW_MS);

  #saveGlimpse = coalesce(() => {
    if (!this.#started) return;
    inboxNotes(this.#tab).glimpse.set(glimpseOf(this.#entries, this.#subscriptions));
  }, 3 * REDRAW_MS);

  #describe() {
    const searching = this.#search.value.trim() !== "";
    const unseen = this.#finder.lacking ? ` Still reading ${count(this.#finder.lacking, "document")}.` : "";
    const results = `${number(this.#listed.length)} found.${unseen} ${this.#lookups.words}`;
    setText(byId("search-words"), searching ? results : "");
    byId("inbox-tools").hidden = !this.#started || (this.#entries.length === 0 && this.#filter.value === "all");
    byId("no-notifications").hidden = this.#listed.length > 0 || searching;
    let words = ["Nothing yet", "Follow a few keywords, and what mentions them arrives here."];
    if (this.#subscriptions.byId.size > 0)
      words = ["Listening", "Documents that match your subscriptions arrive here."];
    if (this.#entries.length > 0) words = ["Nothing here", "Choose “Everything” above to see the rest of the inbox."];
    setText(byId("empty-title"), words[0]);
    setText(byId("empty-text"), words[1]);
  }

  /** @param {number} arrived */
  #countAbove(arrived) {
    this.#above = this.#scroller.atTop ? 0 : Math.max(0, this.#above + arrived);
    byId("newer").hidden = this.#above === 0;
    setText(byId("newer"), `${number(this.#above)} new above`);
  }

  /** @param {Card} card */
  #opened(card) {
    if (this.#open !== card) this.#open?.close();
    this.#open = card;
    this.#awaited = "";
    attempt(async () => {
      await this.#ready;
      if (card.isOpen && !document.hidden) await this.#markRead(itemsOf(card.thread));
    });
  }

  /** @param {Item[]} items */
  async #markRead(items) {
    const network = await this.#ready;
    const unread = items.filter((item) => !item.read);
    for (const item of unread) item.read = true;
    this.#render();
    await inSlices(unread, (some) => network.markRead(some.map(({ index }) => index)));
  }

  #deleteOpen() {
    const place = this.#listed.findIndex(({ key }) => key === this.#open?.thread.key);
    const neighbour = this.#listed[place + 1] ?? this.#listed[place - 1];
    const next = neighbour?.head.gap ? undefined : this.#scroller.rows.get(neighbour?.key);
    if (next) next.focus();
    else byId("inbox-heading").focus();
    return this.#delete(this.#listed.slice(place, place + 1));
  }

  /**
   * The entries stay in storage for as long as Undo is offered.
   * @param {Thread[]} threads
   */
  async #delete(threads) {
    const gone = new Set(threads.flatMap(itemsOf));
    const stored = [...gone].filter((item) => !item.bytes);
    const restoreHits = this.#lookups.hide(gone);
    inboxNotes(this.#tab).trash.update((trash) => [...trash, ...stored.map(({ index }) => index)]);
    this.#entries = this.#entries.filter((item) => !gone.has(item));
    this.#render();

    const undo = button("Undo", "", () => {});
    if (!(await toast(`Deleted ${count(threads.length, "notification")}.`, undo))) return this.#destroy(stored);
    this.#takeFromTrash(stored);
    restoreHits();
    this.#entries = [...this.#entries, ...stored].sort((a, b) => a.index - b.index);
    this.#render();
    this.#scroller.rows.get(threads[0].key)?.focus();
  }

  /** @param {Item[]} items */
  async #destroy(items) {
    const network = await this.#ready;
    await inSlices(items, (some) => network.delete(some.map(({ index }) => index)));
    this.#takeFromTrash(items);
  }

  /** @param {Item[]} items */
  #takeFromTrash(items) {
    const taken = new Set(items.map(({ index }) => index));
    inboxNotes(this.#tab).trash.update((trash) => trash.filter((index) => !taken.has(index)));
  }
}
