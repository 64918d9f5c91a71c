// The page's address: #SECRET names the network, and &NAME=VALUE after it asks
// the page to do something. Both stay in the fragment, which no server sees.

const split = (/** @type {string} */ hash) => /^#?([^&]*)&?(.*)$/s.exec(hash)?.slice(1) ?? ["", ""];

export const [secret] = split(location.hash);

/**
 * @param {Record<string, string>} [request]
 * @param {string} [network] a secret, or "" for the open network
 */
export function link(request = {}, network = secret) {
  const fragment = [network, new URLSearchParams(request).toString()].join("&").replace(/&$/, "");
  return `${location.origin}${location.pathname}${location.search}${fragment && `#${fragment}`}`;
}

/** Returns what the address asks for, and takes it out, so that a reload does not ask again. */
export function takeRequest() {
  const [, request] = split(location.hash);
  if (request) history.replaceState(null, "", link());
  return new URLSearchParams(request);
}

/**
 * Follows changes to the address. Another secret is another network, and needs a new start.
 * @param {(request: URLSearchParams) => void} onRequest
 */
export function followAddress(onRequest) {
  addEventListener("hashchange", () => {
    const [next, request] = split(location.hash);
    if (next === secret && !new URLSearchParams(request).has("identity")) onRequest(takeRequest());
    else location.reload();
  });
}

/** 128 random bits, in the characters that a secret may have. */
export function newSecret() {
  const base64 = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(16))));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export const onlyThisDevice = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(location.hostname);
