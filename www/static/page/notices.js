// The notices above the page's cards, at most one on each topic.

import { button, byId, el } from "./dom.js";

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

export const reloadButton = () => button("Reload", "", () => location.reload());
