// Derives, rounds and checks the shard shape, as in host/base/tensor/shard_shape.cpp.
import { isByPosition } from "./core_grid.js";
import { Paging, elementBytes } from "./paging.js";
import { InvalidSpec, alignedShape, amount, checkShapeSize, divideUp, foldedShape, shapeText,
  volumeOf } from "./shape.js";

/** @typedef {import("./shape.js").Shape} Shape */
/** @typedef {import("./spec.js").Spec} Spec */
/** @typedef {import("./core_grid.js").CoreGrid} CoreGrid */
/** @typedef {{asked: Shape, shape: Shape}} ShardChoice before rounding, and at last */

const RECOMMENDED_ROW_BYTES = 64n;

/** @type {(shard: Shape, reason: string) => InvalidSpec} */
const badShard = (shard, reason) =>
  new InvalidSpec("bad_shard", `the shard shape ${shapeText(shard)} ${reason}`);

/** @param {Spec} spec @param {Shape} asked @param {string} mode @returns {ShardChoice} */
function roundShard(spec, asked, mode) {
  let shape = asked;
  if (spec.isTiled && mode !== "none" && asked.length >= 2) shape = alignedShape(asked, spec.tile);
  if (!spec.isTiled && mode === "recommended" && asked.length >= 1) {
    shape = alignedShape(asked, [RECOMMENDED_ROW_BYTES / elementBytes(spec.dtype)]);
  }
  return { asked, shape };
}

/** @param {Spec} spec @param {Paging} whole @param {CoreGrid} grid @returns {ShardChoice} */
function deriveMatrixShard(spec, whole, grid) {
  const [height, width] = whole.physical;
  if (spec.scheme === "height") return roundShard(spec, [divideUp(height, grid.size), width], "required");
  if (spec.scheme === "width") return roundShard(spec, [height, divideUp(width, grid.size)], "required");
  return roundShard(spec, [divideUp(height, grid.rows), divideUp(width, grid.columns)], "recommended");
}

/** @param {Spec} spec @param {Paging} whole @param {CoreGrid} grid @returns {ShardChoice} */
function matrixShard(spec, whole, grid) {
  const { asked, shape } =
    spec.shardShape ? roundShard(spec, spec.shardShape, "none") : deriveMatrixShard(spec, whole, grid);
  if (shape.length !== 2) {
    throw badShard(shape, "must be a height and a width; the nd scheme takes other ranks");
  }
  if (whole.padded.length > 1) return { asked, shape };
  if (shape[0] !== 1n) throw badShard(shape, "must be 1 high, because the tensor is a single row");
  return { asked: [asked[1]], shape: [shape[1]] };
}

/** @param {Spec} spec @param {Shape} padded @returns {ShardChoice} */
function acrossShard(spec, padded) {
  const rank = BigInt(padded.length);
  const listed = spec.dims.map((dim) => {
    if (dim >= -rank && dim < rank) return Number((dim + rank) % rank);
    throw new InvalidSpec("bad_shard",
      `there is no dim ${dim}; the padded shape ${shapeText(padded)} has dims ${-rank} to ${rank - 1n}`);
  });
  const slice = padded.map((entry, i) => (listed.includes(i) === (spec.scheme === "across") ? 1n : entry));
  return roundShard(spec, slice, "recommended");
}

/** @param {Spec} spec @param {Shape} shard @param {Shape} padded */
function checkShardForm(spec, shard, padded) {
  if (shard.length === 0) throw badShard(shard, "has no entries");
  if (shard.includes(0n)) {
    const advice = volumeOf(padded) === 0n ? "; interleave an empty tensor, or give it a shard shape" : "";
    throw badShard(shard, `has an entry of 0${advice}`);
  }
  if (shard.length > padded.length) {
    throw badShard(shard, `has more dimensions than the padded shape ${shapeText(padded)}`);
  }
  if (shard.length > 2 && isByPosition(spec)) {
    throw badShard(shard, "has more than the 2 dimensions that grid_2d can place");
  }
  if (spec.isTiled && (shard.length < 2 || shard.slice(-2).some((side, i) => side % spec.tile[i] !== 0n))) {
    throw badShard(shard, `must end in a height and a width of whole ${spec.tile.join("x")} tiles`);
  }
}

/**
 * Throws InvalidSpec.
 * @param {Spec} spec @param {CoreGrid} grid @returns {ShardChoice | null}
 */
export function chooseShardShape(spec, grid) {
  if (spec.scheme === "interleaved") return null;
  const whole = new Paging(spec, null);
  let choice;
  if (spec.scheme.startsWith("across")) {
    choice = acrossShard(spec, whole.padded);
  } else {
    if (spec.shardShape) checkShapeSize(spec.shardShape, "shard shape");
    if (spec.scheme !== "nd") choice = matrixShard(spec, whole, grid);
    else if (spec.shardShape) choice = roundShard(spec, spec.shardShape, spec.shardAlign);
    else throw new InvalidSpec("bad_shard", "the nd scheme needs a shard shape");
  }
  checkShardForm(spec, choice.shape, whole.padded);
  checkShapeSize(choice.shape, "shard shape");
  return choice;
}

/** @param {Spec} spec @param {Shape} shard @param {Shape} tensor its physical shape @param {CoreGrid} grid */
export function checkShardsFit(spec, shard, tensor, grid) {
  const block = foldedShape(shard, 2);
  const [rows, columns] = tensor.map((side, i) => divideUp(side, block[i]));
  const cut = `shards of ${shapeText(shard)} cut ${shapeText(tensor)} into`;
  if (isByPosition(spec) && (rows > grid.rows || columns > grid.columns)) {
    throw new InvalidSpec("too_many_shards",
      `${cut} ${amount(rows, "row")} and ${amount(columns, "column")}` +
      `, but the grid takes ${amount(grid.rows, "row")} and ${amount(grid.columns, "column")}`);
  }
  if (!spec.shardShape || (spec.scheme !== "height" && spec.scheme !== "width")) return;
  const uncut = spec.scheme === "height" ? 1 : 0;
  if (block[uncut] !== tensor[uncut]) {
    throw new InvalidSpec("shard_mismatch", `a ${spec.scheme} shard spans the tensor's padded ` +
      `${uncut ? "width" : "height"} of ${tensor[uncut]}, but ${shapeText(shard)} spans ${block[uncut]}`);
  }
  if (rows * columns > grid.size) {
    throw new InvalidSpec("too_many_shards",
      `${cut} ${amount(rows * columns, "shard")}, but the grid has ${amount(grid.size, "core")}`);
  }
}
