// The number of unread notifications, wherever it shows.

import { byId } from "./dom.js";
import { number } from "./words.js";

let unreadShown = -1;

/** @param {number} unread */
export function showUnread(unread) {
  if (unread === unreadShown) return;
  unreadShown = unread;
  document.title = unread > 0 ? `(${unread}) Pathcast` : "Pathcast";
  for (const id of ["unread", "nav-unread"]) {
    Object.assign(byId(id), { hidden: unread === 0, textContent: number(unread) });
  }
  navigator.setAppBadge?.(unread).catch(() => {}); // only an installed page has a badge
}
