// What the tests of absence do in a tab, through pathcast.js alone.

/** Opens the network of a link, without waiting to be connected. */
async function enter(link) {
  const { open } = await import(new URL("pathcast.js", link));
  window.network = await open(link);
}

/** The names in the inbox, oldest first, with "(late)" and "(gap)". */
async function inbox() {
  const entries = await network.entries();
  return entries.map((entry) => (entry.gap ? "(gap)" : entry.name + (entry.late ? "(late)" : ""))).join(" ");
}

/** Sets the clock of this page, but not of the server, so many hours ahead. */
function setClock(hours) {
  window.TrueDate ??= Date;
  const now = () => TrueDate.now() + hours * 3_600_000;
  window.Date = class extends TrueDate {
    static now = now;
    constructor(...parts) {
      super(...(parts.length > 0 ? parts : [now()]));
    }
  };
}

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Opens the database of this profile's one identity. */
async function database() {
  const { name } = (await indexedDB.databases()).find(({ name }) => /\|[0-9a-f]{32}$/.test(name));
  return settled(indexedDB.open(name));
}

/** Returns all that the identity has stored, as JSON can hold it. */
async function backUp() {
  const db = await database();
  const [table] = db.objectStoreNames;
  const store = db.transaction(table).objectStore(table);
  const [keys, values] = await Promise.all([settled(store.getAllKeys()), settled(store.getAll())]);
  db.close();
  const entries = Object.fromEntries(keys.map((key, i) => [key, values[i].toBase64()]));
  return { name: db.name, version: db.version, table, entries };
}

/** Puts a backup in place of its database. */
async function restore({ name, version, table, entries }) {
  await settled(indexedDB.deleteDatabase(name));
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    const store = opening.result.createObjectStore(table);
    for (const [key, value] of Object.entries(entries)) store.put(Uint8Array.fromBase64(value), key);
  };
  (await settled(opening)).close();
}

/** Keeps the peer from hearing that its writes have ended, until resumeStorage. */
function stallStorage() {
  const { transaction } = IDBDatabase.prototype;
  const held = [];
  IDBDatabase.prototype.transaction = function (...parts) {
    const begun = transaction.apply(this, parts);
    const hold = (event) => {
      event.stopImmediatePropagation();
      held.push(begun);
    };
    begun.addEventListener("complete", hold, { once: true });
    return begun;
  };
  window.resumeStorage = () => {
    IDBDatabase.prototype.transaction = transaction;
    for (const begun of held) begun.dispatchEvent(new Event("complete"));
  };
}
