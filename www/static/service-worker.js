// Shows system notifications for all of a browser's tabs: each document once, and
// a burst, such as the mail that waited for a tab, as one summary.

/**
 * @typedef {object} Announcement
 * @property {string} id
 * @property {string[]} replaces the ids of its earlier versions
 * @property {string} ended why it is not in force, or ""
 * @property {string} title
 * @property {string} body
 * @property {string} tab the id of the peer that has it
 * @property {string} client the page that had that peer open
 * @property {string} link opens that peer at this document
 */

const scope = /** @type {any} */ (self);
scope.importScripts("files.js", "offline.js");

const REMEMBERED = 10_000;
/** A longer burst is summed up. */
const FEW = 3;
/** A pause this long ends a burst. */
const QUIET_MS = 5000;
/** How long announcements gather: briefly at first, and longer between a summary's updates. */
const GATHER_MS = { first: 400, summary: 1500 };

/** A tab that has not answered by then is frozen, or is no page of ours. */
const ANSWER_MS = 2000;

/** Announcements take turns, so that two tabs cannot both be first. */
let turn = Promise.resolve();
/** @type {Announcement[]} */
const waiting = [];
/** The first few ids of the latest burst, its length, and when it last grew. */
let burst = { ids: /** @type {string[]} */ ([]), length: 0, grown: 0 };

scope.addEventListener("install", () => scope.skipWaiting());

scope.addEventListener("message", (/** @type {any} */ event) => {
  waiting.push({ ...event.data, client: event.source.id });
  turn = turn.then(announce).catch(reportError);
  event.waitUntil(turn);
});

async function announce() {
  if (waiting.length === 0) return;
  if (Date.now() - burst.grown > QUIET_MS) burst = { ids: [], length: 0, grown: 0 };
  await new Promise((resolve) => setTimeout(resolve, burst.length > FEW ? GATHER_MS.summary : GATHER_MS.first));
  // The browser stops an idle service worker, so its memory has to be a cache.
  const memory = await caches.open("pathcast-announced");
  const announced = new Set(await (await memory.match("ids"))?.json());
  const arrived = waiting.splice(0);
  const replaced = new Set(arrived.flatMap(({ replaces }) => replaces));
  // The end of something is news only to those who heard of its beginning.
  const heardOf = new Set(announced);
  for (const { id, replaces } of arrived) if (replaces.some((earlier) => heardOf.has(earlier))) heardOf.add(id);
  const wasHeard = (/** @type {string} */ id) => heardOf.has(id);
  const fresh = arrived
    .filter(({ id, ended }) => !replaced.has(id) && ended !== "Replaced")
    .filter(({ ended, replaces }) => !ended || replaces.some(wasHeard))
    .filter(({ id }) => !announced.has(id) && announced.add(id));
  for (const shown of await scope.registration.getNotifications()) {
    if (replaced.has(shown.tag) && !shown.data.isSummary) shown.close();
  }
  if (fresh.length === 0) return;
  burst.ids = [...burst.ids, ...fresh.map(({ id }) => id)].slice(0, FEW);
  burst.length += fresh.length;
  if (burst.length > FEW) await summarise(fresh[fresh.length - 1]);
  else for (const announcement of fresh) await notify(announcement);
  burst.grown = Date.now();
  await memory.put("ids", new Response(JSON.stringify([...announced].slice(-REMEMBERED))));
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
function notify({ id, title, body, link, tab, client }, summaryTag) {
  const data = { id, tab, client, link, isSummary: summaryTag !== undefined };
  const pictures = { icon: "icons/192.png", badge: "icons/badge.png" };
  return scope.registration.showNotification(title, { body, tag: summaryTag ?? id, data, ...pictures });
}

scope.addEventListener("notificationclick", (/** @type {any} */ event) => {
  event.notification.close();
  event.waitUntil(showDocument(event.notification.data));
});

/** @param {Pick<Announcement, "id" | "tab" | "client" | "link">} clicked */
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
