// Pads a tensor and splits it into pages, as in host/base/tensor/paging.cpp.
import { InvalidSpec, alignedShape, checkShapeSize, divideUp, flattenIndex, foldedShape, lesser,
  multipleAbove, shapeText, unflattenIndex, volumeOf, widthOf, within } from "./shape.js";

/** @typedef {import("./shape.js").Shape} Shape */
/** @typedef {import("./spec.js").Spec} Spec */
/** @typedef {{page: bigint, row: bigint, column: bigint}} Spot a place within a page */

/** @type {Record<string, bigint | undefined>} types that exist only in tiles have no entry */
const ELEMENT_BYTES = { int32: 4n, uint32: 4n, float32: 4n, bfloat16: 2n, uint16: 2n, uint8: 1n };
const FACE_SIDE = 16n;
const EMPTY_ROW_BYTES = 4n;

/**
 * Throws InvalidSpec for a type that exists only in tiles.
 * @param {string} dtype @returns {bigint}
 */
export function elementBytes(dtype) {
  const bytes = ELEMENT_BYTES[dtype];
  if (!bytes) throw new InvalidSpec("bad_dtype", `${dtype} needs the tile layout, not row_major`);
  return bytes;
}

/** @param {Spec} spec */
export function checkPageFormat(spec) {
  if (!spec.isTiled) elementBytes(spec.dtype);
  if (spec.alignmentBytes === 0n) {
    throw new InvalidSpec("bad_spec", "the memory alignment is 0; use 16 for L1, and 32 or 64 for DRAM");
  }
}

/** @param {string} dtype @param {bigint} elements @returns {bigint} */
function bytesOfPage(dtype, elements) {
  const exponents = multipleAbove(elements / 16n, 16n);
  if (dtype === "bfloat8_b") return elements + exponents;
  if (dtype === "bfloat4_b") return elements / 2n + exponents;
  return elements * elementBytes(dtype);
}

export class Paging {
  /**
   * Throws InvalidSpec.
   * @param {Spec} spec @param {Shape | null} shard
   */
  constructor(spec, shard) {
    checkShapeSize(spec.shape, "shape");
    this.logical = spec.shape;
    this.padded = alignedShape(spec.shape, spec.isTiled ? spec.tile : [shard ? widthOf(shard) : 1n]);
    checkShapeSize(this.padded, "padded shape");
    this.page = spec.isTiled ? spec.tile : [1n, widthOf(shard || this.padded)];
    if (!spec.isTiled && volumeOf(spec.shape) === 0n) {
      this.page = [1n, EMPTY_ROW_BYTES / elementBytes(spec.dtype)];
    }
    this.face = spec.isTiled ? [lesser(spec.tile[0], FACE_SIDE), FACE_SIDE] : this.page;
    this.physical = foldedShape(this.padded, 2);
    this.pageBytes = bytesOfPage(spec.dtype, volumeOf(this.page));
    this.down = this.physical[0] / this.page[0];
    this.across = this.physical[1] / this.page[1];
    this.count = this.down * this.across;
    /** The rows of pages in each matrix that was folded into the physical shape. */
    this.downPerBatch = foldedShape(this.padded, 3)[1] / this.page[0];
  }

  /** @param {Shape} shape @returns {Shape} */
  inPages(shape) {
    const lead = shape.length - 2;
    return shape.map((entry, i) => (i < lead ? entry : divideUp(entry, this.page[i - lead])));
  }

  /**
   * Throws InvalidSpec.
   * @param {Shape} index @returns {Spot}
   */
  spotOf(index) {
    if (index.length !== this.logical.length || index.some((entry, i) => entry >= this.logical[i])) {
      throw new InvalidSpec("bad_element", `the element ${shapeText(index)} is not in the shape ` +
        `${shapeText(this.logical)}; give one index for each dimension, counting from 0`);
    }
    const flat = flattenIndex(index, this.padded.slice(this.padded.length - index.length));
    const [row, column] = unflattenIndex(flat, this.physical);
    const [height, width] = this.page;
    return { page: (row / height) * this.across + column / width, row: row % height, column: column % width };
  }

  /**
   * The height and width of the part of a page that is not padding.
   * @param {bigint} page @returns {Shape}
   */
  realPart(page) {
    const [, height, width] = foldedShape(this.logical, 3);
    return [
      within(height - ((page / this.across) % this.downPerBatch) * this.page[0], 0n, this.page[0]),
      within(width - (page % this.across) * this.page[1], 0n, this.page[1]),
    ];
  }

  /** @param {Spot} spot @returns {Shape | null} null for padding */
  elementAt({ page, row, column }) {
    const [height, width] = this.realPart(page);
    if (row >= height || column >= width) return null;
    const flat = ((page / this.across) * this.page[0] + row) * this.physical[1] +
      (page % this.across) * this.page[1] + column;
    return unflattenIndex(flat, this.padded).slice(this.padded.length - this.logical.length);
  }

  /**
   * Where a value is stored in its page, face after face.
   * @param {Spot} spot @returns {bigint}
   */
  indexInPage({ row, column }) {
    const [height, width] = this.face;
    const face = (row / height) * (this.page[1] / width) + column / width;
    return (face * height + (row % height)) * width + (column % width);
  }
}
