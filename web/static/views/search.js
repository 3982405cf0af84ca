// Search by text or by ids.

/** @import {Token} from "../../types.js" */
/** @import {DatasetView} from "../lib/visit.js" */
/** @import {Hit} from "../parts/hits.js" */
import { at, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count, percent, plural } from "../lib/format.js";
import { choice, pager } from "../parts/controls.js";
import { checkbox, field, options } from "../parts/forms.js";
import { listButton } from "../parts/download.js";
import { hitList, nextTokens } from "../parts/hits.js";
import { card, heading } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { apiLinks } from "../parts/apilinks.js";

const PAGE_SIZE = 25;

/** @type {DatasetView} */
export default function search(visit, dataset) {
  const byIds = !dataset.tokenizer || visit.text("by", visit.text("ids") ? "ids" : "text") === "ids";
  const ignoreCase = visit.text("ignore_case") === "true";
  const name = byIds ? "ids" : "q";
  const typed = visit.text(name);
  const query = byIds ? { ids: typed.match(/[^\s,[\]]+/g) } : { q: typed, ignore_case: ignoreCase };
  const address = withParams(at(dataset, "search"), { ...query, offset: visit.text("offset"), limit: PAGE_SIZE });

  const box = field(byIds ? "Ids" : "Text", name, typed, {
    type: "search",
    "data-keys": "/",
    placeholder: byIds ? "464 3797" : "A word or a phrase",
  });
  box.classList.add("grow");
  const controls = options(
    visit,
    box,
    !byIds && checkbox("Ignore case", "ignore_case", ignoreCase),
    h("button.primary", { "data-focus": "search" }, "Search"),
  );
  controls.classList.add("grow");
  const modes =
    dataset.tokenizer && choice(visit, "by", { text: "Text", ids: "Ids" }, { offset: null }, byIds ? "ids" : "text");

  const hint = byIds ? "Give a run of ids, separated by spaces or commas." : "Text is found however it was tokenized.";
  const results = visit.panel(async (get) => {
    if (!typed) return empty(`Search ${plural(dataset.n_tokens, "token")}`, hint);
    /** @type {{count: number, n_samples: number, hits: Hit[], next_tokens: Token[]}} */
    const found = await get(address);
    if (!found.count)
      return empty("No match", byIds || ignoreCase ? "Try a shorter query." : "Try a shorter query, or ignore case.");
    const title = `${count(found.count)} ${found.count === 1 ? "match" : "matches"} in ${plural(found.n_samples, "sample")}`;
    return h(
      "div.columns.lead",
      card(
        [title, h("small", ` ${percent(found.n_samples, dataset.n_samples)} of all`)],
        listButton(address, "hits"),
        hitList(dataset, found.hits),
        pager(visit, found.count, PAGE_SIZE),
      ),
      card(
        "What follows",
        null,
        found.next_tokens.length ? nextTokens(dataset, found.next_tokens) : h("p.note", "Every match ends its sample."),
      ),
    );
  });
  return [
    heading("Search", "Every occurrence, counted exactly.", typed && apiLinks(address)),
    card("", null, h("div.card-top", controls, modes)),
    results,
  ];
}
