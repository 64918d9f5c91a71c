// The server replaces this file with one that names the build by its hash, so
// that browsers can keep it for good, and gives its size for the progress bar.
export const wasm = { url: "pathcast.wasm", size: 0 };
