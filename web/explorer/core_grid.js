// A spec's cores, numbered in core order, as in host/base/tensor/core_grid.cpp.
import { InvalidSpec, digits } from "./shape.js";

/** @typedef {import("./spec.js").Spec} Spec */

const MAX_CORES = 16384;

/**
 * Whether shards go to cores by position, and not in turn.
 * @type {(spec: Spec) => boolean}
 */
export const isByPosition = (spec) =>
  spec.scheme === "block" || (spec.scheme === "nd" && spec.distribution === "grid_2d");

/** @param {Spec} spec */
function checkRectangles(spec) {
  let cores = 0;
  for (const [x0, y0, x1, y1] of spec.grid) {
    if (x1 < x0 || y1 < y0) {
      throw new InvalidSpec("bad_grid",
        `the rectangle from (${x0},${y0}) to (${x1},${y1}) is reversed; give its lowest x and y first`);
    }
    cores += (x1 - x0 + 1) * (y1 - y0 + 1);
  }
  if (spec.grid.length > 1 && isByPosition(spec)) {
    throw new InvalidSpec("bad_grid",
      `block and grid_2d sharding need one rectangle of cores, not ${digits(spec.grid.length)}`);
  }
  if (cores > MAX_CORES) {
    throw new InvalidSpec("too_large",
      `the grid has ${digits(cores)} cores, and the limit is ${digits(MAX_CORES)}`);
  }
}

export class CoreGrid {
  /**
   * Throws InvalidSpec.
   * @param {Spec} spec
   */
  constructor(spec) {
    checkRectangles(spec);
    /** @type {number[][]} each core's x and y */
    this.order = [];
    /** @type {Map<string, number>} by "x,y" */
    this.numbers = new Map();
    const isXFirst = spec.orientation === "row_major";
    for (const rectangle of spec.grid) this.add(rectangle, isXFirst);
    const [x0, y0, x1, y1] = spec.grid[0];
    // The rows and columns of shards that the first rectangle can take.
    this.rows = BigInt(1 + (isXFirst ? y1 - y0 : x1 - x0));
    this.columns = BigInt(1 + (isXFirst ? x1 - x0 : y1 - y0));
    this.size = BigInt(this.order.length);
  }

  /** @param {number[]} rectangle @param {boolean} isXFirst */
  add([x0, y0, x1, y1], isXFirst) {
    const [width, height] = [x1 - x0 + 1, y1 - y0 + 1];
    for (let i = 0; i < width * height; ++i) {
      const core = isXFirst
        ? [x0 + (i % width), y0 + Math.floor(i / width)]
        : [x0 + Math.floor(i / height), y0 + (i % height)];
      if (this.numbers.has(core.join())) {
        throw new InvalidSpec("bad_grid", `two rectangles of the grid overlap at core (${core.join()})`);
      }
      this.numbers.set(core.join(), this.order.length);
      this.order.push(core);
    }
  }

  /**
   * "(x,y)"
   * @param {number} core its number @returns {string}
   */
  label(core) {
    return `(${this.order[core].join()})`;
  }
}
