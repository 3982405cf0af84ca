// Modules that load when they are first needed.

import { Problem } from "./api.js";
import { catalog } from "./catalog.js";

/**
 * Awaits an `import()`. A browser never fetches a failed module again, so the page reloads once the server is back.
 * @template T
 * @param {Promise<T>} importing
 */
export async function imported(importing) {
  try {
    return await importing;
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    catalog.addEventListener("change", () => catalog.problem || location.reload());
    throw new Problem(0, "The server does not answer.");
  }
}
