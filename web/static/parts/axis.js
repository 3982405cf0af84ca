// Scales and the labels along them.

import { h } from "../lib/dom.js";
import { compact, count, decimal } from "../lib/format.js";

/** @typedef {{place: (value: number) => number, ticks: number[], label?: (tick: number) => string}} Scale `place` maps a value into 0 to 1. */

const TICKS = 8;

/**
 * @param {number} low
 * @param {number} high
 * @returns {Scale}
 */
export function linearScale(low, high) {
  const rough = Math.max(1, (high - low) / TICKS);
  const power = 10 ** Math.floor(Math.log10(rough));
  const stride = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const ticks = [];
  for (let tick = Math.ceil(low / stride) * stride; tick < high; tick += stride) ticks.push(tick);
  return { place: (value) => (value - low) / (high - low), ticks };
}

/**
 * @param {number} low
 * @param {number} high
 * @returns {Scale}
 */
export function logScale(low, high) {
  const log = (/** @type {number} */ value) => Math.log(Math.max(value, 0.5));
  const factors = high / Math.max(low, 1) > 500 ? [1] : [1, 2, 5];
  const ticks = [];
  for (let power = 1; power < high; power *= 10) ticks.push(...factors.map((factor) => factor * power));
  const inside = ticks.filter((tick) => tick >= low && tick < high);
  return {
    place: (value) => (log(value) - log(low)) / (log(high) - log(low)),
    ticks: inside.length > 1 ? inside : linearScale(low, high).ticks,
  };
}

/**
 * Spaces a histogram's edges evenly, whatever their own spacing.
 * @param {number[]} edges
 * @returns {Scale}
 */
export function edgeScale(edges) {
  const stride = Math.ceil(edges.length / TICKS);
  const ticks = edges.filter((_, i) => i % stride === 0);
  return { place: (edge) => edges.indexOf(edge) / (edges.length - 1), ticks, label: (tick) => decimal(tick, 3) };
}

/**
 * @param {"x" | "y"} direction
 * @param {Scale} scale
 */
export function axis(direction, { place, ticks, label }) {
  const short =
    new Set(ticks.map(compact)).size === ticks.length && ticks.every((tick) => tick < 1000 || tick % 100 === 0);
  const labels = ticks.map((tick) =>
    h("span", { style: { "--at": place(tick) } }, (label ?? (short ? compact : count))(tick)),
  );
  return h(`div.axis.${direction}`, { "aria-hidden": "true" }, labels);
}
