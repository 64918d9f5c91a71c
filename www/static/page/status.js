// The connection's state in the header, and notices that explain trouble and what to do about it.

/** @import { Network, Status } from "../pathcast.js" */
import { button, byId, coalesce, el, explain, REDRAW_MS, setText, show } from "./dom.js";
import { link, secret } from "./link.js";
import { count } from "./words.js";

/** @typedef {{tone: "" | "warn" | "bad", title: string, text: string, actions?: HTMLElement[]}} Notice */

/** The notice of each topic, with its words. A dismissed one stays here, so it does not return. */
const notices = /** @type {Map<string, {words: string, box: HTMLElement}>} */ (new Map());

/**
 * @param {string} topic
 * @param {Notice | false | undefined} notice none removes the topic's notice
 */
export function setNotice(topic, notice) {
  const old = notices.get(topic);
  if (notice && old?.words === notice.title + notice.text) return;
  old?.box.remove();
  notices.delete(topic);
  if (!notice) return;
  const { tone, title, text, actions = [] } = notice;
  const box = el("div", `notice ${tone}`, el("p", {}, el("strong", {}, title), ` ${text}`), ...actions);
  if (tone !== "bad") box.append(button("", { class: "close", "aria-label": "Dismiss" }, () => box.remove()));
  notices.set(topic, { words: title + text, box });
  byId("notices").append(box);
}

/** @param {number} fraction */
export function showLoading(fraction) {
  byId("loading", HTMLProgressElement).value = fraction;
  setText(byId("status"), `Loading… ${Math.floor(fraction * 4) * 25}%`);
}

/** @param {any} error why the peer could not start */
export function showFailure(error) {
  const [title, advice] =
    error.code === "bad-link"
      ? ["This link is damaged.", "Ask for it again, and copy all of it."]
      : ["Pathcast could not start.", "Check your connection, and that the browser is up to date."];
  showStopped(title, `${explain(error)} ${advice}`);
}

/**
 * @param {string} title
 * @param {string} text
 */
export function showStopped(title, text) {
  byId("loading").hidden = true;
  byId("status").dataset.state = "offline";
  setText(byId("status"), "Offline");
  setNotice("alone", undefined);
  setNotice("trouble", { tone: "bad", title, text, actions: [reloadButton()] });
}

/** @param {string} cause */
export function storageNotice(cause) {
  return /** @type {Notice} */ ({
    tone: "warn",
    title: "This browser refuses to store data.",
    text: `${explain(cause)} Free some space, or allow this site to store data (a private window may not), then reload.`,
  });
}

const reloadButton = () => button("Reload", "", () => location.reload());

/**
 * @param {Status} status
 * @returns {Notice | undefined}
 */
function troubleNotice({ trouble, detail, state, alone }) {
  switch (trouble) {
    case "unreachable":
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
    case "in-use":
      return {
        tone: "bad",
        title: "Another tab has taken over this identity.",
        text: "Close this tab, or reload it to join afresh.",
        actions: [reloadButton()],
      };
    case "storage":
      return storageNotice(detail);
    default:
      return undefined;
  }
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
 * @param {() => unknown} invite
 */
export function watchStatus(network, invite) {
  const update = coalesce(() => {
    const status = network.status();
    byId("status").dataset.state = status.state;
    setText(byId("status"), statusWords(status));
    byId("loading").hidden = status.state !== "joining";
    setNotice("trouble", troubleNotice(status));
    const alone = status.state === "connected" && status.alone && !status.trouble;
    setNotice(
      "alone",
      alone && {
        tone: "",
        title: "Nobody else is here yet.",
        text: secret
          ? "This network is private: only those who have its link can join. If you expected others, check that the link is complete."
          : "Until another tab or device joins, what you publish reaches only this tab.",
        actions: [button("Show the link", "", invite)],
      },
    );
  }, REDRAW_MS);
  byId("loading", HTMLProgressElement).value = 1;
  network.addEventListener("status", update);
  update();

  show(
    byId("about"),
    secret
      ? "A private network: only those with its link can join. "
      : "An open network: anyone who opens this page can join. ",
    `This tab is peer ${network.status().id.slice(0, 6)}.`,
    !isSecureContext && " System notifications need HTTPS; all else works at this address.",
  );
  watchIdentities(network);
}

/**
 * Points out subscriptions that a closed tab left behind.
 * @param {Network} network
 */
function watchIdentities(network) {
  const update = coalesce(async () => {
    const idle = await network.identities().catch(() => []); // refused storage has a notice of its own
    const subscriptions = idle.reduce((sum, identity) => sum + identity.subscriptions, 0);
    const actions = idle.slice(0, 3).map(({ id }) => {
      const attributes = { class: "button", href: link({ identity: id }), target: "_blank", rel: "noopener" };
      return el("a", attributes, `Open ${id.slice(0, 6)}`);
    });
    setNotice(
      "identities",
      idle.length > 0 && {
        tone: "",
        title: `${idle.length === 1 ? "A closed tab has" : `${idle.length} closed tabs have`} ${count(subscriptions, "subscription")}.`,
        text: "Documents for a closed tab wait until it is opened again, for 7 days.",
        actions,
      },
    );
  });
  // A tab that opens or closes changes the neighbours. It says goodbye before it lets go of its identity.
  let neighbours = network.status().neighbours;
  network.addEventListener("status", ({ detail }) => {
    if (detail.neighbours !== neighbours) for (const delay of [1000, 5000]) setTimeout(update, delay);
    neighbours = detail.neighbours;
  });
  addEventListener("focus", update);
  update();
}
