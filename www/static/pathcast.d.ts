/** Joins a network, and resolves once connected. Being its only member counts. */
export function join(link: Link, options?: Omit<JoinOptions, "network">): Promise<Network>;
export function join(options?: JoinOptions): Promise<Network>;

/** Like `join`, but resolves as soon as the stored state is open, and connects in the background. */
export function open(link: Link, options?: Omit<OpenOptions, "network">): Promise<Network>;
export function open(options?: OpenOptions): Promise<Network>;

/**
 * Writes a query from text such as `AI, "heat pump", -sponsored`, `San Diego, CA`, `-33.87,151.21` or
 * part of a test's name. Text that could never match is refused with `"bad-query"`.
 */
export function recipe(kind: "words" | "county" | "place" | "failures", text?: string): Promise<string>;

/** Makes a group, and returns its owner's personal link. Nothing is sent or stored. Default: the module's server. */
export function newGroup(owner: string, server?: Link): Promise<string>;

/** The address of a network's page, `#secret` included. A Share link names its network. */
export type Link = string | URL | Location;

export interface OpenOptions {
  /** If left out: the open network of the server that this module came from; the package has none. `undefined` is an error. */
  network?: Link;
  /** Keeps the stored state of two apps of one origin apart. Default: `"default"`. */
  profile?: string;
  /** In Node.js: the folder that keeps the identity, subscriptions, inbox and outbox. Without it nothing is stored. */
  data?: string;
  /** With `false` nothing is stored, and leaving cancels the subscriptions. */
  persist?: boolean;
  /** The id of one of `identities()`, to open in place of the usual choice. */
  identity?: string;
  /** In a group: share subscriptions and read marks with the person's other devices, as the page does. */
  roam?: boolean;
  /** Called while the WebAssembly program downloads, with a number from 0 to 1. */
  onProgress?: (fraction: number) => void;
}

export interface JoinOptions extends OpenOptions {
  /** Milliseconds to wait for a connection. Default: 60,000, or 10,000 if the server cannot be reached. */
  timeout?: number;
}

export interface Network extends EventTarget {
  /**
   * Resolves once every later publish will see the subscription. An equal query with equal
   * bindings attaches to the stored subscription, whose waiting notifications then arrive.
   */
  subscribe<Data = unknown>(xpath: string, handler?: Handler<Data>, options?: SubscribeOptions): Promise<Subscription>;
  /**
   * One handler for all subscriptions, in place of one each: it gets a document once, however many
   * match. Resolves on leaving. If the handler fails it rejects, and that notification waits.
   */
  receive<Data = unknown>(handler: Handler<Data>): Promise<void>;
  /** The stored subscriptions, oldest first. */
  subscriptions(): Subscription[];

  /**
   * Resolves once every matching subscriber has the document, or it is kept for them. Calls keep their order.
   * A plain object or an array goes as JSON.
   */
  publish(document: Blob | string | BufferSource | object, options?: PublishOptions): Promise<Receipt>;
  /**
   * Ends one of this author's documents by its id, or all with a key. Those who got it are told, and its holders
   * drop it. Rejects with `"not-yours"`, or with `"not-found"` if none is kept; those who got it are told even then.
   */
  withdraw(which: string | { key: string }): Promise<Receipt>;
  /** The publications that have no receipt yet, in order. */
  outbox(): Progress[];
  /** The publications that an earlier run left unfinished, and this one took up. */
  resumed(): { id: string; name: string; receipt: Promise<Receipt> }[];

  /**
   * The kept documents that match any of the queries, newest first; with no query, all. Leaving the loop ends the
   * search. If part of the history could not be asked, it throws `"partial"` after the last hit.
   */
  search<Data = unknown>(xpath?: string | string[], options?: SearchOptions): AsyncGenerator<Notification<Data>, void>;
  /** What the network's history holds. */
  catalogue(): Promise<Catalogue>;

  /** The stored notifications with their documents, oldest first. */
  inbox(): Promise<Notification[]>;
  /** The inbox past an index, gaps included and documents left out: the cheap way to list a large one. */
  entries(after?: number): Promise<Entry[]>;
  /** One notification with its document. */
  load(index: number): Promise<Notification>;
  markRead(indexes: number[], read?: boolean): void;
  delete(indexes: number[]): void;

  /** The keys of the keepers that are there and send Web Push, for `applicationServerKey`. */
  pushKeys(): Promise<string[]>;
  /** Has the keeper with a key push the headline of what waits for this peer, for the next 30 days. */
  pushTo(key: string, subscription: PushSubscription | PushSubscriptionJSON): Promise<void>;

  /** Its calls fail unless the network was joined by a personal link. */
  readonly group: Group;

  status(): Status;
  /** This peer's place in the overlay, and its share of the automaton. */
  view(): View;
  /** Every state of the network's automaton that has a key of its own. */
  survey(): Promise<Visit[]>;
  /** This browser's other identities in the network that hold something and have no open tab. */
  identities(): Promise<Identity[]>;
  /** Moves the inbox of another stored identity, which this page has opened too, into this one's. */
  absorb(other: Network): Promise<void>;

  /** Says goodbye. What is stored is kept. */
  leave(): Promise<void>;

  addEventListener<K extends keyof Events>(
    type: K,
    listener: (event: Events[K]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(
    type: string,
    listener: EventListenerOrEventListenerObject | null,
    options?: boolean | AddEventListenerOptions,
  ): void;
}

export type Role = "reader" | "publisher" | "admin";

/** A change resolves once it is stored and, unless the peer is alone or offline, once another member has it. */
export interface Group {
  /** By name, with the host if there is one. Empty outside a group. */
  members(): { name: string; role: Role | "host"; owner: boolean }[];
  /** Gives a personal link. For a member it takes the place of the old one. Default: their role, or `"reader"`. */
  invite(name: string, role?: Role): Promise<string>;
  setRole(name: string, role: Role): Promise<void>;
  remove(name: string): Promise<void>;
  /** This person's tokens for a host's routes under `/api/`. `made` is RFC 3339. */
  tokens(): Promise<{ name: string; made: string }[]>;
  /** It cannot be shown again. One that is read-only may stand in an address, as `token=TOKEN`. */
  newToken(name: string, options?: { readOnly?: boolean }): Promise<string>;
  revokeToken(name: string): Promise<void>;
  /** A token for the next ten minutes, which is listed nowhere. */
  briefToken(): string;
}

export interface Events {
  /** Something in `status()` other than a counter has changed. */
  status: CustomEvent<Status>;
  /** Notifications were lost. Gaps wait for the first listener. */
  gap: CustomEvent<Gap>;
  subscriptions: Event;
  inbox: Event;
  outbox: Event;
  members: Event;
}

/** Gets notifications one at a time, in order. If it throws or rejects, the notification is offered again. */
export type Handler<Data = unknown> = (notification: Notification<Data>) => unknown;

/** The value of each `$name` in a query. */
export type Variables = Record<string, string | number | boolean>;

export interface SubscribeOptions {
  /** Prefixes that the query uses, beyond the built-in ones, with their URIs. */
  namespaces?: Record<string, string>;
  /** The same query with other values is another subscription. */
  variables?: Variables;
  /** A name to store with the subscription. */
  label?: string;
  /** A new subscription begins with what was kept since then, oldest first. */
  since?: Time;
  /** With `false` it ends with the page. Default: `true`, unless there is a signal. */
  persist?: boolean;
  /** Cancels it. */
  signal?: AbortSignal;
}

/** Such as `"90s"`, `"2h"` or `"7d"`, or milliseconds. */
export type Length = string | number;

/** A Date, its RFC 3339 text or its number, or how far it is from now. */
export type Time = Date | Length;

export interface SearchOptions {
  namespaces?: Record<string, string>;
  variables?: Variables;
  since?: Time;
  /** Also the documents that are no longer current. */
  all?: boolean;
  signal?: AbortSignal;
}

export interface Catalogue {
  /** The latest first. `source` is `""` for documents that name none; `first` and `last` are RFC 3339. */
  kinds: { source: string; author: string; root: string; count: number; first: string; last: string }[];
  /** Part of the history could not be asked. */
  partial: boolean;
}

/** What a person would read of a document, as plain text. */
export interface Reading {
  title: string;
  summary: string;
  /** An http or https address, or `""`. */
  link: string;
  /** How many items or tests matched. The fields above are about the first. */
  matches: number;
  /** The next few items of a feed. */
  others: { title: string; link: string }[];
  /** The first few of a test report. */
  failures: { test: string; message: string; detail: string }[];
  /** Set for an alert. */
  notice?: {
    event: string;
    severity: string;
    area: string;
    instruction: string;
    expires: string;
    /** Nobody should act on it. */
    test: boolean;
    cancel: boolean;
  };
}

export interface Subscription {
  readonly id: number;
  readonly xpath: string;
  readonly namespaces: Record<string, string>;
  /** Those that the query uses. */
  readonly variables: Variables;
  readonly label: string;
  readonly confirmed: boolean;
  rename(label: string): void;
  /** Ends the subscription, unless another `subscribe` call still has its own handler on it. */
  cancel(): Promise<void>;
  /**
   * Ends a subscription that another replaces. What was published while it was active still arrives,
   * at its handler or at `receive`.
   */
  retire(): Promise<void>;
}

export interface Entry extends Reading {
  /** The place in this inbox, which only grows; 0 for a hit. */
  index: number;
  /** Names the publication, not its content. */
  id: string;
  name: string;
  /** The publisher's id: 32 hexadecimal digits. */
  from: string;
  /** The id of the person whose device the publisher is or, if `named`, their name in the group. */
  author: string;
  named: boolean;
  meta: Record<string, string>;
  key: string;
  /** RFC 3339, or `""` for never. */
  expires: string;
  /** As of this reading; `""` for a gap. What cancels or withdraws another is itself `"withdrawn"`. */
  state: "current" | "replaced" | "withdrawn" | "expired" | "";
  /** The ids of the documents that it replaces or withdraws. */
  replaces: string[];
  /** RFC 3339, by the publisher's clock. */
  published: string;
  /** RFC 3339, by this device's clock. */
  received: string;
  /** Of the document, in bytes. */
  size: number;
  /** The queries that matched. */
  matched: string[];
  /** The ids of their subscriptions, in the same order. */
  subscriptions: number[];
  /** The queries that ran past their work budget on this document, and are undecided. */
  overBudget: string[];
  read: boolean;
  /** The publisher did not know of the subscription, or this came after a later document of that publisher. */
  late: boolean;
  /** Set when the entry reports a gap, and has no document. */
  gap?: Gap;
}

export interface Notification<Data = unknown> extends Entry {
  /** The document's text, decoded when first read. */
  readonly document: string;
  /** The value of a JSON document, or `undefined` for XML. Nothing checks that it is a `Data`. */
  readonly data: Data;
  /** The publisher's original bytes. */
  bytes: Uint8Array<ArrayBuffer>;
}

export interface Gap {
  /** A hole in one publisher's sequence; an absence of over 7 days; or a full inbox. */
  reason: "lost" | "away" | "overflow";
  /** The publisher's id, or `""`. */
  from: string;
  /** How many notifications are missing, or 0 if that is unknown. */
  missing: number;
  /** RFC 3339, or `""` if unknown. */
  since: string;
  until: string;
}

export interface PublishOptions {
  /** Default: a File's name, else `"document.xml"` or `"document.json"`. */
  name?: string;
  /** It replaces this author's earlier documents with the same key. */
  key?: string;
  /** When it is no longer in force. */
  expires?: Time;
  /** How long the network keeps it. With 0 only absent subscribers can still get it. Default: `"7d"`. */
  keep?: Length;
  /** Strings that queries read by `meta(name)`. `source` says where it came from, in words. */
  meta?: Record<string, string>;
  /** Who sends each next step of the matching: the states' holders (the default), or the publisher. */
  mode?: "recursive" | "iterative";
  /** Called once the document has its place in the outbox, and as it advances. */
  onProgress?: (progress: Progress) => void;
  /** Called once the document is found well-formed and is stored, so that a reload would resume it. */
  onStored?: () => void;
}

export interface Progress {
  id: string;
  name: string;
  /** The subscribers are still being found. */
  matching: boolean;
  matched: number;
  done: number;
}

/** Counts peers, the publisher included: `matched` is `delivered` + `stored`, unless `kept` is 0. */
export interface Receipt {
  id: string;
  name: string;
  matched: number;
  delivered: number;
  stored: number;
  /** The disks that have the document. With none, nobody counts as `stored`. */
  kept: number;
  /** The publisher knew of no other member, so some subscribers may get it late. */
  alone: boolean;
  /** The slips of a feed or a test report that were repaired, in words. */
  mended: string[];
  /** The states that the matching visited. */
  trace: Visit[];
}

export interface Visit {
  /** The state as an XPath; `"/"` is the start, and `"/words(3)"` one of those for keywords. */
  state: string;
  /** The id of the peer that answered for it. */
  holder: string;
  subscriptions: number;
  /** So many states followed that the walk ended, and the whole ring decided the document instead. */
  crowded: boolean;
}

export interface Status {
  state: "joining" | "connected" | "offline";
  id: string;
  /** The id that this browser's tabs share in the network or, in a group, the person's name. */
  author: string;
  /** `""` outside a group, and after a removal. */
  role: Role | "";
  /** Open data channels. */
  links: number;
  /** Peers in the leaf set. */
  neighbours: number;
  alone: boolean;
  /** The signaling server is connected. Only newcomers need it. */
  server: boolean;
  /** What is wrong, or `""`; `detail` says it in a sentence. */
  trouble: "" | "storage" | "version" | "look-ahead" | "no-link" | "unreachable" | "in-use" | "no-key" | "removed";
  detail: string;
  /** Set if the trouble is `"storage"`. */
  reason: StorageReason | "";
  /** There is something worth keeping, and the browser would not promise to keep it. */
  evictable: boolean;
  subscriptions: number;
  /** Publications without a receipt. */
  pending: number;
  /** Entries in the inbox, how many are unread, and the index of the oldest. */
  inbox: number;
  unread: number;
  inboxOldest: number;
  /** Records held for the network, and their size. */
  records: number;
  recordBytes: number;
  /** Documents kept for the network, their size, and the RFC 3339 time of the oldest, or `""`. */
  history: number;
  historyBytes: number;
  historySince: string;
  messagesSent: number;
  messagesReceived: number;
  bytesSent: number;
  bytesReceived: number;
  /** Messages routed by key that ended here, the sum of their hops, and how many took more than one. */
  routed: number;
  hops: number;
  multiHop: number;
  /** Steps of the automaton answered here. */
  steps: number;
  recalls: number;
}

/** No room; not allowed; deleted while in use; opened by another tab meanwhile; or any other fault. */
export type StorageReason = "full" | "refused" | "deleted" | "taken" | "failed";

export interface View {
  leaves: Contact[];
  table: Contact[];
  fragments: { state: string; next: string[]; subscriptions: number }[];
}

export interface Contact {
  id: string;
  /** The slot in the routing table. */
  row: number;
  digit: number;
  /** Linked directly, not through a third peer. */
  direct: boolean;
  roundTripMs: number;
}

export interface Identity {
  id: string;
  subscriptions: number;
  /** Unread entries in its inbox, and publications without a receipt. */
  unread: number;
  pending: number;
  /** RFC 3339. */
  lastUsed: string;
}

/** What every failure rejects with. */
export interface PathcastError extends Error {
  code:
    | "bad-argument"
    | "bad-link"
    | "bad-query"
    | "bad-document"
    | "limit"
    | "load"
    | "storage"
    | "in-use"
    | "unreachable"
    | "no-link"
    | "version"
    | "look-ahead"
    | "timeout"
    | "not-found"
    | "not-yours"
    | "not-allowed"
    | "no-key"
    | "removed"
    | "partial"
    | "handler"
    | "left"
    | "stopped";
  /** Set if the code is `"storage"`. */
  reason?: StorageReason;
  /** The place in the query or document, from 1, where there is one. */
  line?: number;
  column?: number;
}
