// Where this browser has been. It is read before the program has loaded, and so before the link is understood.

import { Note } from "./memory.js";

/** The latest first, with the peer of the tab that was last in use there. */
export const visits = new Note(
  `visits${location.pathname.replace(/[^/]*$/, "")}`,
  /** @type {{secret: string, tab: string, time: string}[]} */ ([]),
);

// An installed page is started at its plain address, and goes on in the network that it was last in.
const launched = matchMedia("(display-mode: standalone)").matches && document.referrer === "" && history.state === null;
const lastSecret = visits.get()[0]?.secret;
if (launched && location.hash === "" && lastSecret) history.replaceState(null, "", `#${lastSecret}`);

/** @param {string} tab the id of the peer that this tab has opened, and will open again after a reload */
export function noteTab(tab) {
  history.replaceState({ tab }, "");
}

/** @returns {Promise<string>} the id of the peer that this tab will most likely open, or "" */
export async function likelyTab() {
  if (history.state?.tab) return history.state.tab;
  const secret = location.hash.slice(1).split("&")[0];
  const tab = visits.get().find((visit) => visit.secret === secret)?.tab ?? "";
  const { held = [] } = (await navigator.locks?.query().catch(() => undefined)) ?? {};
  return held.some(({ name }) => name?.endsWith(tab)) ? "" : tab;
}
