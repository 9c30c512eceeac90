// One row of the timeline: spans in time order, without overlap. host/render/html/spans.hpp gives the packed form.
import { timelineNs } from "./data.js";

export const SPAN_FLAGS = { stall: 1, open: 2, untrusted: 4, loss: 8, damage: 16 };
const HAS_VALUE = 128;

/** @typedef {"zone" | "point" | "mark" | "op" | "wait" | "path" | "level"} SpanKind */

export class SpanRow {
  /**
   * @param {SpanKind} kind
   * @param {number} size
   */
  constructor(kind, size) {
    this.kind = kind;
    this.size = size;
    this.begins = new Float64Array(size);
    this.ends = new Float64Array(size);
    // These two are -1 where merged spans differ. In a row of ops, a site is the op's row.
    this.sites = new Int32Array(size);
    this.opIds = new Float64Array(size);
    this.flags = new Uint8Array(size);
    this.countsBefore = new Float64Array(size + 1);
    this.values = new Uint32Array(kind === "zone" ? 0 : 2 * size);
    /** @type {number[]} */
    this.flagged = [];
    /** @type {number[]} */
    this.matches = [];
  }

  /**
   * @param {number} first
   * @param {number} last
   * @returns {number} how many zones or markers those spans stand for
   */
  count(first, last) {
    return this.countsBefore[last + 1] - this.countsBefore[first];
  }

  /**
   * @param {number} i
   * @returns {bigint | null}
   */
  value(i) {
    if (!(this.flags[i] & HAS_VALUE)) return null;
    return BigInt(this.values[2 * i]) | (BigInt(this.values[2 * i + 1]) << BigInt(32));
  }

  /**
   * @param {number} ns
   * @param {number[] | null} among some of the spans, or null for all
   * @param {number} low where to start
   * @returns {number} the place, among those, of the first that ends at `ns` or later
   */
  seek(ns, among = null, low = 0) {
    for (let high = among === null ? this.size : among.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.ends[among === null ? middle : among[middle]] < ns) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/**
 * @param {import("./data.js").Profile} profile
 * @param {number} device
 * @param {SpanKind} kind
 * @param {import("./data.js").PackedRow} packed
 * @returns {SpanRow}
 */
export function unpackSpans(profile, device, kind, [firstCycle, size, place]) {
  const bytes = atob(profile.spans[place]);
  let next = 0;
  const take = () => {
    for (let number = 0, scale = 1; ; scale *= 128) {
      const byte = bytes.charCodeAt(next++);
      number += (byte & 127) * scale;
      if (!(byte & 128)) return number;
    }
  };
  const row = new SpanRow(kind, size);
  const [startNs, mhz] = [timelineNs(profile, device, 0), profile.clockMhz];
  for (let i = 0, cycle = firstCycle, opId = -1; i < size; ++i) {
    const head = take();
    row.sites[i] = Math.floor(head / 8) - 1;
    row.begins[i] = startNs + ((cycle += take()) * 1000) / mhz;
    row.ends[i] = startNs + ((cycle += take()) * 1000) / mhz;
    if (head & 1) opId = take() - 1;
    row.opIds[i] = opId;
    if (head & 2) row.flags[i] = take();
    row.countsBefore[i + 1] = row.countsBefore[i] + (head & 2 ? take() : 1);
    if (row.flags[i] !== 0) row.flagged.push(i);
    if (head & 4) {
      row.flags[i] |= HAS_VALUE;
      row.values[2 * i] = take();
      row.values[2 * i + 1] = take();
    }
  }
  return row;
}
