// Starts the peer and puts the page's parts together. The controls work from
// the start: what needs the peer waits for it.

import { load } from "../loader.js";
import { open } from "../pathcast.js";
import { followAddress } from "./address.js";
import { announce, startAlerts } from "./alerts.js";
import { Builder } from "./builder.js";
import { attempt, byId, toast } from "./dom.js";
import { watchDrops } from "./drop.js";
import { Inbox } from "./inbox.js";
import { startIntro } from "./intro.js";
import { invite, startInvitations } from "./invite.js";
import { here, link } from "./link.js";
import { startMap } from "./map.js";
import { startPasting } from "./paste.js";
import { Publisher } from "./publisher.js";
import { startRecipes } from "./recipes.js";
import { showFailure, showLoading, showMoved, showStopped, watchStatus } from "./status.js";
import { Subscriptions } from "./subscriptions.js";
import { readPrefixes } from "./transfer.js";
import { showUnstored } from "./trouble.js";

/**
 * Opens the peer, and settles for less where the browser will not give all that was asked.
 * @param {import("../pathcast.js").OpenOptions} options
 * @returns {ReturnType<typeof open>}
 */
async function openPeer(options) {
  try {
    return await open(await link(), options);
  } catch (/** @type {any} */ error) {
    if (error.code === "storage" && options.persist !== false) {
      showUnstored(error);
      return openPeer({ persist: false });
    }
    if (!options.identity) throw error;
    toast("That tab is open already, so this is a new one.");
    return openPeer({});
  }
}

const opening = Promise.all([here, load(showLoading)]).then(([{ identity }]) => openPeer({ identity }));

const subscriptions = new Subscriptions(opening);
const publisher = new Publisher(opening);
const builder = new Builder(subscriptions.field, (draft) => subscriptions.propose(draft));

startRecipes((draft) => subscriptions.propose(draft));
startIntro(
  (query) => subscriptions.subscribe(query),
  (files) => publisher.publish(files),
);
startPasting((files) => publisher.publish(files));
startInvitations();
startAlerts();
startMap(opening, () => publisher.lastReceipt);

watchDrops((files) => {
  if (files.length === 0) return toast("There are no files in that.");
  if (builder.isOpen) return builder.read(files[0], files[0].name);
  publisher.publish(files);
  return byId("published-heading").scrollIntoView({ block: "nearest" });
});

byId("to-inbox").addEventListener("click", () => {
  byId("inbox-heading").scrollIntoView();
  byId("inbox-heading").focus();
});

/** @param {import("./link.js").Link} opened */
async function offerShared({ xpath, label, prefixes }) {
  if (xpath === "") return;
  const draft = { xpath, label, namespaces: await readPrefixes(prefixes) };
  subscriptions.propose(draft, "Someone has shared this subscription with you. Subscribe to follow it.");
}

function leave() {
  opening.then((network) => network.leave()).catch(() => {}); // the next start finds any fault again
  showMoved();
}

followAddress((opened) => attempt(() => offerShared(opened)), leave);

opening.then(async (network) => {
  watchStatus(network, (await here).secret !== "", invite);
  subscriptions.watch(network);
  publisher.watch(network);
  const inbox = new Inbox(network, subscriptions, (bytes, name) => builder.read(bytes, name));
  attempt(() => network.receive((arrival) => attempt(() => announce(arrival, inbox.queries(arrival)))));
  await (await load()).stopped;
  showStopped("Pathcast has stopped.", "The tab may have run out of memory. What was stored is safe: reload to go on.");
}, showFailure);
