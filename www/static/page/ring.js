// Draws the ring as this tab knows it.

/** @import { View } from "../pathcast.js" */
import { svg } from "./dom.js";
import { count, hue } from "./words.js";

const RADIUS = 124;
/** The least share of the ring between two dots. */
const GAP = 0.018;

/**
 * A peer's place on the ring, from 0 to 1.
 * @param {string} id
 */
const position = (id) => Number.parseInt(id.slice(0, 12), 16) / 2 ** 48;

/**
 * How far one place lies clockwise of another, from -0.5 to 0.5.
 * @param {number} turn
 * @param {number} from
 */
const offset = (turn, from) => ((turn - from + 1.5) % 1) - 0.5;

/**
 * In a large network a whole leaf set would fall on one pixel, so close peers are moved apart, in order.
 * @param {string} self
 * @param {string[]} others
 */
function spread(self, others) {
  const home = position(self);
  const turns = new Map([[self, home]]);
  for (const side of [1, -1]) {
    const distance = (/** @type {string} */ id) => side * offset(position(id), home);
    const peers = others.filter((id) => distance(id) >= 0).sort((a, b) => distance(a) - distance(b));
    const gap = Math.min(GAP, 0.25 / peers.length);
    let last = GAP / 3; // this tab's dot is larger
    for (const id of peers) {
      last = Math.max(distance(id), last + gap);
      turns.set(id, home + side * last);
    }
  }
  return turns;
}

/**
 * @param {number} turn from 0 to 1, clockwise from the top
 * @param {number} [radius]
 */
function point(turn, radius = RADIUS) {
  const angle = turn * 2 * Math.PI;
  return { x: Math.sin(angle) * radius, y: -Math.cos(angle) * radius };
}

/**
 * @param {string} self
 * @param {View} view
 * @param {Set<string>} visited the holders that the last publish asked
 */
export function drawRing(self, { leaves, table }, visited) {
  const home = point(position(self));
  const leafIDs = new Set(leaves.map(({ id }) => id));
  const known = new Set([...leafIDs, ...table.map(({ id }) => id)]);
  const others = [...new Set([...known, ...visited])].filter((id) => id !== self);
  const turns = spread(self, others);
  const place = (/** @type {string} */ id) => point(turns.get(id) ?? 0);

  const chords = [...known].map((id) => {
    const { x, y } = place(id);
    const bow = 0.5 - Math.hypot(x - home.x, y - home.y) / (5 * RADIUS) - 0.08; // far peers pull towards the centre
    const d = `M${home.x} ${home.y}Q${(home.x + x) * bow} ${(home.y + y) * bow} ${x} ${y}`;
    return svg("path", { d, class: leafIDs.has(id) ? "leaf" : "table" });
  });
  const dots = [...others, self].map((id) => {
    const { x: cx, y: cy } = place(id);
    const r = id === self ? 9 : 6;
    return svg(
      "g",
      {},
      svg("title", {}, id),
      visited.has(id) && svg("circle", { cx, cy, r: r + 2.5, class: "visited" }),
      svg("circle", { cx, cy, r, class: "member", "--hue": hue(id) }),
    );
  });
  const digits = [..."0123456789abcdef"]
    .map((digit, index) => ({ digit, turn: index / 16 }))
    .filter(({ turn }) => Math.abs(offset(turn, position(self))) > 0.035)
    .map(({ digit, turn }) => svg("text", point(turn, RADIUS + 21), digit));

  const label = `The ring: this tab, ${count(leaves.length, "peer")} in its leaf set, ${table.length} in its routing table`;
  return svg(
    "svg",
    { viewBox: "-170 -160 340 320", role: "img", "aria-label": label },
    svg("circle", { r: RADIUS, class: "track" }),
    ...chords,
    ...digits,
    ...dots,
    svg("text", { ...point(position(self), RADIUS + 26), class: "self" }, "you"),
  );
}
