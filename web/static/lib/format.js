// Numbers as people read them.

/** @import {Value} from "../../types.js" */

const NONE = "–";

/** @param {number} n */
const threeDigits = (n) => String(Number(n.toPrecision(3)));

/**
 * Writes an integer in full, with separators.
 * @param {number | bigint | null | undefined} n
 */
export const count = (n) => (n == null ? NONE : String(n).replace(/\B(?=(\d{3})+$)/g, ","));

/**
 * @param {number} n
 * @param {string} noun
 */
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * @param {number} n
 * @param {string[]} units One for each power of 1000.
 */
function scaled(n, units) {
  let power = 0;
  for (; n >= 999.5 && power < units.length - 1; power++) n /= 1000;
  return threeDigits(n) + units[power];
}

/** @param {number} n */
export const compact = (n) => scaled(n, ["", "k", "M", "B", "T"]);

/** @param {number | null} n */
export const bytes = (n) => (n == null ? NONE : scaled(n, [" B", " kB", " MB", " GB", " TB", " PB"]));

/**
 * Never rounds a part to none or to all.
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  if (!whole) return NONE;
  const share = (100 * part) / whole;
  if (share > 0 && share < 0.01) return "<0.01%";
  if (share > 99.9 && share < 100) return ">99.9%";
  return `${Number(share.toFixed(share < 1 ? 2 : 1))}%`;
}

/**
 * Rounds a fraction to significant digits, but never so far that it reads as a whole number.
 * Every other value stays exact.
 * @param {Value | undefined} value
 */
export function decimal(value, digits = 4) {
  if (typeof value !== "number" || Number.isSafeInteger(value)) return String(value ?? NONE);
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  if (size < 1e-4 || size >= 1e9) return rounded.toExponential();
  return Number.isInteger(rounded) ? value.toFixed(Math.max(1, digits - String(size).length)) : String(rounded);
}

/** @param {number[]} dimensions */
export const shape = (dimensions) => dimensions.join(" × ") || "scalar";
