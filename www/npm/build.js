// Bundlers know this way to name a file, and copy it.
export const wasm = { url: new URL("./pathcast.wasm", import.meta.url), size: 0 };

export const server = undefined;
