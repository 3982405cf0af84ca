// One group of duplicates: all its members, and any one of them beside the first.

/** @import {Range} from "../../types.js" */
/** @import {DatasetView} from "../lib/visit.js" */
import { at, link, sampleLink, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { apiLinks } from "../parts/apilinks.js";
import { pager } from "../parts/controls.js";
import { card, heading, table } from "../parts/layout.js";
import { getPreviewsAt } from "../parts/preview.js";
import { getText, wordLegend, wordMarks } from "../parts/wordmarks.js";

const PAGE_SIZE = 25;
/** Shorter runs of words match by chance. */
const SHARED_WORDS = 3;

/** @type {DatasetView} */
export default async function duplicateGroup(visit, dataset, get) {
  const similarity = visit.text("similarity");
  const group = withParams(at(dataset, "duplicates", visit.segments[3]), {
    similarity,
    position: visit.text("position"),
  });
  /** @type {(offset: number, limit: number) => Promise<{total: number, members: ({index: number} & Partial<Range>)[]}>} */
  const getMembers = async (offset, limit) => {
    /** @type {{total: number, indices: number[], spans?: Range[]}} */
    const { total, indices, spans } = await get(withParams(group, { offset, limit }));
    return { total, members: indices.map((index, i) => ({ index, ...spans?.[i] })) };
  };
  const [offset, compared] = [visit.integer("offset"), visit.integer("member", 1)];
  const [{ total, members }, first, second] = await Promise.all([
    getMembers(offset, PAGE_SIZE),
    getMembers(0, 1),
    getMembers(compared, 1),
  ]);

  const pair = visit.panel(async (get) => {
    const [left, right] = await Promise.all(
      [...first.members, ...second.members].map(async (member) => ({
        title: h(
          "a",
          { href: sampleLink(dataset, member.index, member.start, member.end) },
          `Sample ${count(member.index)}`,
        ),
        ...(await getText(get, dataset, member)),
      })),
    );
    return right
      ? [wordMarks([left, right], SHARED_WORDS), wordLegend()]
      : h("p.note", "Choose a member below to compare with the first.");
  });
  const list = visit.panel(async (get) => {
    const previews = await getPreviewsAt(get, dataset, members);
    const rows = members.map(({ index }, i) => {
      const status = offset + i === 0 ? "first" : offset + i === compared && "compared";
      return [
        count(index),
        previews[i],
        status
          ? h("span.note", status)
          : h("a", { href: visit.link({ member: offset + i }), onclick: () => scrollTo({ top: 0 }) }, "Compare"),
      ];
    });
    return [table(["Index.number.dim", "Sample.wide.clip", ""], rows), pager(visit, total, PAGE_SIZE)];
  });
  const back = h("a", { href: link(at(dataset, "duplicates"), { similarity }) }, "All groups");
  const title = `${plural(total, dataset.packed ? "example" : "sample")}, ${similarity ? "nearly " : ""}identical`;
  return [
    heading(title, back, apiLinks(withParams(group, { offset, limit: PAGE_SIZE }))),
    card("", null, pair),
    card("Members", null, list),
  ];
}
