// Keeps the tab in the network that its address names.
//
// A browser changes the fragment without asking, and does not say when the reload
// that must follow is called off. So the page does the asking itself: it either
// puts the address back, or leaves the network before it reloads.

/** @import { Link } from "./link.js" */
import { address, firstAddress, here, linkTo, readLink } from "./link.js";

/** The address at which the tab belongs. */
let agreed = firstAddress;
let busy = false;
let moved = false;
let onMove = () => {};

/** @param {boolean} publishing whether the user should be asked before leaving */
export function guardLeaving(publishing) {
  busy = publishing && !moved;
  window.onbeforeunload = busy ? (event) => event.preventDefault() : null;
}

const mayLeave = () => !busy || confirm("Files are still being published to this network. Leave it all the same?");

function startAgain() {
  moved = true;
  guardLeaving(false);
  onMove();
  location.reload();
}

/** @param {string} link another way to write this tab's address */
export function restate(link) {
  agreed = link;
  history.replaceState(history.state, "", link);
}

/** @param {string} link of another network of this server */
export function moveTo(link) {
  if (!mayLeave()) return;
  history.pushState(null, "", link);
  startAgain();
}

/**
 * @param {(link: Link) => void} onLink gets each link of this tab's network that is opened
 * @param {() => void} leave must stop the tab from taking part in its network
 */
export function followAddress(onLink, leave) {
  onMove = leave;

  /** What a link asks for comes out of the address, so that a reload does not ask again. So does a person's key. */
  const take = (/** @type {Link} */ link) => {
    restate(linkTo(link.secret));
    onLink(link);
  };
  const follow = async () => {
    const opened = address();
    if (opened === agreed && !moved) return;
    const [current, next] = await Promise.all([here, readLink(opened)]).catch(() => []); // a new start says what is wrong
    if (opened !== address()) return; // that change has an event of its own
    const isHere = next && next.secret === current?.secret && ["", current.key].includes(next.key);
    if (!moved && isHere && !next.identity) take(next);
    else if (mayLeave()) startAgain();
    else history.pushState(null, "", agreed); // replacing the entry might forget a secret
  };
  addEventListener("hashchange", follow);
  addEventListener("pageshow", follow);
  here.then(
    (link) => address() === firstAddress && take(link),
    () => {}, // the peer fails for the same reason, and that is shown
  );
}
