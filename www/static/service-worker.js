// Shows system notifications for all of a browser's tabs: each document once, and
// a burst, such as the mail that waited for a tab, as one summary.
// It takes no part in loading the page.

/** @typedef {{id: string, title: string, body: string, link: string, tab: string}} Announcement */

const scope = /** @type {any} */ (self);
const REMEMBERED = 10_000;
/** A longer burst is summed up. */
const FEW = 3;
/** A pause this long ends a burst. */
const QUIET_MS = 5000;
/** How long announcements gather: briefly at first, and longer between a summary's updates. */
const GATHER_MS = { first: 400, summary: 1500 };

/** Announcements take turns, so that two tabs cannot both be first. */
let turn = Promise.resolve();
/** @type {Announcement[]} */
const waiting = [];
/** The first few ids of the latest burst, its length, and when it last grew. */
let burst = { ids: /** @type {string[]} */ ([]), length: 0, grown: 0 };

scope.addEventListener("install", () => scope.skipWaiting());

scope.addEventListener("message", (/** @type {any} */ event) => {
  waiting.push({ ...event.data, tab: event.source.id });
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
  const fresh = waiting.splice(0).filter(({ id }) => !announced.has(id) && announced.add(id));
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
  await notify({ ...latest, id, title, body: `The latest: ${latest.title}` });
}

/** @param {Announcement} announcement */
function notify({ id, title, body, link, tab }) {
  return scope.registration.showNotification(title, { body, tag: id, icon: "icon.svg", data: { tab, link } });
}

scope.addEventListener("notificationclick", (/** @type {any} */ event) => {
  const { tab, link } = event.notification.data;
  event.notification.close();
  event.waitUntil(
    scope.clients.get(tab).then((/** @type {any} */ client) => client?.focus() ?? scope.clients.openWindow(link)),
  );
});
