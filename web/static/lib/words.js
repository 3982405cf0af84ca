// Finds the words that two texts share, by the rule of the search for leaks: case, spacing and punctuation do not count.

const IDEOGRAPH = "[\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}]";
const INVISIBLE = /(?![\u200B\u200C])[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
const LETTER = `(?!${IDEOGRAPH}|${INVISIBLE.source})[\\p{L}\\p{N}\\p{M}]`;
const WORD = new RegExp(`(${IDEOGRAPH}|(?:${LETTER}(?:${INVISIBLE.source})*)+)`, "u");

/** @param {string} word */
const fold = (word) => word.replace(INVISIBLE, "").normalize("NFKC").toLowerCase();

/** @typedef {{text: string, isShared: boolean}} Passage */

/**
 * Cuts two texts into passages that they share and passages that differ.
 * A word is shared if it lies in a run of `n` words that both texts have.
 * @param {string} first
 * @param {string} second
 * @param {number} n
 */
export function sharedPassages(first, second, n) {
  // Splitting leaves the words at the odd places, and what parts them at the even ones.
  const pieces = [first, second].map((text) => text.split(WORD));
  const words = pieces.map((list) => list.filter((_, i) => i % 2).map(fold));
  const size = Math.max(1, Math.min(n, words[0].length, words[1].length));
  const runs = words.map((list) => list.slice(size - 1).map((_, i) => list.slice(i, i + size).join(" ")));
  return pieces.map((list, side) => {
    const others = new Set(runs[1 - side]);
    const shared = words[side].map(() => false);
    runs[side].forEach((run, i) => others.has(run) && shared.fill(true, i, i + size));
    return passages(list, shared);
  });
}

/**
 * @param {string[]} pieces
 * @param {boolean[]} shared One for each word.
 */
function passages(pieces, shared) {
  /** @type {Passage[]} */
  const joined = [];
  pieces.forEach((text, i) => {
    // What lies between two words differs only if both of them do.
    const isShared = i % 2 ? shared[i >> 1] : Boolean(shared[i / 2 - 1] || shared[i / 2]);
    const last = joined.at(-1);
    if (last?.isShared === isShared) last.text += text;
    else if (text) joined.push({ text, isShared });
  });
  return joined;
}
