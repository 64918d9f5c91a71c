// Starts the peer and puts the page's parts together. The controls work from
// the start: what needs the peer waits for it.

import { load } from "../loader.js";
import { open } from "../pathcast.js";
import { followAddress } from "./address.js";
import { announce, startAlerts } from "./alerts.js";
import { Builder } from "./builder.js";
import { startCatalogue } from "./catalogue.js";
import { watchClosedTabs } from "./closed-tabs.js";
import { attempt, byId, ignoreStrayClicks, toast } from "./dom.js";
import { watchDrops } from "./drop.js";
import { Inbox } from "./inbox.js";
import { keepForOffline, startInstalling } from "./install.js";
import { startIntro } from "./intro.js";
import { invite, startGroupMaking, startInvitations } from "./invite.js";
import { forgetKey } from "./keys.js";
import { here, isGroup, ownLink } from "./link.js";
import { startMap } from "./map.js";
import { startMembers } from "./members.js";
import { startNetworks } from "./networks.js";
import { startPasting } from "./paste.js";
import { Publisher } from "./publisher.js";
import { startRecipes } from "./recipes.js";
import { showFailure, showLoading, showMoved, showStopped, watchStatus } from "./status.js";
import { SubscribeForm } from "./subscribe-form.js";
import { SubscriptionList } from "./subscription-list.js";
import { Subscriptions } from "./subscriptions.js";
import { readPrefixes } from "./transfer.js";
import { showUnstored } from "./trouble.js";
import { likelyTab, noteTab } from "./visits.js";
import { Withdrawals } from "./withdraw.js";

/**
 * Opens the peer, and settles for less where the browser will not give all that was asked.
 * @param {import("../pathcast.js").OpenOptions} options
 * @returns {ReturnType<typeof open>}
 */
async function openPeer(options) {
  try {
    return await open(await ownLink(), { ...options, roam: true });
  } catch (/** @type {any} */ error) {
    if (error.code === "storage" && options.persist !== false) {
      showUnstored(error);
      return openPeer({ persist: false });
    }
    if (error.code === "bad-link") await here.then(({ secret, key }) => forgetKey(secret, key));
    if (!options.identity) throw error;
    if (error.code === "in-use") toast("That tab is open already, so this is a new one.");
    return openPeer({});
  }
}

const opening = Promise.all([here, load(showLoading)]).then(([{ identity }]) => openPeer({ identity }));

const subscriptions = new Subscriptions(opening);
const form = new SubscribeForm(subscriptions);
const builder = new Builder(form.field, (draft) => form.propose(draft));
const withdrawals = new Withdrawals(opening);
const publisher = new Publisher(opening, (id) => withdrawals.button(id));
const inbox = new Inbox(
  opening,
  subscriptions,
  (bytes, name) => builder.read(bytes, name),
  (item) => withdrawals.buttonsFor(item),
);
likelyTab().then((tab) => inbox.glimpse(tab));

new SubscriptionList(subscriptions, (subscription) => form.edit(subscription));
startRecipes((draft) => form.propose(draft));
startCatalogue(opening, subscriptions);
const tellIntro = startIntro(
  (query) => subscriptions.subscribe(query),
  (file) => publisher.publishNow(file, { keep: 0 }),
);
startPasting((file) => publisher.publish([{ file, path: file.name }]));
startInvitations();
startGroupMaking();
startAlerts(opening, reveal);
startInstalling();
startMap(opening, () => publisher.lastReceipt);
ignoreStrayClicks();

watchDrops((files) => {
  if (files.length === 0) return toast("There are no files in that.");
  if (builder.isOpen) return builder.read(files[0].file, files[0].file.name);
  return byId("publishing").hidden ? toast("A reader cannot publish. Ask an admin.") : publisher.publish(files);
});

for (const jump of byId("jumps").querySelectorAll("button")) {
  jump.addEventListener("click", () => {
    const heading = byId(jump.dataset.to ?? "");
    heading.closest("section")?.scrollIntoView();
    heading.focus({ preventScroll: true });
  });
}

/** @param {string} id of a notification */
function reveal(id) {
  for (const box of document.querySelectorAll("dialog")) box.close();
  return inbox.reveal(id);
}

/** @param {import("./link.js").Link} opened */
async function obey({ xpath, label, prefixes, document: id }) {
  if (xpath !== "") form.offerShared({ xpath, label, namespaces: await readPrefixes(prefixes) });
  if (id !== "") await reveal(id);
}

function leave() {
  publisher.halt();
  opening.then((network) => network.leave()).catch(() => {}); // the next start finds any fault again
  showMoved();
}

followAddress((opened) => attempt(() => obey(opened)), leave);

opening.then(async (network) => {
  const { id } = network.status();
  subscriptions.watch(network);
  const { secret } = await here;
  noteTab(id);
  watchStatus(network, secret, invite);
  startNetworks(network, await here);
  if (isGroup(secret)) startMembers(network, await here);
  watchClosedTabs(network, subscriptions, publisher, isGroup(secret));
  keepForOffline();
  attempt(() =>
    network.receive((arrival) => {
      tellIntro(arrival, id);
      return attempt(() => announce(arrival, inbox, id));
    }),
  );
  await (await load()).stopped;
  showStopped("Pathcast has stopped.", "The tab may have run out of memory. What was stored is safe: reload to go on.");
}, showFailure);
