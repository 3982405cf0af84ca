// Shows text from data literally: characters that draw nothing, or that reorder their neighbours, get a sign.

import { h } from "./dom.js";

const HIDDEN = /([\p{Cc}\p{Cf}\p{Zl}\p{Zp}]|(?! )\p{Zs})/gu;
const HIDDEN_OR_SPACES = new RegExp(`( +|${HIDDEN.source.slice(1)}`, "gu");

/** @type {Record<string, string>} */
const SIGNS = { "\n": "↵", "\t": "→", "\r": "\\r" };

/** @param {string} character */
function sign(character) {
  const code = character.codePointAt(0)?.toString(16).toUpperCase();
  return SIGNS[character] ?? `‹U+${code?.padStart(4, "0")}›`;
}

/**
 * Returns the text with signs, for places that take no elements.
 * @param {string} text
 */
export const plain = (text) => text.replace(HIDDEN, sign);

/**
 * Returns the text with dimmed signs, and with `spaces` a dot for each space.
 * @param {string} text
 */
export function literal(text, spaces = false) {
  return text.split(spaces ? HIDDEN_OR_SPACES : HIDDEN).map((run, i) => {
    if (i % 2 === 0) return run || null;
    return run[0] === " " ? h("span.space", "·".repeat(run.length)) : h("span.sign", sign(run));
  });
}

/**
 * Tells whether a text holds each word of a query, in any letter case.
 * @param {string} text
 * @param {string} query
 */
export const hasWords = (text, query) =>
  query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));

/**
 * The reverse of `literal`: turns the signs in pasted text back into what they stand for.
 * @param {string} text
 */
export function withoutSigns(text) {
  for (const [character, shown] of Object.entries({ "\n": SIGNS["\n"], "\t": SIGNS["\t"], " ": "·" }))
    text = text.replaceAll(shown, character);
  return text.replace(/‹U\+([\dA-F]{4,5})›/g, (_, code) => String.fromCodePoint(parseInt(code, 16)));
}

/**
 * The same as `literal`, for an element that keeps line breaks.
 * @param {string} text
 */
export const lines = (text) => text.split("\n").map((line, i) => [i > 0 && "\n", literal(line)]);

/**
 * The same as `literal`, for the server's messages: names in backquotes and flags are set as code.
 * @param {string} text
 */
export const sentence = (text) =>
  text
    .split(/(`[^`]+`|(?<!\S)--[a-z][a-z-]*)/)
    .map((run, i) => (i % 2 ? h("code", literal(run.replaceAll("`", ""))) : literal(run)));
