// The API key. It is kept in localStorage, which belongs to one port, and never in a cookie, which goes to all ports.

// Servers behind one proxy share an origin, and differ by path.
const ITEM = `laltweb-key ${location.pathname}`;

export const storedKey = () => localStorage.getItem(ITEM);

/** @param {string} key */
export const storeKey = (key) => localStorage.setItem(ITEM, key.trim());

/**
 * Forgets a key that the server has refused, unless another tab has replaced it.
 * @param {string} key
 */
export function forgetKey(key) {
  if (storedKey() === key) localStorage.removeItem(ITEM);
}

/**
 * Returns the key in a URL such as the one that laltweb prints, or null.
 * @param {string} url
 */
export function keyInURL(url) {
  const query = /[?&](api_key=[^&#]*)/.exec(url)?.[1] ?? "";
  return new URLSearchParams(query.replaceAll("+", "%2B")).get("api_key");
}

/** Moves a key from the address bar to the store. */
export function takeKeyFromURL() {
  const key = keyInURL(location.search);
  if (key === null) return;
  storeKey(key);
  history.replaceState(null, "", location.pathname + location.hash);
}
