// One tensor: a slice as a heat map with its values, and its reductions.

/** @import {Tensor} from "../../types.js" */
/** @import {Get, View} from "../lib/visit.js" */
import { link, path, withParams } from "../lib/address.js";
import { Problem, getAll } from "../lib/api.js";
import { SMALL_BYTES } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { bytes, shape } from "../lib/format.js";
import { axesOf, parseSelection } from "../lib/slicing.js";
import { literal } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { fileButton } from "../parts/download.js";
import { checkbox, field, numberField, options } from "../parts/forms.js";
import { heatMap } from "../parts/heatmap.js";
import { card, heading } from "../parts/layout.js";
import { reductions } from "../parts/reductions.js";
import { empty } from "../parts/status.js";
import { tensorAddresses } from "./tensors.js";

const MAX_CELLS = 4096;
const CORNER = [16, 64];
const VECTOR_START = 256;

/** @type {View} */
export default async function tensor(visit, get) {
  const [, file, nameOrId] = visit.segments;
  /** @type {Tensor[]} */
  const tensors = await getAll(get, path("tensors", file), "tensors");
  const addresses = tensorAddresses(file, tensors);
  const tensor =
    tensors[addresses.indexOf(path("tensors", file, nameOrId))] ?? tensors.find(({ id }) => String(id) === nameOrId);
  if (!tensor) throw new Problem(404, `${file} has no tensor ${nameOrId}`);
  if (tensor.problem) throw new Problem(422, tensor.problem);
  // A number would name another tensor once the file is rewritten.
  visit.replace({}, addresses[tensor.id]);

  const [select, axis, transpose] = [visit.text("select"), visit.text("axis"), visit.boolean("transpose")];
  const which = addresses[tensor.id] === path("tensors", file, tensor.id) ? { id: tensor.id } : { name: tensor.name };
  const selection = withParams(path("tensors", file, "values"), { ...which, select, transpose });
  const shown = select || corner(tensor.shape);
  const values = withParams(selection, { select: shown, limit: MAX_CELLS });
  const folds = withParams(path("tensors", file, "reduce"), { ...which, select, transpose, axis });

  const controls = options(
    visit,
    field("Select", "select", select, { placeholder: corner(tensor.shape), size: 18, "data-keys": "/" }),
    tensor.shape.length > 1 && checkbox("Transpose", "transpose", transpose),
  );
  const asked = tensor.bytes <= SMALL_BYTES || select || axis || visit.boolean("reduce");
  const offer = empty(
    "Not reduced yet",
    h("a.button.primary", { href: visit.link({ reduce: true }) }, `Read all ${bytes(tensor.bytes)}`),
  );
  const about = [
    h("a", { href: link(path("tensors", file)) }, literal(file)),
    ` · ${tensor.dtype} · ${shape(tensor.shape)} · ${bytes(tensor.bytes)}`,
  ];
  const download = fileButton(".npy", withParams(selection, { format: "npy", revision: visit.tensorFile?.revision }));
  const slice = visit.panel(async (get) =>
    heatMap(await get(values), axesOf(parseSelection(shown, tensor.shape), transpose)),
  );
  /** @param {Get} get */
  async function reduce(get) {
    await get(withParams(selection, { limit: 0 })); // It fails if the selection is not valid.
    return reductions(visit, get, folds, parseSelection(select, tensor.shape));
  }

  return [
    heading(literal(tensor.name || "(no name)"), about, download, apiLinks(values)),
    card("Values", tensor.shape.length > 0 && controls, slice),
    card(
      select ? "Reductions of the selection" : "Reductions of the whole tensor",
      options(visit, numberField("Along axis", "axis", axis, { placeholder: "all", size: 3 })),
      asked ? visit.panel(reduce) : offer,
    ),
  ];
}

/**
 * Returns the selection of the first rows and columns of the first matrix.
 * @param {number[]} dimensions
 */
function corner(dimensions) {
  const sizes = dimensions.length === 1 ? [VECTOR_START] : CORNER;
  const leading = dimensions.length - sizes.length;
  return dimensions.map((size, i) => `0:${Math.min(size, sizes[i - leading] ?? 1)}`).join(",");
}
