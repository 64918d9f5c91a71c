// Asks how a feed is to go, before any of it has gone.

import { button, el, pause } from "./dom.js";
import { number } from "./words.js";

/** The files behind it wait, so with nobody there to answer, it goes as it is. */
const PATIENCE_S = 8;

/**
 * @param {HTMLElement} row of the feed, in the list
 * @param {number} items
 * @returns {Promise<boolean>} whether to send the batch's feeds item by item
 */
export async function askAboutFeed(row, items) {
  const clock = el("p", "aside");
  const question = el("div", "question");
  /** @type {Promise<boolean>} */
  const answer = new Promise((resolve) => {
    const split = button(`Send its ${number(items)} items one by one`, "primary", () => resolve(true));
    const whole = button("Send it whole", "", () => resolve(false));
    const why = el("p", { role: "alert" }, "This is a feed. Item by item, each subscriber gets only what matches.");
    question.append(why, el("div", "offers", split, whole), clock);
  });
  row.append(question);
  row.scrollIntoView({ block: "nearest" });

  const isInUse = () => question.matches(":hover, :focus-within");
  const unanswered = async () => {
    for (let left = PATIENCE_S; left > 0 && question.parentNode; left = isInUse() ? PATIENCE_S : left - 1) {
      clock.textContent = isInUse() ? "Other feeds among these files go the same way." : `It goes whole in ${left} s.`;
      await pause(1000);
    }
    return false;
  };
  // Pressing a key would otherwise take longer than the patience lasts.
  if (
    !document.activeElement?.matches("input:not([type=file]), textarea") &&
    document.querySelector(":focus-visible")
  ) {
    question.querySelector("button")?.focus();
  }
  const split = await Promise.race([answer, unanswered()]);
  if (question.matches(":focus-within")) row.parentElement?.focus({ preventScroll: true });
  question.remove();
  return split;
}
