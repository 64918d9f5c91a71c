// The private networks that this browser has been in, and the way from one to another.

import { moveTo } from "./address.js";
import { button, byId, dialog, el, onClick, show } from "./dom.js";
import { keysOf } from "./keys.js";
import { isGroup, linkTo, newSecret } from "./link.js";
import { Note } from "./memory.js";
import { setNotice } from "./notices.js";
import { visits } from "./visits.js";
import { time } from "./words.js";

/** @param {string} secret */
function nameOf(secret) {
  if (isGroup(secret)) return `Group ${secret.split(".")[1].slice(0, 4)}…`;
  return secret ? `Private network ${secret.slice(0, 4)}…` : "The open network";
}

/**
 * @param {import("../pathcast.js").Network} network
 * @param {import("./link.js").Link} link by which it was joined
 */
export function startNetworks(network, { secret, key }) {
  const tab = network.status().id;
  const box = dialog("networks");
  const others = () => visits.get().filter((visit) => visit.secret !== secret);

  const list = () => {
    const rows = others().map((visit) => {
      const names = new Note(`${visit.tab}.names`, /** @type {string[]} */ ([])).get();
      const forget = () => {
        if (isGroup(visit.secret) && !confirm("Forget your link to that group? You need a copy of it to go back."))
          return;
        keysOf(visit.secret).set([]);
        visits.update((all) => all.filter((other) => other.secret !== visit.secret));
        list();
        box.querySelector("button")?.focus();
      };
      return el(
        "li",
        {},
        el("a", { href: linkTo(visit.secret) }, nameOf(visit.secret)),
        visit.secret && button("Forget its link", "link", forget),
        el("p", "aside", [...names, `last open ${time(visit.time)}`].join(" · ")),
      );
    });
    for (const other of keysOf(secret).get()) {
      const href = linkTo(secret, { key: other.key });
      if (other.key !== key) rows.unshift(el("li", {}, el("a", { href }, `This group, as ${other.name}`)));
    }
    if (secret && !isGroup(secret) && !others().some((visit) => visit.secret === "")) {
      rows.push(el("li", {}, el("a", { href: linkTo("") }, nameOf(""))));
    }
    show(byId("other-networks"), ...rows);
    byId("other-networks-heading").hidden = rows.length === 0;
  };

  const [latest] = visits.get();
  if (secret === "" && latest?.secret) {
    const back = el("a", { class: "button", href: linkTo(latest.secret) }, "Return to it");
    const text = "Last time you were in a private one, which has its own subscriptions and inbox.";
    setNotice("network", { tone: "warn", title: "This is the open network.", text, actions: [back] });
  }
  // A host has no open network, so its plain address means its group.
  const group = visits.get().find((visit) => isGroup(visit.secret) && keysOf(visit.secret).get().length > 0);
  const redirect = () => network.status().trouble === "no-key" && group && location.replace(linkTo(group.secret));
  if (secret === "") {
    network.addEventListener("status", redirect);
    redirect();
  }
  const note = () => visits.set([{ secret, tab, time: new Date().toISOString() }, ...others()]);
  note();
  addEventListener("focus", note);

  const choosing = secret !== "" || others().length > 0;
  byId("private").hidden = secret === "";
  if (isGroup(secret)) byId("private").textContent = "Group";
  byId("new-network").hidden = isGroup(secret); // its host may serve no other
  byId("go-private").hidden = secret !== "";
  byId("open-networks").hidden = !choosing;
  byId("this-network").textContent = `You are in ${nameOf(secret).replace(/^./, (first) => first.toLowerCase())}`;
  onClick("open-networks", () => {
    list();
    box.showModal();
  });
  onClick("new-network", () => {
    const question =
      "Leave for a new, empty network? This one keeps its members and your inbox, and stays in this list.";
    if (confirm(question)) moveTo(linkTo(newSecret()));
  });
}
