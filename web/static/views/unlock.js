// Asks for the API key, in place of whatever view the address names.

/** @import {View} from "../lib/visit.js" */
import { keyInURL, storeKey } from "../lib/apikey.js";
import { catalog } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { literal } from "../lib/text.js";
import { field, form } from "../parts/forms.js";
import { card } from "../parts/layout.js";

/** @type {View} */
export default function unlock(visit) {
  visit.worthRetrying = true;
  const outcome = h("p.complaint", { role: "alert" });
  /** @param {Record<string, string>} values */
  async function tryKey({ key }) {
    storeKey(keyInURL(key) ?? key);
    await catalog.refresh();
    fill(outcome, catalog.problem?.needsKey() && "That key is wrong. A generated key changes at each start.");
  }
  const box = field("Key", "key", "", { type: "password", required: true, autofocus: true });
  box.classList.add("grow");
  const problem = catalog.problem;
  return h(
    "div.unlock",
    card(
      "",
      null,
      h("h1", "Enter the key"),
      h("p", "Paste the URL that laltweb printed when it started, or the key of ", h("code", "--api-key"), "."),
      problem?.status === 403 && h("p.note", literal(problem.message)),
      form(tryKey, box, h("button.primary", "Open")),
      outcome,
    ),
  );
}
