// Files and folders dropped anywhere on the page.

/** @import { Chosen } from "./sender.js" */
import { attempt, byId } from "./dom.js";

const natural = new Intl.Collator("en", { numeric: true }).compare;
const isHidden = (/** @type {string} */ name) => name.startsWith(".") || /^(thumbs\.db|desktop\.ini)$/i.test(name);

/**
 * A chosen folder's files as a dropped one gives them: in order, without the hidden ones.
 * @param {File[]} files
 */
export function folderFiles(files) {
  return files
    .filter((file) => !file.webkitRelativePath.split("/").slice(1).some(isHidden))
    .sort((a, b) => natural(a.webkitRelativePath, b.webkitRelativePath))
    .map((file) => ({ file, path: file.webkitRelativePath }));
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Chosen[]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const entries = [];
  for (;;) {
    /** Browsers list a folder a hundred entries at a time. @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) break;
    entries.push(...batch.filter(({ name }) => !isHidden(name)));
  }
  entries.sort((a, b) => natural(a.name, b.name));
  return (await Promise.all(entries.map(filesUnder))).flat();
}

/**
 * @param {(files: Chosen[]) => unknown} onDrop
 */
export function watchDrops(onDrop) {
  const veil = byId("drop-veil");
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  let entered = 0; // dragenter and dragleave fire for each element that the pointer crosses
  const count = (/** @type {number} */ next) => {
    entered = Math.max(0, next);
    veil.hidden = entered === 0 || document.querySelector("#builder[open]") !== null;
  };
  addEventListener("dragenter", (event) => hasFiles(event) && count(entered + 1));
  addEventListener("dragleave", (event) => hasFiles(event) && count(entered - 1));
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener(
    "drop",
    (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      count(0);
      // The items can be read only during the event.
      const dropped = [...(event.dataTransfer?.items ?? [])].map((item) => {
        const entry = item.webkitGetAsEntry();
        if (entry?.isDirectory) return filesUnder(entry);
        const file = item.getAsFile();
        return file ? [{ file, path: file.name }] : [];
      });
      attempt(async () => onDrop((await Promise.all(dropped)).flat()));
    },
    { capture: true },
  );
}
