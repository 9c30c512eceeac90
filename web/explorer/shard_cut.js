// Groups pages into shards, as in host/base/tensor/shard_cut.cpp.
import { divideUp, flattenIndex, foldedShape, unflattenIndex, volumeOf } from "./shape.js";

/** @typedef {import("./shape.js").Shape} Shape */

export class ShardCut {
  /**
   * Both are in pages.
   * @param {Shape} tensor @param {Shape} shard
   */
  constructor(tensor, shard) {
    this.tensor = foldedShape(tensor, shard.length);
    this.shard = shard;
    this.counts = this.tensor.map((entry, i) => divideUp(entry, shard[i]));
    this.shards = volumeOf(this.counts);
    this.slots = volumeOf(shard);
  }

  /** @param {bigint} page @returns {{shard: bigint, offset: bigint}} */
  positionOf(page) {
    const index = unflattenIndex(page, this.tensor);
    return {
      shard: flattenIndex(index.map((entry, i) => entry / this.shard[i]), this.counts),
      offset: flattenIndex(index.map((entry, i) => entry % this.shard[i]), this.shard),
    };
  }

  /** @param {bigint} shard @param {bigint} offset @returns {bigint | null} null for padding */
  pageAt(shard, offset) {
    const place = unflattenIndex(shard, this.counts);
    const index = unflattenIndex(offset, this.shard).map((entry, i) => entry + place[i] * this.shard[i]);
    return index.some((entry, i) => entry >= this.tensor[i]) ? null : flattenIndex(index, this.tensor);
  }

  /**
   * The real pages in each hand after dealing the shards in turn, found without visiting them. Each
   * dimension splits a shard into a run, which goes round all hands and then over a range of them. Ranges are
   * summed as differences, over two laps so that none wraps.
   * @param {number} hands at least 1 @returns {bigint[]}
   */
  pagesWhenDealt(hands) {
    const lap = BigInt(hands);
    let pages = Array.from({ length: hands }, (_, hand) => BigInt(hand === 0));
    this.counts.forEach((count, i) => {
      const [full, side] = [count - 1n, this.shard[i]];
      const edge = this.tensor[i] - full * side;
      /** @type {bigint[]} */
      const steps = Array(2 * hands).fill(0n);
      let forAll = 0n;
      pages.forEach((held, hand) => {
        const first = (hand * Number(count % lap)) % hands;
        const last = first + Number(full % lap);
        forAll += held * (full / lap) * side;
        steps[first] += held * side;
        steps[last] -= held * (side - edge);
        steps[last + 1] -= held * edge;
      });
      for (let at = 1; at < steps.length; ++at) steps[at] += steps[at - 1];
      pages = pages.map((_, hand) => forAll + steps[hand] + steps[hand + hands]);
    });
    return pages;
  }
}
