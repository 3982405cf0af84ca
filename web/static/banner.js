// The strip under the header that says when a view can no longer be trusted.

/** @import {Visit} from "./lib/visit.js" */
import { at, link } from "./lib/address.js";
import { catalog } from "./lib/catalog.js";
import { byId, fill, h } from "./lib/dom.js";
import { literal } from "./lib/text.js";
import { advice } from "./parts/status.js";

/**
 * @param {Visit} visit
 * @param {() => void} reload
 */
export function drawBanner(visit, reload) {
  const content = warning(visit, reload);
  fill(byId("banner"), content && h("p", content));
}

/**
 * @param {Visit} visit
 * @param {() => void} reload
 */
function warning(visit, reload) {
  const { problem } = catalog;
  if (problem) return !problem.needsKey() && [h("b", problem.message), " ", advice(problem)];
  const { dataset, tensorFile, segments } = visit;
  const renamed = segments[0] === "datasets" && segments[1] && renaming(visit);
  if (renamed) return renamed;

  const shown = dataset ?? tensorFile;
  if (!shown) return null;
  const now = dataset ? catalog.find(shown.name) : catalog.findTensorFile(shown.name);
  if (!now) return [h("b", "This view's files are gone."), h("a.button", { href: "#/" }, "See the others")];
  const refresh = h("button", { onclick: reload }, "Refresh");
  return (
    now.revision !== shown.revision && [h("b", "The files have changed,"), " so this view is out of date.", refresh]
  );
}

/**
 * A name gains its folder when a namesake appears, and loses it when that goes: "train" and "web.train".
 * @param {Visit} visit
 */
function renaming({ address, segments: [, name], dataset: shown }) {
  if (catalog.find(name)) return null;
  const related = catalog.datasets.filter((d) => d.name.endsWith(`.${name}`) || name.endsWith(`.${d.name}`));
  const same = related.filter((d) => d.bytes === shown?.bytes && d.n_tokens === shown.n_tokens);
  const candidates = same.length ? same : related;
  const links = candidates.map((d) =>
    h("a.button", { href: link(address.replace(/^datasets\/[^/?]*/, () => at(d))) }, literal(d.name)),
  );
  if (same.length === 1) return [h("b", literal(name), " is now ", literal(same[0].name), "."), links];
  return links.length > 0 && [h("b", "No dataset is called ", literal(name), " now."), " It may be:", links];
}
