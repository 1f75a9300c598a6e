// Questions about the call tree. `Times` has one entry for each series.
import { chosen, data } from "./data.js";

/**
 * @typedef {number[]} Times
 * @typedef {object} Frame a box of the flame graph
 * @property {number} func -1 for the root
 * @property {?Frame} parent
 * @property {Times} times
 * @property {number[]} ends the nodes whose own time lies in the frame's children
 * @property {number[]} next for each of those, the node that decides in which child
 * @property {Frame[]} [children]
 */

export const noTimes = () => data.series.map(() => 0);

/** By series and node: its own time, and that of all below it. */
const totals = data.series.map(({ own }) => {
  const total = new Float64Array(data.parents.length);
  total.set(own);
  for (let node = total.length; node--;) if (data.parents[node] >= 0) total[data.parents[node]] += total[node];
  return total;
});

/** @type {Times} */
export const allTimes = data.series.map(({ own }) => own.reduce((sum, ns) => sum + ns, 0));

/** The first child is by node + 1, so that the roots are at 0. */
const firstChild = new Int32Array(data.parents.length + 1).fill(-1);
const nextSibling = new Int32Array(data.parents.length);
data.parents.forEach((parent, node) => {
  nextSibling[node] = firstChild[parent + 1];
  firstChild[parent + 1] = node;
});

/** @param {number} node */
function childNodes(node) {
  const nodes = [];
  for (let child = firstChild[node + 1]; child >= 0; child = nextSibling[child]) nodes.push(child);
  return nodes;
}

/** @param {Times} times @param {number} node @param {boolean} ownOnly */
function addNode(times, node, ownOnly) {
  for (let i = 0; i < times.length; i++) times[i] += (ownOnly ? data.series[i].own : totals[i])[node] ?? 0;
}

/** @param {boolean} inverted @returns {Frame} */
export function rootFrame(inverted) {
  const next = inverted
    ? [...data.parents.keys()].filter((node) => data.series.some(({ own }) => own[node])) : childNodes(-1);
  return { func: -1, parent: null, times: allTimes, ends: next, next };
}

/** @param {Frame} frame @param {boolean} inverted */
function makeChildren(frame, inverted) {
  /** @type {Map<number, Frame>} */
  const children = new Map();
  frame.next.forEach((node, i) => {
    const func = data.callees[node];
    const child = children.get(func) ?? { func, parent: frame, times: noTimes(), ends: [], next: [] };
    children.set(func, child);
    addNode(child.times, inverted ? frame.ends[i] : node, inverted);
    if (!inverted) {
      child.next = childNodes(node);
    } else if (data.parents[node] >= 0) {
      child.ends.push(frame.ends[i]);
      child.next.push(data.parents[node]);
    }
  });
  return [...children.values()];
}

/** The widest first. They are made when first needed, so that only what is drawn costs time.
 * @param {Frame} frame @param {boolean} inverted */
export function childFrames(frame, inverted) {
  frame.children ??= makeChildren(frame, inverted);
  return frame.children.sort((a, b) => b.times[chosen.series] - a.times[chosen.series]);
}

/** The time of the stacks that hold a node which passes the test, each counted once.
 * @param {(node: number) => boolean} passes */
export function timesUnder(passes) {
  const times = noTimes(), inside = new Uint8Array(data.parents.length);
  data.parents.forEach((parent, node) => {
    if (parent >= 0 && inside[parent]) {
      inside[node] = 1;
    } else if (passes(node)) {
      inside[node] = 1;
      addNode(times, node, false);
    }
  });
  return times;
}

/** A function's times, and those of its calls. A call that recurs on a stack counts once.
 * @param {number} func */
export function callsOf(func) {
  const self = noTimes();
  /** @type {Map<number, Times>[]} */
  const [callers, callees] = [new Map(), new Map()];
  /** By node: the calls from and to the function on the way there.
   * @type {Set<Times>[]} */
  const above = [];
  const none = new Set();
  data.parents.forEach((parent, node) => {
    const caller = data.callees[parent], callee = data.callees[node];
    /** @param {Map<number, Times>} calls @param {number} other */
    const add = (calls, other) => {
      const times = calls.get(other) ?? noTimes();
      if (above[node].has(times)) return;
      calls.set(other, times);
      addNode(times, node, false);
      above[node] = new Set(above[node]).add(times);
    };
    above[node] = above[parent] ?? none;
    if (callee === func) addNode(self, node, true);
    if (callee === func && parent >= 0) add(callers, caller);
    if (caller === func) add(callees, callee);
  });
  return { self, total: timesUnder((node) => data.callees[node] === func), callers, callees };
}

/** Whether after and before differ by over three standard deviations of sampling.
 * @param {Times} times */
export function exceedsNoise(times) {
  const variance = times.reduce((sum, ns, i) => sum + ns * allTimes[i] / (data.series[i].samples || 1), 0);
  return Math.abs(times[0] - times[1]) > 3 * Math.sqrt(variance);
}
