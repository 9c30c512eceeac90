// Pages to cores and back, as in host/base/tensor/placement.cpp. A core is known by its number in core order.
// tests/interop/test_explorer.py holds this port to the answers of the C++.
import { CoreGrid, isByPosition } from "./core_grid.js";
import { Paging, checkPageFormat } from "./paging.js";
import { InvalidSpec, amount, digits, divideUp, lesser, multipleAbove, widthOf } from "./shape.js";
import { ShardCut } from "./shard_cut.js";
import { checkShardsFit, chooseShardShape } from "./shard_shape.js";

const MAX_BYTES = 1n << 62n;

export class Placement {
  /**
   * Throws InvalidSpec, with the precedence of the C++.
   * @param {import("./spec.js").Spec} spec
   */
  constructor(spec) {
    checkPageFormat(spec);
    this.spec = spec;
    this.grid = new CoreGrid(spec);
    this.shard = chooseShardShape(spec, this.grid);
    const shape = this.shard && this.shard.shape;
    this.paging = new Paging(spec, shape);
    const shardPages = shape ? this.paging.inPages(shape) : [1n];
    this.cut = new ShardCut(this.paging.inPages(this.paging.padded), shardPages);
    if (shape) checkShardsFit(spec, shape, this.paging.physical, this.grid);
    this.strideBytes = multipleAbove(this.paging.pageBytes, spec.alignmentBytes);
    /** How many cores hold data. */
    this.used = lesser(this.cut.shards, this.grid.size);
    this.slotsPerCore = 0n;
    /** @type {Map<number, number>} the first shard of each core with data */
    this.firstShards = new Map();
    /** @type {bigint[]} by a core's first shard */
    this.realPages = [];
    if (this.used > 0n) this.dealShards();
    this.cores = [...this.firstShards.keys()];
    this.spots = spec.elements.map((index) => this.paging.spotOf(index));
  }

  dealShards() {
    const { cut, used } = this;
    const shardsEach = divideUp(cut.shards, used);
    this.slotsPerCore = shardsEach * cut.slots;
    if (used * this.slotsPerCore * this.strideBytes > MAX_BYTES) {
      throw new InvalidSpec("too_large",
        `${amount(used * shardsEach, "shard")} of ${amount(cut.slots, "slot")}, at ` +
        `${amount(this.strideBytes, "byte")} a slot, pass the limit of ${digits(MAX_BYTES)} bytes`);
    }
    this.realPages = cut.pagesWhenDealt(Number(used));
    // On a 2D grid, each row of shards starts a new row of cores.
    const columns = this.shard && isByPosition(this.spec)
      ? divideUp(this.paging.physical[1], widthOf(this.shard.shape)) : used;
    for (let shard = 0n; shard < used; ++shard) {
      this.firstShards.set(Number((shard / columns) * this.grid.columns + (shard % columns)), Number(shard));
    }
  }

  /** @param {number} core @returns {bigint} */
  pagesOn(core) {
    const first = this.firstShards.get(core);
    return first === undefined ? 0n : this.realPages[first];
  }

  /** @param {number} core @returns {bigint} */
  shardsOn(core) {
    const first = this.firstShards.get(core);
    return first === undefined || !this.shard ? 0n : divideUp(this.cut.shards - BigInt(first), this.used);
  }

  /**
   * When interleaved, each page is its own shard.
   * @param {bigint} page
   */
  homeOf(page) {
    const { shard, offset } = this.cut.positionOf(page);
    const slot = (shard / this.used) * this.cut.slots + offset;
    return { shard, core: this.cores[Number(shard % this.used)], slot };
  }

  /** @param {number} core @param {bigint} slot @returns {bigint | null} null for padding or an idle core */
  pageAt(core, slot) {
    const first = this.firstShards.get(core);
    if (first === undefined) return null;
    const shard = (slot / this.cut.slots) * this.used + BigInt(first);
    return shard < this.cut.shards ? this.cut.pageAt(shard, slot % this.cut.slots) : null;
  }
}
