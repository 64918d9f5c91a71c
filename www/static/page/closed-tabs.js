// Points out what closed tabs hold, and moves it into this one.

/** @import { Identity, Network } from "../pathcast.js" */
/** @import { Publisher } from "./publisher.js" */
/** @import { Sender } from "./sender.js" */
/** @import { Subscriptions } from "./subscriptions.js" */
import { open } from "../pathcast.js";
import { button, coalesce, pause, toast } from "./dom.js";
import { inboxNotes } from "./inbox-notes.js";
import { ownLink } from "./link.js";
import { forgetTab } from "./memory.js";
import { setNotice } from "./notices.js";
import { ledgerOf } from "./sender.js";
import { keyOf, notesOf } from "./subscriptions.js";
import { count, number } from "./words.js";

/** Nothing says that a tab has crashed, or that mail for it has stopped coming. */
const LOOK_AGAIN_MS = 15_000;
const QUIET_MS = 20_000;

/**
 * @param {Network} network
 * @param {Subscriptions} subscriptions
 * @param {Publisher} publisher
 * @param {boolean} roaming every tab has all the subscriptions and their mail, so only unsent documents matter
 */
export function watchClosedTabs(network, subscriptions, publisher, roaming) {
  /** @type {string[]} */
  let listed = [];
  const update = coalesce(async () => {
    const closed = await network.identities().catch(() => []); // refused storage has a notice of its own
    const idle = closed.filter((identity) => !roaming || unsentOf(identity) > 0);
    for (const id of listed) if (!idle.some((identity) => identity.id === id)) setNotice(`tab ${id}`, undefined);
    listed = idle.map(({ id }) => id);
    for (const identity of idle) {
      const move = button("Move it here", "", async () => {
        setNotice(`tab ${identity.id}`, undefined);
        await moveHere(identity.id, network, subscriptions, publisher).finally(update);
      });
      setNotice(`tab ${identity.id}`, { tone: "", ...describe(identity), actions: [move] });
    }
  });
  // A tab that opens or closes changes the neighbours. It says goodbye before it lets go of its identity.
  let neighbours = network.status().neighbours;
  network.addEventListener("status", ({ detail }) => {
    if (detail.neighbours !== neighbours) for (const delay of [300, 1500, 5000]) setTimeout(update, delay);
    neighbours = detail.neighbours;
  });
  addEventListener("focus", update);
  setInterval(() => document.hidden || update(), LOOK_AGAIN_MS);
  update();
}

/** @param {Identity} identity */
function unsentOf({ id, pending }) {
  const { next, end } = ledgerOf(id).get();
  return pending + end - next.file;
}

/** @param {Identity} identity */
function describe(identity) {
  const { id, subscriptions, unread } = identity;
  const [names, unsent] = [notesOf(id).names.get(), unsentOf(identity)];
  const holdings = [
    subscriptions > 0 && count(subscriptions, "subscription"),
    `${number(unread)} unread`,
    unsent > 0 && `${number(unsent)} still to publish`,
  ].filter(Boolean);
  const more = subscriptions > names.length ? " and more" : "";
  const follows = names.length > 0 ? `It follows ${names.map((name) => `“${name}”`).join(", ")}${more}. ` : "";
  return {
    title: `A closed tab has ${holdings.join(", ")}.`,
    text: subscriptions > 0 ? `${follows}What comes for it waits for 7 days.` : "",
  };
}

/**
 * Opens the other tab's peer beside this one's. Each thing leaves it only when it is safe here,
 * so an interrupted move can be taken up again.
 * @param {string} identity
 * @param {Network} network
 * @param {Subscriptions} subscriptions
 * @param {Publisher} publisher
 */
async function moveHere(identity, network, subscriptions, publisher) {
  const other = await open(await ownLink(), { identity }).catch((error) => {
    throw ["in-use", "not-found"].includes(error.code) ? new Error("that tab is no longer closed") : error;
  });
  try {
    other.delete(inboxNotes(identity).trash.get());
    const sender = await publisher.resume(other);
    const [theirs, ours] = [other.subscriptions(), new Set((await subscriptions.listed()).keys())];
    const adding = theirs.map((each) => subscriptions.subscribe(ours.has(keyOf(each)) ? { ...each, label: "" } : each));
    const confirmed = Promise.all(adding);
    confirmed.catch(() => {}); // it is awaited below; offline, the inbox need not wait for it
    await pause(0);
    await network.absorb(other);
    const added = await confirmed;
    await Promise.all(theirs.map((subscription) => subscription.retire()));
    if (!notesOf(identity).renewed.get()) await subscriptions.renew(added);
    toast("The closed tab’s subscriptions and inbox are here now.");
    await drain(other, network, sender);
    forgetTab(identity);
  } finally {
    await other.leave();
  }
}

/**
 * Moves the mail that waited for the other peer as it comes, until that has nothing left to send or take.
 * @param {Network} other
 * @param {Network} network
 * @param {Sender} sender of the other's files
 */
async function drain(other, network, sender) {
  let stirred = true;
  const absorb = coalesce(() => network.absorb(other));
  other.addEventListener("inbox", () => {
    stirred = true;
    if (other.status().inbox > 0) absorb();
  });
  for (absorb(); stirred; ) {
    stirred = false;
    await pause(QUIET_MS);
    const { state, pending, inbox } = other.status();
    stirred ||= state !== "connected" || pending + inbox > 0 || !sender.isIdle;
  }
}
