// Draws the automaton as a tree. It opens only the busiest branches and the last
// publish's path, so that thousands of states stay readable; the rest open on a click.

/** @import { Visit } from "../pathcast.js" */
import { button, el, show } from "./dom.js";
import { count, hue, number } from "./words.js";

/** About this many rows are drawn unasked. */
const FIRST_ROWS = 10;
/** A state shows this many of its next states at first, and a "more" button four times as many. */
const FIRST_TWIGS = 6;

/**
 * @typedef {object} State
 * @property {string} step the label of the transition into it
 * @property {string} name
 * @property {string} holder of its own key, or else of the fragment that it lies in
 * @property {number} subscriptions
 * @property {number} size the number of states from it down
 * @property {number} weight the number of subscriptions from it down
 * @property {boolean} visited by the last publish
 * @property {boolean} onPath it, or a state below it, was visited
 * @property {Map<string, State>} next
 */

/** @param {string} name of a state */
export const stepsOf = (name) => (name === "/" ? [] : (name.match(/\/\/?[^/]*/g) ?? []));

/**
 * A state's name is its path, so the names alone give the tree.
 * @param {Visit[]} visits
 * @param {Set<string>} visited
 * @param {string} filter keeps the states whose names contain it, and the way to them
 */
export function growTree(visits, visited, filter) {
  /** @type {(step: string, name: string) => State} */
  const state = (step, name) => ({
    step,
    name,
    holder: "",
    subscriptions: 0,
    size: 1,
    weight: 0,
    visited: false,
    onPath: false,
    next: new Map(),
  });
  const start = state("start", "/");
  for (const { state: name, holder, subscriptions } of visits) {
    let at = start;
    let path = "";
    for (const step of stepsOf(name)) {
      path += step;
      if (!at.next.has(step)) at.next.set(step, state(step, path));
      at = /** @type {State} */ (at.next.get(step));
    }
    Object.assign(at, { holder, subscriptions, visited: visited.has(name) });
  }
  finish(start, "", filter.toLowerCase());
  return start;
}

/**
 * @param {State} state
 * @param {string} holder of the state above
 * @param {string} filter
 * @returns {boolean} whether the state passes the filter
 */
function finish(state, holder, filter) {
  state.holder ||= holder;
  state.onPath = state.visited;
  state.weight = state.subscriptions;
  for (const [step, next] of state.next) {
    if (finish(next, state.holder, filter)) {
      state.size += next.size;
      state.weight += next.weight;
      state.onPath ||= next.onPath;
    } else state.next.delete(step);
  }
  return state.next.size > 0 || state.name.toLowerCase().includes(filter);
}

/** @param {State} state */
function ranked(state) {
  return [...state.next.values()].sort(
    (a, b) => Number(b.onPath) - Number(a.onPath) || b.weight - a.weight || a.step.localeCompare(b.step),
  );
}

/**
 * @param {State} start
 * @param {string} self this tab's id
 */
export function drawGraph(start, self) {
  /** @type {Set<State>} */
  const opened = new Set();
  const queue = [start];
  let rows = 1;
  for (let state = queue.shift(); state; state = queue.shift()) {
    if (rows >= FIRST_ROWS && state.next.size > 1) continue;
    opened.add(state);
    const shown = ranked(state).slice(0, FIRST_TWIGS);
    rows += Math.max(0, shown.length - 1);
    queue.unshift(...shown.filter((next) => next.onPath));
    queue.push(...shown.filter((next) => !next.onPath));
  }

  /** @type {(states: State[], limit: number) => HTMLElement[]} */
  const drawTwigs = (states, limit) => {
    const shown = states.length <= limit + 1 ? states : states.slice(0, limit);
    const branches = shown.map(drawBranch);
    if (shown === states) return branches;
    const more = button(`${number(states.length - limit)} more…`, "state", () => {
      const further = drawTwigs(states.slice(limit), FIRST_TWIGS * 4);
      more.parentElement?.replaceWith(...further);
      further[0].tabIndex = -1;
      further[0].focus();
    });
    return [...branches, el("div", "branch", more)];
  };

  /** @param {State} state */
  const drawBranch = (state) => {
    const holder = state.holder === self ? "this tab" : state.holder.slice(0, 6);
    const title = `${state.name}\nheld by ${holder}\n${count(state.subscriptions, "subscription")}`;
    const attributes = {
      class: `state held${state.visited ? " visited" : ""}`,
      title,
      "--hue": hue(state.holder || "0"),
    };
    const badge = state.subscriptions > 0 ? [el("b", "tally", number(state.subscriptions))] : [];
    if (state.next.size === 0) return el("div", "branch", el("span", attributes, state.step, ...badge));

    const twigs = el("div", "twigs");
    const setOpen = (/** @type {boolean} */ open) => {
      pill.setAttribute("aria-expanded", String(open));
      show(pill, state.step, ...badge, !open && el("small", {}, `+${number(state.size - 1)}`));
      twigs.replaceChildren(...(open ? drawTwigs(ranked(state), FIRST_TWIGS) : []));
    };
    const pill = button(state.step, attributes, () => setOpen(!twigs.hasChildNodes()));
    setOpen(opened.has(state));
    return el("div", "branch", pill, twigs);
  };

  return drawBranch(start);
}
