// Reads a tensor's selection as the server does, in order to label values with the tensor's own indices.

/**
 * One term of a selection: `size` indices from `start`, `step` apart.
 * @typedef {object} Term
 * @property {"slice" | "index" | "new"} kind An index drops its axis, and numpy's None adds one.
 * @property {number} start
 * @property {number} step
 * @property {number} size
 */

/**
 * Returns a term for each axis. The server must have accepted the selection.
 * @param {string} select
 * @param {number[]} dimensions
 * @returns {Term[]}
 */
export function parseSelection(select, dimensions) {
  const texts = select
    .replace(/[\s[\]()]/g, "")
    .split(",")
    .filter(Boolean);
  if (!texts.includes("...")) texts.push("...");
  const missing = dimensions.length - texts.filter((text) => text !== "..." && text !== "None").length;
  texts.splice(texts.indexOf("..."), 1, ...Array(Math.max(0, missing)).fill(":"));
  let axis = 0;
  return texts.map((text) =>
    text === "None" ? { kind: "new", start: 0, step: 1, size: 1 } : parseTerm(text, dimensions[axis++]),
  );
}

/**
 * @param {string} text
 * @param {number} length
 * @returns {Term}
 */
function parseTerm(text, length) {
  const [start, stop, step = 1] = text.split(":").map((part) => (/\d/.test(part) ? Number(part) : undefined));
  const wrap = (/** @type {number} */ index) => (index < 0 ? index + length : index);
  if (!text.includes(":")) return { kind: "index", start: wrap(start ?? 0), step: 1, size: 1 };
  const [low, high] = step > 0 ? [0, length] : [-1, length - 1];
  /** @type {(index: number | undefined, otherwise: number) => number} */
  const bound = (index, otherwise) => (index === undefined ? otherwise : Math.max(low, Math.min(high, wrap(index))));
  const [first, end] = step > 0 ? [bound(start, low), bound(stop, high)] : [bound(start, high), bound(stop, low)];
  return { kind: "slice", start: first, step, size: Math.max(0, Math.ceil((end - first) / step)) };
}

/**
 * The reverse of parseSelection.
 * @param {Term[]} terms
 */
export const spellSelection = (terms) =>
  terms
    .map(({ kind, start, step, size }) => {
      if (kind !== "slice") return kind === "new" ? "None" : start;
      const stop = start + size * step;
      return size ? `${start}:${stop < 0 ? "" : stop}${step === 1 ? "" : `:${step}`}` : "0:0";
    })
    .join(",");

/**
 * Returns the terms that are the axes of the result, in its order.
 * @param {Term[]} terms
 * @param {boolean} transpose
 */
export function axesOf(terms, transpose) {
  const axes = terms.filter(({ kind }) => kind !== "index");
  return transpose ? axes.reverse() : axes;
}

/**
 * Returns the tensor's own index of a term's nth element.
 * @param {Term} term
 * @param {number} n
 */
export const indexAt = ({ start, step }, n) => start + n * step;

/** @param {Term[]} axes */
export const sizeOf = (axes) => axes.reduce((product, { size }) => product * size, 1);

/**
 * Turns a row-major position into a place along each axis.
 * @param {number} position
 * @param {Term[]} axes
 */
export const unravel = (position, axes) =>
  axes.map(({ size }, i) => Math.floor(position / sizeOf(axes.slice(i + 1))) % size);

/**
 * Returns the tensor's own indices of a row-major position.
 * @param {number} position
 * @param {Term[]} axes
 */
export const indicesAt = (position, axes) => unravel(position, axes).map((n, i) => indexAt(axes[i], n));
