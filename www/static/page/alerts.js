// System notifications. They go through a service worker, which phones require,
// and which shows a document once however many tabs received it.

/** @import { Notification as Arrival } from "../pathcast.js" */
/** @import { Query } from "./inspector.js" */
import { byId, onClick, preferences, toast } from "./dom.js";
import { Inspected } from "./inspector.js";
import { link } from "./link.js";
import { setNotice } from "./notices.js";

const supported = "Notification" in window && "serviceWorker" in navigator;
// Asking for the permission is slow, so it comes last.
const isOn = () => supported && preferences.get("alerts") && Notification.permission === "granted";
const register = () => navigator.serviceWorker.register("service-worker.js");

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

async function toggle() {
  if (isOn()) {
    preferences.set("alerts", false);
    return label();
  }
  const reason = await obstacle();
  setNotice("alerts", undefined); // so that one that was dismissed comes back
  if (reason) {
    setNotice("alerts", { tone: "warn", title: reason[0], text: reason[1] });
    return byId("notices").scrollIntoView({ block: "nearest" });
  }
  await register();
  preferences.set("alerts", true);
  label();
  toast("You will be alerted while this tab is open.");
}

export function startAlerts() {
  onClick("system-alerts", toggle);
  addEventListener("storage", label); // another tab has changed its mind
  addEventListener("focus", () => {
    // The user may be back from the browser's settings.
    if (supported && Notification.permission === "granted") setNotice("alerts", undefined);
    label();
  });
  label();
}

/**
 * @param {Arrival} arrival its bytes are given away
 * @param {(Query & {label: string})[]} queries
 */
export async function announce({ id, name, bytes }, queries) {
  if (!isOn()) return;
  if (!(await navigator.serviceWorker.getRegistration())) await register();
  const headline = await Inspected.with(bytes, (document) => document.headline(queries)).catch(() => ""); // the name will do
  const body = [name, ...queries.map(({ label, xpath }) => label || xpath)].join(" · ").slice(0, 200);
  const announcement = { id, title: headline || name, body, link: await link() };
  (await navigator.serviceWorker.ready).active?.postMessage(announcement);
}
