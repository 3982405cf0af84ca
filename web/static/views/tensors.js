// The tensor files, or the tensors in one of them.

/** @import {Tensor} from "../../types.js" */
/** @import {Get, View, Visit} from "../lib/visit.js" */
import { link, path } from "../lib/address.js";
import { getAll } from "../lib/api.js";
import { catalog } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { bytes, count, plural, shape } from "../lib/format.js";
import { hasWords, literal } from "../lib/text.js";
import { pager } from "../parts/controls.js";
import { listButton } from "../parts/download.js";
import { liveFilter } from "../parts/forms.js";
import { badge, card, heading, table } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { apiLinks } from "../parts/apilinks.js";

const PAGE_SIZE = 100;
const COLUMNS = ["Id.number.dim", "Name.wide", "Shape.number", "Type.minor", "Storage.minor.dim", "Size.number.minor"];

/** @type {View} */
export default (visit, get) => (visit.segments[1] ? tensorsOf(visit.segments[1], visit, get) : files());

/** @param {{problem?: string | null}} item */
const damage = ({ problem }) => problem && [" ", badge("damaged"), h("p.note", { title: problem }, literal(problem))];

function files() {
  const rows = catalog.tensorFiles.map((file) => [
    [h("a.name", { href: link(path("tensors", file.name)) }, literal(file.name)), damage(file)],
    file.format,
    count(file.n_tensors),
    bytes(file.bytes),
  ]);
  const none = empty(
    "No tensor files",
    "Give laltweb a safetensors, ONNX, .tet or .npy file, or a folder that holds one.",
  );
  return [
    heading("Tensors", "Weights and arrays, read only where you look.", apiLinks("tensors")),
    card("", null, rows.length ? table(["File.wide", "Format.minor", "Tensors.number", "Size.number"], rows) : none),
  ];
}

/**
 * Returns the address of each tensor's view: by name, or by number where the name does not tell it apart.
 * @param {string} file
 * @param {Tensor[]} tensors
 */
export function tensorAddresses(file, tensors) {
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const { name } of tensors) uses.set(name, (uses.get(name) ?? 0) + 1);
  return tensors.map(({ id, name }) => path("tensors", file, /\D/.test(name) && uses.get(name) === 1 ? name : id));
}

/**
 * @param {string} file
 * @param {Visit} visit
 * @param {Get} get
 */
async function tensorsOf(file, visit, get) {
  const address = path("tensors", file);
  /** @type {Tensor[]} */
  const tensors = await getAll(get, address, "tensors");
  const addresses = tensorAddresses(file, tensors);
  /** @param {Tensor} tensor */
  const cells = (tensor) => [
    tensor.id,
    [h("a.mono", { href: link(addresses[tensor.id]) }, literal(tensor.name || "(no name)")), damage(tensor)],
    shape(tensor.shape),
    tensor.dtype,
    tensor.storage,
    bytes(tensor.bytes),
  ];
  const list = card("", null);
  /** @param {string} query */
  function draw(query) {
    const matching = tensors.filter(({ name, dtype }) => hasWords(`${name} ${dtype}`, query));
    const rows = matching.slice(visit.integer("offset")).slice(0, PAGE_SIZE).map(cells);
    const none = empty(tensors.length ? "No name matches" : "This file holds no tensors");
    fill(list, matching.length ? table(COLUMNS, rows) : none, pager(visit, matching.length, PAGE_SIZE));
  }
  draw(visit.text("q"));
  const actions = [liveFilter(visit, draw), listButton(address, "tensors"), apiLinks(address)];
  return [heading(literal(file), plural(tensors.length, "tensor"), actions), list];
}
