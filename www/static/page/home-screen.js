// An iPhone alerts only for a page on its Home Screen, which has storage of its own.

import { restate } from "./address.js";
import { byId, dialog } from "./dom.js";
import { here, link, ownLink } from "./link.js";

export const isBareIPhone = /** @type {any} */ (navigator).standalone === false && !("Notification" in window);

const box = dialog("home-screen");
box.addEventListener("close", async () => restate(await link()));

/** The installed page starts at the address of the moment, so for that moment it has the person's key. */
export async function explainHomeScreen() {
  byId("home-screen-after").textContent = (await here).key
    ? "You are the same person there, with your subscriptions and inbox."
    : "It is in this network, with subscriptions of its own. Export and Import bring these along.";
  restate(await ownLink());
  box.showModal();
}
