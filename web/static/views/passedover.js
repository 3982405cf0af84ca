// The data files that are in no dataset, each with the reason.

/** @import {View} from "../lib/visit.js" */
import { withParams } from "../lib/address.js";
import { apiURL, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { literal } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { pager } from "../parts/controls.js";
import { card, heading, table } from "../parts/layout.js";
import { empty } from "../parts/status.js";

const PAGE_SIZE = 100;

/** @type {View} */
export default async function passedOver(visit) {
  const address = withParams("passed-over", { offset: visit.text("offset"), limit: PAGE_SIZE });
  /** @type {{total: number, files: {path: string, reason: string}[]}} */
  const { total, files } = await (await send(apiURL(address), visit.signal)).json();
  const rows = files.map(({ path, reason }) => [h("span.mono", literal(path)), literal(reason)]);
  return [
    heading("Files passed over", "They lie in the served folders, and are in no dataset.", apiLinks(address)),
    card(
      "",
      null,
      total ? table(["File.half", "Why.half"], rows) : empty("No file was passed over"),
      pager(visit, total, PAGE_SIZE),
    ),
  ];
}
