// The part of the service worker that keeps the page's files, for when the server is out of reach.
// The server always comes first, so a reload gets its newest version.

{
  const scope = /** @type {any} */ (self);
  /** From files.js, which the server writes. @type {{version: string, names: string[]}} */
  const files = scope.pageFiles;
  const CACHES = `pathcast-files ${scope.registration.scope} `;
  const addresses = files.names.map((name) => new URL(name, scope.registration.scope).href);
  /** A connection that is all but dead never fails. */
  const PATIENCE_MS = 4000;
  /** After one failure the rest of that load does not wait for the server, and so is of one version. */
  const SHUNNED_MS = 10_000;
  let shunnedUntil = 0;

  const kept = () => caches.open(CACHES + files.version);

  scope.addEventListener("install", (/** @type {any} */ event) => {
    event.waitUntil(kept().then((cache) => cache.addAll(addresses)));
  });

  scope.addEventListener("activate", (/** @type {any} */ event) => {
    const isOld = (/** @type {string} */ name) => name.startsWith(CACHES) && name !== CACHES + files.version;
    event.waitUntil(caches.keys().then((names) => Promise.all(names.filter(isOld).map((name) => caches.delete(name)))));
  });

  scope.addEventListener("fetch", (/** @type {any} */ event) => {
    const { request } = event;
    const isPage = request.mode === "navigate";
    const address = isPage ? request.url.replace(/(index\.html)?([?#].*)?$/, "") : request.url;
    if (request.method !== "GET" || !addresses.includes(address)) return;
    if (isPage) shunnedUntil = 0;
    event.respondWith(answer(request, address));
  });

  /**
   * @param {Request} request
   * @param {string} address
   */
  async function answer(request, address) {
    const copy = await (await kept()).match(address, { ignoreVary: true });
    if (!copy) return fetch(request);
    if (address.includes("?v=") || Date.now() < shunnedUntil) return copy;
    /** @type {Response | undefined} */
    const response = await Promise.race([
      fetch(request).catch(() => undefined),
      new Promise((resolve) => setTimeout(resolve, PATIENCE_MS)),
    ]);
    if (response && response.status < 500) return response; // else a proxy says that the server is down
    shunnedUntil = Date.now() + SHUNNED_MS;
    return copy;
  }
}
