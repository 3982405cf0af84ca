// Search by text, by regular expression or by ids.

/** @import {Dataset, Token} from "../../types.js" */
/** @import {Params} from "../lib/address.js" */
/** @import {DatasetView, Visit} from "../lib/visit.js" */
/** @import {Hit} from "../parts/hits.js" */
import { at, link, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count, percent, plural } from "../lib/format.js";
import { getChoices } from "../lib/spec.js";
import { apiLinks } from "../parts/apilinks.js";
import { pager } from "../parts/controls.js";
import { listButton, samplesButton } from "../parts/download.js";
import { checkbox, options, textField } from "../parts/forms.js";
import { hitList, nextTokens } from "../parts/hits.js";
import { card, heading } from "../parts/layout.js";
import { empty } from "../parts/status.js";

const PAGE_SIZE = 25;

/** @type {Record<string, {label: string, parameter: string, placeholder: string, hint: string}>} */
const MODES = {
  text: {
    label: "Text",
    parameter: "q",
    placeholder: "A word or a phrase",
    hint: "Text is found however it was tokenized.",
  },
  regex: {
    label: "Regex",
    parameter: "regex",
    placeholder: "\\b\\d{4}-\\d\\d-\\d\\d\\b",
    hint: "Give a regular expression in Go's syntax, or choose a pattern.",
  },
  ids: {
    label: "Ids",
    parameter: "ids",
    placeholder: "464 3797",
    hint: "Give a run of ids, separated by spaces or commas.",
  },
};

/** @type {DatasetView} */
export default function search(visit, dataset) {
  if (visit.text("pattern")) visit.replace({ pattern: null, regex: `[[:${visit.text("pattern")}:]]` });
  const given = Object.keys(MODES).find((mode) => visit.text(MODES[mode].parameter));
  const by = visit.oneOf("by", Object.keys(MODES), given ?? (dataset.tokenizer ? "text" : "ids"));
  const { label, parameter, placeholder, hint } = MODES[by];
  const typed = visit.text(parameter);
  const ignoreCase = visit.boolean("ignore_case");
  const query =
    by === "ids" ? { ids: typed.match(/[^\s,[\]]+/g) ?? typed } : { [parameter]: typed, ignore_case: ignoreCase };
  const address = withParams(at(dataset, "search"), { ...query, offset: visit.text("offset"), limit: PAGE_SIZE });

  const controls = options(
    visit,
    textField(label, parameter, typed, { "data-keys": "/", placeholder }),
    by !== "ids" && checkbox("Ignore case", "ignore_case", ignoreCase),
    h("button.primary", "Search"),
  );
  controls.classList.add("grow");
  const modes = (dataset.tokenizer || by !== "ids") && modeLinks(visit, by, typed);

  const results = visit.panel(async (get) => {
    if (!typed) return empty(`Search ${plural(dataset.n_tokens, "token")}`, hint);
    /** @type {{count: number, n_samples: number, hits: Hit[], next_tokens: Token[]}} */
    const found = await get(address);
    if (!found.count)
      return empty(
        "No match",
        by === "ids" || ignoreCase ? "Try a shorter query." : "Try a shorter query, or ignore case.",
      );
    const title = `${count(found.count)} ${found.count === 1 ? "match" : "matches"} in ${plural(found.n_samples, "sample")}`;
    const regex = (ignoreCase ? "(?i)" : "") + (by === "text" ? typed.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") : typed);
    return h(
      "div.columns.lead",
      card(
        [title, h("small", ` ${percent(found.n_samples, dataset.n_samples)} of all`)],
        [listButton(address, "hits"), by !== "ids" && filterActions(dataset, regex)],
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
    card("", null, h("div.card-top", controls, modes), by === "regex" && visit.panel(() => patternLinks(visit))),
    results,
  ];
}

/**
 * Returns the links that change the kind of search, and take what was typed along.
 * @param {Visit} visit
 * @param {string} selected
 * @param {string} typed
 */
function modeLinks(visit, selected, typed) {
  /** @type {Params} */
  const cleared = Object.fromEntries(Object.values(MODES).map(({ parameter }) => [parameter, null]));
  const links = Object.entries(MODES).map(([by, { label, parameter }]) => {
    const href = visit.link({ ...cleared, by, [parameter]: typed, offset: null });
    return h("a", { href, "aria-current": by === selected && "true", "data-focus": `by=${by}` }, label);
  });
  return h("div.choice", { role: "group", "aria-label": "Search by" }, links);
}

/** @param {Visit} visit */
async function patternLinks(visit) {
  const names = await getChoices("search", "pattern");
  const chips = names.map((name) => h("a.chip", { href: visit.link({ regex: `[[:${name}:]]`, offset: null }) }, name));
  return h("div.row.examples", h("span.note", "Patterns"), chips);
}

/**
 * @param {Dataset} dataset
 * @param {string} regex
 */
const filterActions = (dataset, regex) => [
  h("a.button", { href: link(at(dataset, "samples"), { match: regex }) }, "List the samples"),
  samplesButton(dataset, "Export without them", { not_match: regex }),
];
