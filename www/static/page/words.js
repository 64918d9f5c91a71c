// Numbers, times, peers and receipts as people read them.

/** @import { Gap, Progress, Receipt } from "../pathcast.js" */
import { el } from "./dom.js";

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} n */
export const number = (n) => numbers.format(n);

/**
 * @param {number} n
 * @param {string} one
 */
export function count(n, one, many = `${one}s`) {
  return `${number(n)} ${n === 1 ? one : many}`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1000) return `${bytes}\u00a0B`;
  return bytes < 1e6 ? `${number(Math.round(bytes / 1e3))}\u00a0kB` : `${number(bytes / 1e6)}\u00a0MB`;
}

/**
 * The time of day, with the date unless it is today's.
 * @param {string} stamp
 */
export function time(stamp) {
  const date = new Date(stamp);
  if (Number.isNaN(date.getTime())) return "an unknown time"; // a publisher's clock may say anything
  return (date.toDateString() === new Date().toDateString() ? clock : calendar).format(date);
}

/**
 * Comes from an id's last digits, in which neighbours differ.
 * @param {string} id
 */
export const hue = (id) => Number.parseInt(id.slice(-4), 16) % 360;

/**
 * @param {string} id
 * @param {string} self this tab's id
 */
export function peerTag(id, self) {
  return el("span", { class: "peer", title: id, "--hue": hue(id) }, id === self ? "this tab" : id.slice(0, 6));
}

/** @param {Receipt} receipt */
export function receiptWords({ matched, delivered, stored, alone, mended }) {
  const kept = `kept for ${number(stored)} who ${stored === 1 ? "is" : "are"} away`;
  const unstored = matched - delivered - stored;
  const parts = [
    delivered > 0 && `delivered to ${number(delivered)}`,
    stored > 0 && kept,
    unstored > 0 && `only in memory for ${number(unstored)} away`,
  ].filter(Boolean);
  const outcome = matched === 0 ? "nobody is subscribed to this" : parts.join(", ");
  const words = alone ? `${outcome} (this tab was alone, so other subscribers get it later)` : outcome;
  return mended.length > 0 ? `${words}; mended: ${mended.join("; ")}` : words;
}

/**
 * @param {Progress} progress
 * @param {boolean} connected
 */
export function progressWords({ matching, matched, done }, connected) {
  if (!connected) return "pending until this tab has joined";
  return matching ? "pending: finding subscribers…" : `pending: ${number(done)} of ${number(matched)} reached…`;
}

/**
 * @param {Gap} gap
 * @returns {[title: string, text: string]}
 */
export function gapWords({ reason, from, missing, since, until }) {
  const what = missing > 0 ? `${count(missing, "document")} missed` : "Documents may have been missed";
  const period = since && until ? ` between ${time(since)} and ${time(until)}` : "";
  const why = {
    away: `This tab was closed for more than 7 days. What was published${period || " early in that time"} is not covered.`,
    overflow: `The inbox was full, so the oldest that had not been shown${period} were dropped.`,
    lost: `No member still has what ${from.slice(0, 6)} published for you${period}. Ask them to publish it again.`,
  };
  return [`Gap: ${what.toLowerCase()}`, why[reason]];
}
