// The tensor files, or the tensors in one of them.

/** @import {Tensor, TensorFile} from "../../types.js" */
/** @import {Get, View, Visit} from "../lib/visit.js" */
import { link, path, withParams } from "../lib/address.js";
import { apiURL, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, count, plural, shape } from "../lib/format.js";
import { literal } from "../lib/text.js";
import { pager } from "../parts/controls.js";
import { listButton } from "../parts/download.js";
import { badge, card, heading, table } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { twin } from "../parts/twin.js";

const PAGE_SIZE = 100;

/** @type {View} */
export default (visit, get) => (visit.segments[1] ? tensorsOf(visit.segments[1], visit, get) : files(visit));

/** @param {{problem?: string | null}} item */
const damage = ({ problem }) => problem && [" ", badge("damaged"), h("p.note", { title: problem }, literal(problem))];

/** @param {Visit} visit */
async function files({ signal }) {
  /** @type {{files: TensorFile[]}} */
  const { files } = await (await send(apiURL("tensors"), signal)).json();
  const rows = files.map((file) => [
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
    heading("Tensors", "Weights and arrays, read only where you look.", twin("tensors")),
    card("", null, rows.length ? table(["File.wide", "Format.minor", "Tensors.number", "Size.number"], rows) : none),
  ];
}

/**
 * @param {string} file
 * @param {Visit} visit
 * @param {Get} get
 */
async function tensorsOf(file, visit, get) {
  const address = withParams(path("tensors", file), { offset: visit.text("offset"), limit: PAGE_SIZE });
  /** @type {{total: number, tensors: Tensor[]}} */
  const { total, tensors } = await get(address);
  const rows = tensors.map((tensor) => [
    tensor.id,
    [
      h("a.mono", { href: link(path("tensors", file, tensor.id)) }, literal(tensor.name || "(no name)")),
      damage(tensor),
    ],
    shape(tensor.shape),
    tensor.dtype,
    tensor.storage,
    bytes(tensor.bytes),
  ]);
  const columns = [
    "Id.number.dim",
    "Name.wide",
    "Shape.number",
    "Type.minor",
    "Storage.minor.dim",
    "Size.number.minor",
  ];
  return [
    heading(literal(file), plural(total, "tensor"), listButton(address, "tensors"), twin(address)),
    card("", null, total ? table(columns, rows) : empty("This file holds no tensors"), pager(visit, total, PAGE_SIZE)),
  ];
}
