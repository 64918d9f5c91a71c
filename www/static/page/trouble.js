// What the page says of each kind of trouble, and what to do about it.

/** @import { PathcastError, Status } from "../pathcast.js" */
/** @import { Notice } from "./notices.js" */
import { moveTo } from "./address.js";
import { button, byId, explain } from "./dom.js";
import { linkTo, readLink } from "./link.js";
import { reloadButton, setNotice } from "./notices.js";

const ALLOW_STORAGE = "Allow this site to store data (a private window may not)";

/**
 * @param {Status} status
 * @returns {Notice | undefined}
 */
export function troubleNotice({ trouble, reason, detail, state, alone, links }) {
  switch (trouble) {
    case "unreachable":
      if (!navigator.onLine) {
        return {
          tone: "warn",
          title: "This device is offline.",
          text: `What you publish waits in this tab until the connection is back${links > 0 ? ", unless a link to another member still works" : ""}.`,
        };
      }
      return {
        tone: "warn",
        title: "The server is unreachable.",
        text:
          state === "connected" && !alone
            ? "The tabs that are here carry on without it, but nobody new can join. Keep this tab open: it keeps trying."
            : "It is needed to find other members. Check your connection, or ask whoever runs it. This tab keeps trying.",
      };
    case "no-link":
      return {
        tone: "bad",
        title: "No link to another member could be opened.",
        text: "A firewall, a VPN or an extension may be blocking WebRTC. Try another connection, or ask whoever runs the server to turn on its TURN relay. This tab keeps trying.",
      };
    case "version":
      return {
        tone: "bad",
        title: "This network runs another version of Pathcast.",
        text: `${explain(detail)} Reload to get the newest version, and ask the others to do the same.`,
        actions: [reloadButton()],
      };
    case "look-ahead":
      return {
        tone: "bad",
        title: "This link does not fit the network.",
        text: `${explain(detail)} Ask a member for the link, and copy all of it.`,
      };
    case "no-key":
      return keyNotice();
    case "removed":
      return {
        ...keyNotice(),
        title: "This link is no longer good.",
        text: "An admin has removed you from the group, or has made you a new link. Nothing more arrives here.",
      };
    case "in-use":
      return takenNotice();
    case "storage":
      return storageNotice(reason, detail);
    default:
      return undefined;
  }
}

/** An installed page has no address bar to paste a link into. @returns {Notice} */
export function keyNotice() {
  const enter = async () => {
    const text = prompt("Paste your personal link:");
    if (!text) return;
    const { secret, key } = await readLink(text);
    if (!key) throw new Error("that is not a personal link, which has &key= in it");
    moveTo(linkTo(secret, { key }));
  };
  return {
    tone: "bad",
    title: "This is a group, for its members.",
    text: "Open your personal link, or ask an admin for one.",
    actions: [button("Enter a link", "", enter)],
  };
}

/** @param {PathcastError} error why the store could not be opened, so that the peer runs without one */
export function showUnstored({ reason = "failed", message }) {
  const { title } = storageNotice(reason, message);
  const cause =
    { full: "Free some space", refused: ALLOW_STORAGE }[String(reason)] ?? `${explain(message)} Wait a moment`;
  const text = `This tab works, but forgets its subscriptions and inbox when it closes. ${cause}, then reload.`;
  setNotice("storage", { tone: "warn", title, text, actions: [reloadButton()] });
}

/**
 * @param {Status["reason"]} reason
 * @param {string} detail
 * @returns {Notice}
 */
function storageNotice(reason, detail) {
  const meanwhile = "Until then this tab takes nothing new, and other members keep its documents.";
  switch (reason) {
    case "full":
      return {
        tone: "warn",
        title: "The browser has no room for more.",
        text: `Delete notifications that you have read, or free some space on this device. ${meanwhile}`,
      };
    case "refused":
      return { tone: "warn", title: "This browser refuses to store data.", text: `${ALLOW_STORAGE}. ${meanwhile}` };
    case "deleted":
      return {
        tone: "bad",
        title: "The browser has deleted this tab’s data.",
        text: "Its inbox is gone, and it can take nothing new. To keep the subscriptions, export them, reload and import them.",
        actions: [button("Export subscriptions", "", () => byId("export").click()), reloadButton()],
      };
    case "taken":
      return takenNotice();
    default:
      return {
        tone: "warn",
        title: "The browser’s storage has failed.",
        text: `${explain(detail)} This tab keeps trying. If that does not help, reload.`,
        actions: [reloadButton()],
      };
  }
}

/** @returns {Notice} */
function takenNotice() {
  return {
    tone: "bad",
    title: "Another tab has taken over this identity.",
    text: "Close this tab, or reload it to join afresh.",
    actions: [reloadButton()],
  };
}
