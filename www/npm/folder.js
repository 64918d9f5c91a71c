// A peer's store in Node.js: a LevelDB database, which one process can have open at a time.

import { mkdir } from "node:fs/promises";
import { join } from "node:path";

/**
 * @param {string} folder
 * @param {string} name of one network's store
 * @returns what peer/internal/storage/folder_js.go calls, or nothing if the store is in use
 */
export async function openFolder(folder, name) {
  const { ClassicLevel } = await import("classic-level");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await mkdir(join(folder, name), { recursive: true, mode: 0o700 });
  /** @type {import("classic-level").ClassicLevel<string, Uint8Array>} */
  const db = new ClassicLevel(join(folder, name), { valueEncoding: "view" });
  try {
    await db.open();
  } catch (/** @type {any} */ error) {
    if (error.cause?.code === "LEVEL_LOCKED") return undefined;
    throw error.cause ?? error;
  }
  return {
    get: (/** @type {string} */ key) => db.get(key),
    scan: (/** @type {string} */ prefix) => db.iterator({ gte: prefix, lt: `${prefix}\uffff` }).all(),
    write: (/** @type {[string, Uint8Array | null][]} */ entries) =>
      db.batch(
        entries.map(([key, value]) => (value ? { type: "put", key, value } : { type: "del", key })),
        { sync: true },
      ),
    close: () => db.close(),
  };
}
