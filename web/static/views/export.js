// Writes a mended copy: the filter, and the export's form under it.

/** @import {DatasetView} from "../lib/visit.js" */
import { h } from "../lib/dom.js";
import { filterOf } from "../lib/filter.js";
import { exportForm } from "../parts/exportform.js";
import { filterBar } from "../parts/filterbar.js";
import { card, heading } from "../parts/layout.js";

/** @type {DatasetView} */
export default function exportView(visit, dataset) {
  const form = visit.panel(() => exportForm(dataset, filterOf(visit), visit.signal));
  return [
    heading("Export", "A copy that your trainer loads, without what you leave out. The source is never changed."),
    card("", null, filterBar(visit, dataset)),
    card("", null, h("div.narrow", form)),
  ];
}
