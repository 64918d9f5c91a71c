// Draws the ring as this tab knows it.

/** @import { View } from "../pathcast.js" */
import { svg } from "./dom.js";
import { count, hue, position } from "./words.js";

const RADIUS = 124;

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

  const chords = [...known].map((id) => {
    const { x, y } = point(position(id));
    const bow = 0.5 - Math.hypot(x - home.x, y - home.y) / (5 * RADIUS) - 0.08; // far peers pull towards the centre
    const d = `M${home.x} ${home.y}Q${(home.x + x) * bow} ${(home.y + y) * bow} ${x} ${y}`;
    return svg("path", { d, class: leafIDs.has(id) ? "leaf" : "table" });
  });
  const members = [...new Set([...known, ...visited, self])].sort((a, b) => Number(a === self) - Number(b === self));
  const dots = members.map((id) => {
    const { x: cx, y: cy } = point(position(id));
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
    .filter(({ turn }) => Math.abs(((turn - position(self) + 1.5) % 1) - 0.5) > 0.035)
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
