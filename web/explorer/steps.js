// The steps from a shape to its slots, told with the numbers of one placement.
import { isByPosition } from "./core_grid.js";
import { amount, digits, greater, lesser, shapeText, volumeOf } from "./shape.js";

/** @typedef {import("./placement.js").Placement} Placement */
/** @typedef {import("./shard_shape.js").ShardChoice} ShardChoice */
/** @typedef {{id: string, title: string, text: string}} Step */

/** @param {Placement} placement @returns {string} */
function tellPadding({ spec, paging, shard }) {
  let rule = "An interleaved row is a page as it stands.";
  if (shard) rule = `Rows must hold whole shards, so the width rounds up to a multiple of ${paging.page[1]}.`;
  if (spec.isTiled) rule = `The height and width round up to whole ${spec.tile.join("x")} tiles.`;
  const added = volumeOf(paging.padded) - volumeOf(spec.shape);
  return `${rule} The padded shape is ${shapeText(paging.padded)}` +
    (added > 0n ? `, which adds ${amount(added, "element")} (hatched).` : ": nothing is added.");
}

/** @param {Placement} placement @returns {string} */
function tellFolding({ paging }) {
  const batches = volumeOf(paging.padded.slice(0, -2));
  const matrix = `the physical shape, ${shapeText(paging.physical)}`;
  if (batches === 1n) return `There is one matrix, so nothing folds into the height. It is ${matrix}.`;
  return `All dimensions but the last fold into the height. The ${digits(batches)} matrices, each with its ` +
    `own padding, stack into ${matrix}.`;
}

/** @param {Placement} placement @returns {string} */
function tellBytes({ spec, paging, strideBytes }) {
  const exponents = spec.dtype.endsWith("_b") ? ", with an exponent for every 16" : "";
  const faces = spec.isTiled
    ? ` It is stored as ${amount(volumeOf(paging.page) / volumeOf(paging.face), "face")} of ` +
      `${paging.face.join("x")}, shaded in turn.` : "";
  return `A page of ${amount(volumeOf(paging.page), `${spec.dtype} value`)}${exponents} takes ` +
    `${amount(paging.pageBytes, "byte")}.${faces} With an alignment of ${spec.alignmentBytes}, slots are ` +
    `${amount(strideBytes, "byte")} apart.`;
}

/** @param {Placement} placement @param {ShardChoice} shard @returns {string} */
function tellShardShape({ spec, grid }, { asked, shape }) {
  const dims = `dims ${shapeText(spec.dims)}`;
  /** @type {Record<string, string | undefined>} */
  const rules = {
    height: `The rows are shared among ${amount(grid.size, "core")}`,
    width: `The columns are shared among ${amount(grid.size, "core")}`,
    block: `The matrix is cut for ${grid.rows} by ${grid.columns} shards, to match the grid`,
    across: `A shard is one index thick in ${dims}`,
    across_except: `A shard is one index thick in all but ${dims}`,
  };
  const isGiven = spec.shardShape && !spec.scheme.startsWith("across");
  const unit = spec.isTiled ? "whole tiles" : "rows of a multiple of 64 bytes";
  const rounding = shapeText(asked) === shapeText(shape)
    ? "It is not rounded." : `That rounds up to ${unit}: ${shapeText(shape)}.`;
  return `${isGiven ? "The shard shape is given" : rules[spec.scheme]}: ${shapeText(asked)}. ${rounding} ` +
    "The first shard is coloured.";
}

/** @param {Placement} placement @returns {string} */
function tellCutting({ cut, paging }) {
  const folded = cut.tensor.length < paging.padded.length ? ", once folded to the shard's rank," : "";
  const overhang = cut.shards * cut.slots > paging.count ? " Shards at an edge keep their full size." : "";
  return `Counted in pages, the tensor${folded} is ${shapeText(cut.tensor)} and a shard is ` +
    `${shapeText(cut.shard)}. That makes a grid of ${shapeText(cut.counts)}: ` +
    `${amount(cut.shards, "shard")} of ${amount(cut.slots, "slot")}, numbered from #0.${overhang}`;
}

/** @param {Placement} placement @returns {string} */
function tellDealing({ spec, shard, grid, cut }) {
  const n = grid.size;
  if (!shard) {
    return `Pages go to the cores in turn: page p to core number p mod ${n}, in slot floor(p / ${n}).`;
  }
  if (!isByPosition(spec)) {
    return `Shards go to the cores in turn: shard k to core number k mod ${n}, from slot ` +
      `floor(k / ${n}) × ${cut.slots}. Each page keeps its offset within the shard.`;
  }
  const [x, y] = grid.order[0];
  const [across, down] = spec.orientation === "row_major" ? "ji" : "ij";
  return `Shards go to the cores by position: the one in row i and column j to core (${x} + ${across}, ` +
    `${y} + ${down}). A page's slot is its offset within the shard. Spare cores stay idle.`;
}

/** @param {Placement} placement @returns {string} */
function tellReserving(placement) {
  const { used, slotsPerCore, paging, grid } = placement;
  if (used === 0n) return "The tensor is empty, so it has no pages and no core reserves anything.";
  const loads = grid.order.map((_, core) => placement.pagesOn(core));
  const [least, most] = [loads.reduce(lesser), loads.reduce(greater)];
  const padding = used * slotsPerCore - paging.count;
  return `Each core with data reserves ${amount(slotsPerCore, "slot")}, or ` +
    `${amount(slotsPerCore * placement.strideBytes, "byte")}. ` +
    (padding > 0n ? `Padding (hatched) fills ${digits(padding)} of the ${digits(used * slotsPerCore)} slots. `
      : "No slot is padding. ") +
    (least === most ? `The load is even, at ${amount(most, "page")} a core.`
      : `The load is uneven: ${digits(least)} to ${amount(most, "page")} a core.`);
}

/** @param {Placement} placement @returns {Step[]} */
export function stepsOf(placement) {
  const { spec, paging, grid, shard } = placement;
  const rowKind = shard ? "one row of a shard" : "one row";
  const steps = [
    ["tensor", "Tensor", `The tensor is ${shapeText(spec.shape)}: ` +
      `${amount(volumeOf(spec.shape), "element")} of ${spec.dtype}. Its last two dimensions are drawn as ` +
      "height and width, and any others as separate matrices."],
    ["pad", "Pad", tellPadding(placement)],
    ["fold", "Fold", tellFolding(placement)],
    ["pages", "Pages", `A page is ${spec.isTiled ? "one tile" : rowKind}, ${shapeText(paging.page)}. The ` +
      `matrix splits into ${amount(paging.count, "page")}, ${digits(paging.down)} down and ` +
      `${digits(paging.across)} across, numbered along its rows.`],
    ["bytes", "Bytes", tellBytes(placement)],
    ["order", "Core order", `The grid has ${amount(grid.size, "core")}, numbered from 0` +
      `${spec.grid.length > 1 ? ", one rectangle after another" : ""}. In ${spec.orientation} orientation, ` +
      `${spec.orientation === "row_major" ? "x" : "y"} changes fastest. The buffer uses that order.`],
    ...(shard ? [["shape", "Shard shape", tellShardShape(placement, shard)],
      ["cut", "Cut", tellCutting(placement)]] : []),
    ["deal", "Deal", tellDealing(placement)],
    ["reserve", "Reserve", tellReserving(placement)],
  ];
  return steps.map(([id, title, text]) => ({ id, title, text }));
}

/** @param {Placement} placement @returns {string} */
export function summaryOf({ paging, shard, cut, used, grid }) {
  const shards = shard ? ` in ${amount(cut.shards, "shard")} of ${shapeText(shard.shape)}` : "";
  return `${amount(paging.count, "page")}${shards}, on ${digits(used)} of ${amount(grid.size, "core")}`;
}
