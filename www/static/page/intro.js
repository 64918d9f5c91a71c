// The first minute: an example that subscribes and publishes in two clicks, and then from a second tab.

/** @import { Notification, Receipt } from "../pathcast.js" */
/** @import { Draft } from "./subscriptions.js" */
import { byId, onClick, setText } from "./dom.js";
import { exampleQuery, exampleStorm } from "./examples.js";
import { here, isGroup, link, linkTo } from "./link.js";
import { Note, preferences } from "./memory.js";

const MARK = /^[0-9a-f]{8}$/;

function ownMark() {
  const note = new Note("example", "");
  const mark = note.get() || crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0");
  note.set(mark);
  return mark;
}

/**
 * @param {(query: Draft) => Promise<unknown>} subscribe
 * @param {(file: File) => Promise<Receipt | undefined>} publish gives no receipt if it has failed
 * @returns {(arrival: Notification, self: string) => void} takes each arrival, which may be the last step
 */
export function startIntro(subscribe, publish) {
  const controls = ["example-follow", "example-send", "second-tab"].map((id) => byId(id));
  const guide = (/** @type {string} */ text) => setText(byId("intro-guide"), text);
  const finish = (/** @type {number} */ step) => {
    controls[step].parentElement?.classList.add("done");
    const next = controls.find((control) => !control.parentElement?.classList.contains("done"));
    for (const control of controls) control.classList.toggle("primary", control === next);
  };
  const hide = (/** @type {boolean} */ hidden) => {
    byId("intro").hidden = hidden;
    byId("show-intro").hidden = !hidden;
  };
  hide(preferences.get("hide-intro"));
  const secret = location.hash.slice(1).split("&")[0];
  if (isGroup(secret)) byId("intro").hidden = byId("show-intro").hidden = true; // a reader could not follow it

  let [mark, isSecond] = [ownMark(), false];
  const second = Object.assign(byId("second-tab", HTMLAnchorElement), { href: linkTo(secret) });
  const ready = here.then(async ({ example }) => {
    if (MARK.test(example)) {
      [mark, isSecond] = [example, true];
      hide(false);
      byId("intro").classList.add("second");
      controls[1].classList.add("primary");
      guide("This is the second tab, a member of its own. Send the example, and it goes straight to the first.");
    }
    second.href = await link({ example: mark });
  });
  ready.catch(() => {}); // the page reports it

  /** A quick second click must not overtake the first. @type {Promise<unknown> | undefined} */
  let following;
  onClick(controls[0], async () => {
    following = ready.then(() => subscribe(exampleQuery(mark)));
    await following;
    finish(0);
    guide("");
  });
  onClick(controls[1], async () => {
    await Promise.allSettled([ready, following]);
    const receipt = await publish(exampleStorm(mark));
    if (!receipt) return guide("The example could not be sent. The list under Publish says why.");
    if (receipt.matched === 0) {
      return guide(
        `Nobody follows the example yet. Follow it${isSecond ? " in the first tab" : ""}, and send it again.`,
      );
    }
    finish(1);
    guide(isSecond ? "It has arrived in the first tab’s inbox. You can close this tab." : "It is in the inbox.");
  });

  for (const [id, hidden, focus] of /** @type {const} */ ([
    ["hide-intro", true, "inbox-heading"],
    ["show-intro", false, "example-follow"],
  ])) {
    onClick(id, () => {
      preferences.set("hide-intro", hidden);
      hide(hidden);
      byId(focus).focus();
    });
  }
  return ({ matched, from }, self) => {
    if (from === self || !matched.includes(exampleQuery(mark).xpath)) return;
    finish(2);
    guide("That one came from the other tab. Now follow some keywords of your own.");
  };
}
