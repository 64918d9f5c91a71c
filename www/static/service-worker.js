// Shows system notifications for all of a browser's tabs, each document once.
// It takes no part in loading the page.

const scope = /** @type {any} */ (self);
const REMEMBERED = 1000;

/** Announcements take turns, so that two tabs cannot both be first. */
let turn = Promise.resolve();

scope.addEventListener("install", () => scope.skipWaiting());

scope.addEventListener("message", (/** @type {any} */ event) => {
  turn = turn.then(() => announce(event.data, event.source.id)).catch(reportError);
  event.waitUntil(turn);
});

/**
 * @param {{id: string, title: string, body: string, link: string}} announcement
 * @param {string} tab
 */
async function announce({ id, title, body, link }, tab) {
  // The browser stops an idle service worker, so its memory has to be a cache.
  const announced = await caches.open("pathcast-announced");
  const key = `announced/${encodeURIComponent(id)}`;
  if (await announced.match(key)) return;
  await scope.registration.showNotification(title, { body, tag: id, icon: "icon.svg", data: { tab, link } });
  await announced.put(key, new Response());
  for (const old of (await announced.keys()).slice(0, -REMEMBERED)) await announced.delete(old);
}

scope.addEventListener("notificationclick", (/** @type {any} */ event) => {
  const { tab, link } = event.notification.data;
  event.notification.close();
  event.waitUntil(
    scope.clients.get(tab).then((/** @type {any} */ client) => client?.focus() ?? scope.clients.openWindow(link)),
  );
});
