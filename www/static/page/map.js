// The network view: the ring, the automaton, this tab's share of it, and the last publish.

/** @import { Network, Receipt, Status, View, Visit } from "../pathcast.js" */
/** @import { Child } from "./dom.js" */
import { button, byId, coalesce, dialog, el, explain, onClick, show } from "./dom.js";
import { drawGraph, growTree, stepsOf } from "./graph.js";
import { drawRing } from "./ring.js";
import { count, number, peerTag, size } from "./words.js";

const FIRST_ROWS = 8;
const MORE_ROWS = 100;

/**
 * @param {Promise<Network>} opening
 * @param {() => Receipt | undefined} lastReceipt
 */
export function startMap(opening, lastReceipt) {
  const box = dialog("map");
  const filter = byId("state-filter", HTMLInputElement);
  /** @type {Visit[]} */
  let states = [];

  const drawOverlay = coalesce(async () => {
    if (!box.open) return;
    const network = await opening;
    const [status, view] = [network.status(), network.view()];
    show(byId("figures"), ...figures(status));
    const present = new Set([status, ...view.leaves, ...view.table].map(({ id }) => id));
    for (const { holder } of states) present.add(holder);
    const visited = lastReceipt()?.trace.flatMap(({ holder }) => (present.has(holder) ? [holder] : []));
    show(byId("ring"), drawRing(status.id, view, new Set(visited)));
  });

  const drawAutomaton = coalesce(async () => {
    const { id } = (await opening).status();
    const start = growTree(states, new Set(lastReceipt()?.trace.map(({ state }) => state)), filter.value.trim());
    const holders = [...new Set(states.map(({ holder }) => holder))];
    const unlisted = holders.length - FIRST_ROWS;
    show(
      byId("holders"),
      ...holders.slice(0, FIRST_ROWS).map((holder) => peerTag(holder, id)),
      unlisted > 0 && `and ${number(unlisted)} more`,
    );
    byId("graph-words").textContent = filter.value.trim()
      ? `${count(start.size - 1, "state")} found, with those that lead to them.`
      : `${count(start.size, "state")} on ${count(holders.length, "peer")}. A number counts a state’s subscriptions; a gold outline marks the last publish.`;
    show(byId("graph"), drawGraph(start, id));
  });

  const refresh = coalesce(async () => {
    if (!box.open) return;
    const network = await opening;
    const { id } = network.status();
    const view = network.view();
    drawOverlay();
    show(byId("routing"), ...contacts(view, id));
    show(byId("trace"), ...trace(lastReceipt(), id));
    byId("graph-words").textContent = "Asking the holders…";
    try {
      states = inUse(await network.survey());
      show(byId("fragments"), fragments(view, new Set(states.map(({ state }) => state))));
      drawOverlay();
      await drawAutomaton();
    } catch (error) {
      byId("graph-words").textContent = `The holders did not answer. ${explain(error)}`;
    }
  });

  onClick("open-map", () => {
    box.showModal();
    refresh();
  });
  onClick("map-refresh", refresh);
  filter.addEventListener("input", drawAutomaton);
  opening.then(
    (network) => {
      let neighbours = 0;
      network.addEventListener("subscriptions", refresh);
      network.addEventListener("status", ({ detail }) => {
        (detail.neighbours === neighbours ? drawOverlay : refresh)();
        neighbours = detail.neighbours;
      });
    },
    () => {}, // the page reports it
  );
}

/**
 * The way to a cancelled subscription stays in the network for a while, since another may share it.
 * @param {Visit[]} states
 * @returns {Visit[]} those that have a subscription, or lead to one
 */
function inUse(states) {
  const needed = new Set(["/"]);
  for (const { state } of states.filter(({ subscriptions }) => subscriptions > 0)) {
    let path = "";
    for (const step of stepsOf(state)) {
      path += step;
      needed.add(path);
    }
  }
  return states.filter(({ state }) => needed.has(state));
}

/** @param {Status} status */
function figures(status) {
  return Object.entries({
    Links: number(status.links),
    "Records held": number(status.records),
    "Steps run": number(status.steps),
    "Mean hops": status.routed > 0 ? number(status.hops / status.routed) : "–",
    Messages: number(status.messagesSent + status.messagesReceived),
    Sent: size(status.bytesSent),
    Received: size(status.bytesReceived),
  }).map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value)));
}

/**
 * @param {View} view
 * @param {string} self
 */
function contacts({ leaves, table: slots }, self) {
  /** @param {View["leaves"][number]} contact */
  const reach = ({ direct, roundTripMs }) => (direct ? `${number(roundTripMs)} ms` : "through a peer");
  /** @type {(title: string, length: number, content: Child) => HTMLElement} */
  const fold = (title, length, content) =>
    el("details", {}, el("summary", {}, `${title} (${length})`), length > 0 ? content : el("p", "none", "Empty."));
  return [
    fold(
      "Leaf set",
      leaves.length,
      table(["Peer", "Round trip"], leaves, (leaf) => [peerTag(leaf.id, self), reach(leaf)]),
    ),
    fold(
      "Routing table",
      slots.length,
      table(["Row", "For ids that begin", "Peer", "Round trip"], slots, (slot) => [
        String(slot.row),
        el("code", {}, self.slice(0, slot.row) + slot.digit.toString(16)),
        peerTag(slot.id, self),
        reach(slot),
      ]),
    ),
  ];
}

/**
 * @param {View} view
 * @param {Set<string>} used
 */
function fragments(view, used) {
  const held = view.fragments.filter(({ state }) => used.has(state));
  if (held.length === 0) return el("p", "help", "None: no state’s key lies near this tab’s id.");
  return table(["State", "Leads to", "Subscriptions"], held, ({ state, next, subscriptions }) => [
    el("code", {}, state),
    number(next.length),
    number(subscriptions),
  ]);
}

/**
 * @param {Receipt | undefined} receipt
 * @param {string} self
 */
function trace(receipt, self) {
  if (!receipt?.trace.length)
    return [el("p", "help", "Publish a document to see which states it visits, and who answers.")];
  const { name, trace: visits, matched } = receipt;
  const way = visits.some(({ crowded }) => crowded)
    ? "led to too many states to visit one by one, so their holders each ran their whole automaton on it. It"
    : `visited ${count(visits.length, "state")}, and`;
  return [
    el("p", "help", `${name} ${way} matched ${count(matched, "peer")}.`),
    table(["State", "Answered by", "Subscriptions"], visits, ({ state, holder, subscriptions }) => [
      el("code", {}, state),
      peerTag(holder, self),
      number(subscriptions),
    ]),
  ];
}

/**
 * A table that starts short and grows on request.
 * @template T
 * @param {string[]} headings
 * @param {T[]} items
 * @param {(item: T) => Child[]} cells
 */
function table(headings, items, cells) {
  const body = el("tbody");
  const grow = (/** @type {number} */ rows) => {
    const next = items.slice(body.childElementCount, body.childElementCount + rows);
    body.append(...next.map((item) => el("tr", {}, ...cells(item).map((cell) => el("td", {}, cell)))));
    const left = items.length - body.childElementCount;
    Object.assign(more, { hidden: left === 0, textContent: `Show more (${number(left)})` });
  };
  const more = button("", "more", () => grow(MORE_ROWS));
  grow(FIRST_ROWS);
  const head = el("thead", {}, el("tr", {}, ...headings.map((heading) => el("th", { scope: "col" }, heading))));
  return el("div", {}, el("table", {}, head, body), more);
}
