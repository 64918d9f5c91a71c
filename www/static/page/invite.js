// Shows a link with its QR code: the network's, or one that carries a subscription.

import { called, load } from "../loader.js";
import { newGroup } from "../pathcast.js";
import { moveTo } from "./address.js";
import { byId, dialog, el, onClick, onSubmit, show, svg, toast } from "./dom.js";
import { here, isGroup, link, linkTo, newSecret, ownLink } from "./link.js";

const box = dialog("invite");
const field = byId("invite-link", HTMLInputElement);

export async function invite() {
  const { secret } = await here;
  if (isGroup(secret)) return byId("member-name").focus();
  const text = secret
    ? "Whoever has this link can join, subscribe and publish. Nobody else can, and the server never sees its secret."
    : "Anyone who opens this link joins this server’s open network. To choose who can, go private first.";
  return showLink("Invite others", text, await link(), true);
}

export async function showOwnLink() {
  const text =
    "Open it on another device of yours to have your subscriptions and inbox there. Keep a copy, and give it to nobody: it is your only way back if this browser forgets it.";
  return showLink("Your own link", text, await ownLink());
}

/**
 * @param {string} heading
 * @param {string} text
 * @param {string} url
 * @param {boolean} [offerGroup]
 */
export async function showLink(heading, text, url, offerGroup = false) {
  byId("group-offer").hidden = !offerGroup;
  byId("invite-heading").textContent = heading;
  byId("invite-text").textContent = text;
  byId("invite-warning").hidden = !(await here).loopback;
  field.value = url;
  show(byId("qr"));
  box.showModal();
  const { exports } = await load();
  try {
    show(byId("qr"), drawCode(called(exports.qr, url)));
  } catch {
    show(byId("qr"), el("p", "help", "This link is too long for a QR code."));
  }
}

/** @param {string[]} rows in which # is a dark module */
function drawCode(rows) {
  const quiet = 4; // the margin that scanners need
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/#+/g)].map((run) => `M${run.index} ${y}h${run[0].length}v1H${run.index}z`),
  );
  const side = rows.length + 2 * quiet;
  return svg(
    "svg",
    { viewBox: `${-quiet} ${-quiet} ${side} ${side}`, role: "img", "aria-label": "QR code of the link" },
    svg("path", { d: runs.join(""), "shape-rendering": "crispEdges" }),
  );
}

async function copy() {
  field.select();
  // Plain http has no clipboard API.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  else if (!document.execCommand("copy")) throw new Error("the link is selected: copy it with your keyboard or menu");
  toast("Link copied.");
}

export function startInvitations() {
  show(
    byId("invite-warning"),
    el("strong", {}, "Nobody else can open a localhost link."),
    " It works only on this computer. To let other devices in, run ",
    el("code", {}, "pathcast serve --listen :8080"),
    " and open the address that it prints.",
  );
  onClick("open-invite", invite);
  onClick("copy-link", copy);
  onClick("go-private", () => moveTo(linkTo(newSecret())));
}

const FOUNDED = "pathcast.page.founded";

export function startGroupMaking() {
  const making = dialog("new-group");
  onClick("open-new-group", () => {
    box.close();
    making.showModal();
  });
  onSubmit("new-group-form", async () => {
    const made = await newGroup(byId("owner-name", HTMLInputElement).value, linkTo(""));
    sessionStorage.setItem(FOUNDED, "yes");
    moveTo(made);
  });
  here
    .then(({ key }) => {
      if (!key || !sessionStorage.getItem(FOUNDED)) return;
      sessionStorage.removeItem(FOUNDED);
      return showOwnLink(); // nothing else has the owner's key
    })
    .catch(() => {}); // the page reports it
}
