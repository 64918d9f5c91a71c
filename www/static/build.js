// The server replaces this file with one that names the build by its hash, so
// that browsers can keep it for good, and gives its size for the progress bar.
export const wasm = { url: new URL("pathcast.wasm", import.meta.url), size: 0 };

/** The package has a file of its own, with none. @type {URL | undefined} */
export const server = new URL(".", import.meta.url);
