// System notifications. They go through a service worker, which phones require,
// and which shows a document once however many tabs received it.

/** @import { Notification as Arrival, Network } from "../pathcast.js" */
/** @import { Inbox } from "./inbox.js" */
import { attempt, byId, onClick, toast } from "./dom.js";
import { explainHomeScreen, isBareIPhone } from "./home-screen.js";
import { registerWorker } from "./install.js";
import { here, linkTo } from "./link.js";
import { preferences } from "./memory.js";
import { setNotice } from "./notices.js";
import { Push } from "./push.js";
import { bareTitle, isBareEnd, sourceOf, standing } from "./threads.js";

const supported = "Notification" in window && "serviceWorker" in navigator;
// Asking for the permission is slow, so it comes last.
const isOn = () => supported && preferences.get("alerts") && Notification.permission === "granted";

function label() {
  byId("system-alerts").textContent = isOn() ? "Stop alerts" : "Alert me";
}

/** @returns {Promise<[title: string, text: string] | undefined>} why alerts cannot be turned on */
async function obstacle() {
  if (!isSecureContext) {
    return [
      "System notifications need HTTPS.",
      "Everything else works at this address, and the tab’s title counts what is unread. Whoever runs the server can turn HTTPS on with pathcast serve --domain.",
    ];
  }
  if (!supported) {
    return ["This browser offers no system notifications.", "The tab’s title still counts what is unread."];
  }
  if ((await Notification.requestPermission()) !== "granted") {
    return ["Notifications are blocked for this site.", "Allow them in the browser’s site settings, then try again."];
  }
  return undefined;
}

/** @param {Push} push */
async function toggle(push) {
  if (isOn()) {
    preferences.set("alerts", false);
    label();
    return push.stop();
  }
  if (isBareIPhone && isSecureContext) return explainHomeScreen();
  const reason = await obstacle();
  setNotice("alerts", undefined); // so that one that was dismissed comes back
  if (reason) {
    setNotice("alerts", { tone: "warn", title: reason[0], text: reason[1] });
    return byId("notices").scrollIntoView({ block: "nearest" });
  }
  await registerWorker();
  preferences.set("alerts", true);
  label();
  toast(`You will be alerted${(await push.start()) ? ", also when this page is closed" : " while this tab is open"}.`);
}

/**
 * Tells the service worker which network an alert for this tab opens.
 * @param {string} tab
 */
async function noteNetwork(tab) {
  const { secret } = await here;
  const memory = await caches.open("pathcast-announced");
  await memory.put(`network/${tab}`, Response.json(secret ? linkTo(secret) : `${linkTo("")}#`));
}

/**
 * @param {Promise<Network>} opening
 * @param {(id: string) => unknown} reveal opens the notification whose system alert was clicked
 */
export function startAlerts(opening, reveal) {
  navigator.serviceWorker?.addEventListener("message", ({ data: { id, tab }, ports: [answer] }) =>
    attempt(async () => {
      const isMine = (await opening).status().id === tab;
      answer.postMessage(isMine);
      if (isMine) await reveal(id);
    }),
  );
  const push = new Push(opening, isOn);
  if (supported) opening.then((network) => noteNetwork(network.status().id)).catch(() => {}); // the page reports it
  onClick("system-alerts", () => toggle(push));
  addEventListener("storage", label); // another tab has changed its mind
  addEventListener("focus", () => {
    // The user may be back from the browser's settings.
    if (supported && Notification.permission === "granted") setNotice("alerts", undefined);
    label();
  });
  label();
}

/**
 * @param {Arrival} arrival
 * @param {Inbox} inbox
 * @param {string} tab this peer's id
 */
export async function announce(arrival, inbox, tab) {
  if (!isOn() || arrival.read) return;
  if (!(await navigator.serviceWorker.getRegistration())) await registerWorker();
  const [{ id, replaces }, ended] = [arrival, standing(arrival)];
  const face = (isBareEnd(arrival) && inbox.endedBy(arrival)) || arrival;
  const title = [ended, face.notice?.test && "Test", bareTitle(face)].filter(Boolean).join(": ");
  const labels = inbox.queries(face).map(({ label }) => label);
  const origin = [sourceOf(face) || face.name, ...labels].filter(Boolean).join(" · ");
  const text = ended ? "" : face.notice?.instruction || face.summary;
  const body = `${origin.slice(0, 100)}\n${text.slice(0, 240)}`.trim();
  const announcement = { id, replaces, ended, title, body, tab };
  (await navigator.serviceWorker.ready).active?.postMessage(announcement);
}
