// The connection's state in the header and the footer, and the notices that follow it.

/** @import { Network, Status } from "../pathcast.js" */
import { button, byId, coalesce, explain, REDRAW_MS, setText, show } from "./dom.js";
import { isGroup } from "./link.js";
import { reloadButton, setNotice } from "./notices.js";
import { keyNotice, troubleNotice } from "./trouble.js";
import { count } from "./words.js";

const KINDS = {
  open: {
    about: "An open network: anyone who opens this page can join.",
    readers: "Anyone who opens this page",
    alone: "Until another tab or device joins, what you publish reaches only this tab.",
  },
  private: {
    about: "A private network: only those with its link can join.",
    readers: "Whoever has this network’s link",
    alone:
      "This network is private: only those who have its link can join. If you expected others, check that the link is complete.",
  },
  group: {
    about: "A group: only those with a personal link can join.",
    readers: "Every member of this group",
    alone: "Documents pass between members when they are here together.",
  },
};

/** @param {number} fraction */
export function showLoading(fraction) {
  byId("loading", HTMLProgressElement).value = fraction;
  setText(byId("status"), `Loading… ${Math.floor(fraction * 4) * 25}%`);
}

/** @param {any} error why the peer could not start */
export function showFailure(error) {
  if (error.code === "no-key") {
    const { title, text, actions } = keyNotice();
    return showStopped(title, text, actions);
  }
  const [title, advice] =
    error.code === "bad-link"
      ? ["This link is damaged.", "Ask for it again, and copy all of it."]
      : ["Pathcast could not start.", "Check your connection, and that the browser is up to date."];
  showStopped(title, `${explain(error)} ${advice}`);
}

/**
 * @param {string} title
 * @param {string} text
 * @param {HTMLElement[]} [actions]
 */
export function showStopped(title, text, actions = [reloadButton()]) {
  byId("loading").hidden = true;
  byId("status").dataset.state = "offline";
  setText(byId("status"), "Offline");
  setNotice("alone", undefined);
  setNotice("trouble", { tone: "bad", title, text, actions });
}

/** The tab has left its network. If the reload that follows is stopped, or slow, the page must not seem to be in another. */
export function showMoved() {
  const text = "This tab has left its network. Reload to join the one that the address names.";
  setTimeout(() => {
    byId("private").hidden = true;
    show(byId("about"));
    setNotice("moved", { tone: "bad", title: "The address has changed.", text, actions: [reloadButton()] });
  }, 1000);
}

/** @param {Status} status */
function statusWords({ state, alone, neighbours, links }) {
  if (state !== "connected") return state === "joining" ? "Joining…" : "Offline";
  if (alone) return "Connected · alone";
  const leafSetFull = neighbours >= 16; // beyond it, a peer does not know the network's size
  return `Connected · ${leafSetFull ? count(links, "link") : count(neighbours, "other peer")}`;
}

/**
 * @param {Network} network
 * @param {string} secret
 * @param {() => unknown} invite
 */
export function watchStatus(network, secret, invite) {
  const kind = KINDS[(isGroup(secret) && "group") || (secret ? "private" : "open")];
  const update = coalesce(() => {
    const status = network.status();
    byId("status").dataset.state = status.state;
    setText(byId("status"), statusWords(status));
    byId("loading").hidden = status.state !== "joining";
    byId("evictable").hidden = !status.evictable || status.subscriptions === 0 || isGroup(secret); // a link restores all
    setNotice("trouble", troubleNotice(status));
    const alone = status.state === "connected" && status.alone && !status.trouble;
    setNotice(
      "alone",
      alone && {
        tone: "",
        title: "Nobody else is here yet.",
        text: kind.alone,
        actions: isGroup(secret) ? [] : [button("Show the link", "", invite)],
      },
    );
  }, REDRAW_MS);
  byId("loading", HTMLProgressElement).value = 1;
  network.addEventListener("status", update);
  update();

  setText(byId("audience"), `${kind.readers} can read what you publish. It is kept for 7 days.`);
  show(
    byId("about"),
    `${kind.about} This tab is peer ${network.status().id.slice(0, 6)}.`,
    !isSecureContext && " System notifications need HTTPS; all else works at this address.",
  );
}
