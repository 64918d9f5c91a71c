// Makes the page an app: it can be installed, and its files are kept for when the server is out of reach.

import { byId, onClick } from "./dom.js";

export const registerWorker = () => navigator.serviceWorker.register("service-worker.js");

export function startInstalling() {
  // An iPhone gives an installed page storage of its own, so only the address can tell it the network.
  // With no start_url it takes the one in use. Elsewhere that would show the secret to the browser's maker.
  if ("standalone" in navigator) byId("manifest", HTMLLinkElement).href = "home-screen.webmanifest";

  /** @type {any} */
  let offer;
  addEventListener("beforeinstallprompt", (event) => {
    offer = event;
    byId("install").hidden = false;
  });
  onClick("install", () => {
    byId("install").hidden = true;
    return offer.prompt();
  });
}

/** Call it once the page has loaded, so that the files come from the browser's cache. */
export function keepForOffline() {
  if ("serviceWorker" in navigator) registerWorker().catch(() => {}); // the page works without
}
