// Shows system notifications for all of a browser's tabs, and for a keeper while they are
// closed: each document once, and a burst, such as the mail that waited, as one summary.

/**
 * @typedef {object} Announcement
 * @property {string} id
 * @property {string[]} replaces the ids of its earlier versions
 * @property {string} ended why it is not in force, or ""
 * @property {string} title
 * @property {string} body
 * @property {string} tab the id of the peer that has it
 * @property {string} [client] the page that had that peer open; none if it was pushed
 * @property {number} [more] documents that it stands for too
 * @property {string[]} [moreIds] those of the latest of them
 */

const scope = /** @type {any} */ (self);
scope.importScripts("files.js", "offline.js");

const REMEMBERED = { ids: 10_000, titles: 200 };
/** A longer burst is summed up. */
const FEW = 3;
/** A pause this long ends a burst. A keeper sends a summary every 5 s. */
const QUIET_MS = { page: 5000, pushed: 12_000 };
/** How long announcements gather: briefly at first, and longer between a summary's updates. */
const GATHER_MS = { first: 400, summary: 1500 };

/** A tab that has not answered by then is frozen, or is no page of ours. */
const ANSWER_MS = 2000;

/** Announcements take turns, so that two tabs cannot both be first. */
let turn = Promise.resolve();
/** @type {Announcement[]} */
const waiting = [];
/** The first few ids of the latest burst, its length, the updates that it leaves out, and when it last grew. */
let burst = { ids: /** @type {string[]} */ ([]), length: 0, updates: 0, grown: 0 };

let shownCount = 0;

scope.addEventListener("install", () => scope.skipWaiting());

/** @param {Announcement} announcement */
function take(announcement) {
  waiting.push({ ...announcement, replaces: announcement.replaces.map(brief) });
  turn = turn.then(announce).catch(reportError);
  return turn;
}

scope.addEventListener("message", (/** @type {any} */ event) => {
  event.waitUntil(take({ ...event.data, client: event.source.id }));
});

scope.addEventListener("push", (/** @type {any} */ event) => {
  const before = shownCount;
  event.waitUntil(take(event.data.json()).then(() => (shownCount === before ? showNothing() : undefined)));
});

/** Browsers end the subscription of a site that takes a push and shows nothing, as it must for a repeat. */
async function showNothing() {
  await scope.registration.showNotification("Pathcast", { tag: "nothing", silent: true, data: {} });
  for (const shown of await scope.registration.getNotifications({ tag: "nothing" })) shown.close();
}

/** The browser stops an idle service worker, so its memory has to be a cache. The page writes its networks there. */
const memory = {
  open: () => caches.open("pathcast-announced"),
  get: async (/** @type {string} */ name) => (await (await memory.open()).match(name))?.json(),
  set: async (/** @type {string} */ name, /** @type {unknown} */ value) =>
    (await memory.open()).put(name, Response.json(value)),
};

/** A push has little room. */
const brief = (/** @type {string} */ id) => id.slice(0, 16);

async function announce() {
  if (waiting.length === 0) return;
  if (Date.now() - burst.grown > (waiting[0].more ? QUIET_MS.pushed : QUIET_MS.page))
    burst = { ids: [], length: 0, updates: 0, grown: 0 };
  await new Promise((resolve) => setTimeout(resolve, burst.length > FEW ? GATHER_MS.summary : GATHER_MS.first));
  const announced = new Set(((await memory.get("ids")) ?? []).map(brief));
  const titles = new Map(await memory.get("titles"));
  const rung = new Set(titles.keys());
  const hasRung = (/** @type {string} */ id) => rung.has(id);
  const arrived = waiting.splice(0);
  const replaced = new Set(arrived.flatMap(({ replaces }) => replaces));
  // The end of something is news only to those who heard of its beginning.
  const heardOf = new Set(announced);
  const wasHeard = (/** @type {string} */ id) => heardOf.has(id);
  for (const { id, replaces } of arrived) if (replaces.some(wasHeard)) heardOf.add(brief(id));
  const fresh = arrived
    .filter(({ id, ended }) => !replaced.has(brief(id)) && ended !== "Replaced")
    .filter(({ ended, replaces }) => !ended || replaces.some(wasHeard))
    .filter(({ id }) => !announced.has(brief(id)) && announced.add(brief(id)));
  for (const shown of await scope.registration.getNotifications()) {
    if (replaced.has(brief(shown.tag)) && !shown.data.isSummary) shown.close();
  }
  if (fresh.length === 0) return;
  for (const each of fresh) {
    // A cancellation may not say what it ends, and a keeper has no inbox to look in.
    const original = each.replaces.map((id) => titles.get(id)).find(Boolean);
    if (each.ended && original && !each.client) each.title = `${each.ended}: ${original}`;
    titles.set(brief(each.id), each.title);
    for (const id of each.moreIds ?? []) announced.add(id);
  }
  // What has become of an alert that rang must not hide in a summary.
  const updates = fresh.filter(({ replaces, more }) => !more && replaces.some(hasRung) && burst.updates++ < FEW);
  const news = fresh.filter((each) => !updates.includes(each));
  for (const { more = 0 } of news) burst.length += 1 + more;
  burst.ids = [...burst.ids, ...news.map(({ id }) => id)].slice(0, FEW);
  const isSummed = news.length > 0 && (burst.length > FEW || news.some(({ more }) => more));
  if (isSummed) await summarise(news[news.length - 1]);
  for (const announcement of isSummed ? updates : fresh) await notify(announcement);
  burst.grown = Date.now();
  await memory.set("ids", [...announced].slice(-REMEMBERED.ids));
  await memory.set("titles", [...titles].slice(-REMEMBERED.titles));
}

/**
 * Takes the place of the burst's first notification, which makes no new sound.
 * @param {Announcement} latest
 */
async function summarise(latest) {
  const [id, ...others] = burst.ids;
  for (const shown of await scope.registration.getNotifications()) if (others.includes(shown.tag)) shown.close();
  const title = `${burst.length.toLocaleString("en")} new documents`;
  await notify({ ...latest, title, body: `The latest: ${latest.title}` }, id);
}

/**
 * @param {Announcement} announcement
 * @param {string} [summaryTag]
 */
async function notify({ id, title, body, tab, client }, summaryTag) {
  const network = (await memory.get(`network/${tab}`)) ?? `${scope.registration.scope}#`;
  const link = `${network}&${new URLSearchParams({ identity: tab, open: id })}`;
  const data = { id, tab, client, link, isSummary: summaryTag !== undefined };
  shownCount++;
  const pictures = { icon: "icons/192.png", badge: "icons/badge.png" };
  return scope.registration.showNotification(title, { body, tag: summaryTag ?? id, data, ...pictures });
}

scope.addEventListener("notificationclick", (/** @type {any} */ event) => {
  event.notification.close();
  event.waitUntil(showDocument(event.notification.data));
});

/** @param {Pick<Announcement, "id" | "tab" | "client"> & {link: string}} clicked */
async function showDocument({ id, tab, client, link }) {
  const ask = (/** @type {any} */ page) =>
    new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data: isThatTab }) => (isThatTab ? resolve(page) : reject());
      setTimeout(reject, ANSWER_MS);
      page.postMessage({ id, tab }, [port2]);
    });
  const pages = await scope.clients.matchAll({ type: "window", includeUncontrolled: true });
  // A reload makes another client of a tab, so all are asked. One that is frozen answers only once it has the focus.
  const answering = Promise.any(pages.map(ask)).catch(() => undefined);
  const page = pages.find((/** @type {any} */ each) => each.id === client) ?? (await answering);
  await (page?.focus() ?? scope.clients.openWindow(link));
}
