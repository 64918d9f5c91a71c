// The page's link. Go reads it, as it does for the commands, so what it says is
// known once the program has loaded; internal/codec/pagelink has the grammar.

import { called, load } from "../loader.js";
import { chooseKey } from "./keys.js";
import "./visits.js"; // which may first complete the address

/**
 * @typedef {object} Link
 * @property {string} secret "" for the open network
 * @property {string} key a person's in a group, or ""
 * @property {boolean} loopback it works only on this device
 * @property {string} xpath of a subscription that it offers, or ""
 * @property {string} label of that subscription
 * @property {string} prefixes of that subscription, one a line
 * @property {string} identity that it asks to open, or ""
 * @property {string} document the id of a notification that it asks to show, or ""
 * @property {string} example the mark of an introduction that another tab has begun, or ""
 */

/** Unlike location.href, it has no # left over from a secret that the user has deleted. */
export const address = () => `${location.origin}${location.pathname}${location.search}${location.hash}`;

/**
 * @param {string} text
 * @returns {Promise<Link>}
 */
export async function readLink(text) {
  return called((await load()).exports.readLink, text);
}

export const firstAddress = address();

/** The link with which the page started. Its network is the tab's until the page starts again. */
export const here = readLink(firstAddress).then((link) =>
  isGroup(link.secret) ? { ...link, key: chooseKey(link.secret, link.key) } : link,
);

/** @param {string} secret */
export const isGroup = (secret) => secret.startsWith("group.");

/**
 * @param {string} secret
 * @param {Record<string, string>} [request]
 */
export function linkTo(secret, request = {}) {
  const fragment = [secret, new URLSearchParams(request).toString()].join("&").replace(/&$/, "");
  return `${location.origin}${location.pathname}${location.search}${fragment && `#${fragment}`}`;
}

/**
 * A link to this tab's network, which is safe to share with its members.
 * @param {Record<string, string>} [request]
 */
export async function link(request) {
  return linkTo((await here).secret, request);
}

/** The link by which this tab joins. In a group it is a person's own. */
export async function ownLink() {
  const { secret, key } = await here;
  return linkTo(secret, key ? { key } : {});
}

/** 128 random bits, in the characters that a secret may have. */
export function newSecret() {
  const base64 = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(16))));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
