// Sets the timeline's rows one under another: each device's ops, and then its cores' RISCs.
import { SPAN_FLAGS, SpanRow, unpackSpans } from "./spans.js";

/**
 * @typedef {import("./data.js").Op} Op
 * @typedef {{row: SpanRow, top: number, height: number}} Strip
 * @typedef {{device: number, group: string, name: string, startsGroup: boolean, strips: Strip[], top: number,
 *            height: number}} Lane
 */

const STRIP_HEIGHTS = { op: 18, zone: 14, point: 8, mark: 7 };
const LANE_PADDING = 2;

/**
 * Ops that overlap get further rows.
 * @param {Op[]} ops of one device
 * @param {number} lastNs where an op that never ended is drawn to
 * @returns {SpanRow[]}
 */
function opRows(ops, lastNs) {
  /** @type {Op[][]} */
  const lists = [];
  for (const op of [...ops].sort((a, b) => Number(a.beginNs) - Number(b.beginNs))) {
    const free = lists.find((list) => (list[list.length - 1].endNs ?? Infinity) <= Number(op.beginNs));
    if (free === undefined) lists.push([op]);
    else free.push(op);
  }
  return lists.map((list) => {
    const row = new SpanRow("op", list.length);
    list.forEach((op, i) => {
      [row.begins[i], row.ends[i]] = [Number(op.beginNs), Math.max(Number(op.beginNs), op.endNs ?? lastNs)];
      [row.sites[i], row.opIds[i], row.countsBefore[i + 1]] = [op.row, op.id ?? -1, i + 1];
      if (op.endNs !== null) return;
      row.flags[i] = SPAN_FLAGS.open;
      row.flagged.push(i);
    });
    return row;
  });
}

/**
 * @param {import("./data.js").Profile} profile
 * @param {Op[]} ops
 * @returns {{lanes: Lane[], height: number, lastNs: number}}
 */
export function layOutLanes(profile, ops) {
  const riscs = profile.timeline.lanes.map((lane) => ({
    lane,
    rows: [unpackSpans(profile, lane.device, "mark", lane.marks),
      ...lane.zones.map((packed) => unpackSpans(profile, lane.device, "zone", packed)),
      unpackSpans(profile, lane.device, "point", lane.points)].filter((row) => row.size > 0),
  }));
  const started = ops.filter((op) => op.beginNs !== null);
  let lastNs = started.reduce((last, op) => Math.max(last, op.endNs ?? 0), 1);
  for (const row of riscs.flatMap(({ rows }) => rows)) lastNs = Math.max(lastNs, row.ends[row.size - 1]);

  /** @type {Lane[]} */
  const lanes = [];
  let top = 0;
  /** @type {(device: number, group: string, name: string, rows: SpanRow[]) => void} */
  const add = (device, group, name, rows) => {
    const laneTop = top;
    top += LANE_PADDING;
    const strips = rows.map((row) => {
      const height = STRIP_HEIGHTS[row.kind];
      return { row, top: (top += height) - height, height };
    });
    top = Math.max(top, laneTop + STRIP_HEIGHTS.zone) + LANE_PADDING;
    const startsGroup = lanes.at(-1)?.group !== group;
    lanes.push({ device, group, name, startsGroup, strips, top: laneTop, height: top - laneTop });
  };
  const devices = new Set([...riscs.map(({ lane }) => lane.device), ...started.map((op) => op.device ?? 0)]);
  for (const device of [...devices].sort((a, b) => a - b)) {
    add(device, `Device ${device}`, "ops", opRows(started.filter((op) => op.device === device), lastNs));
    for (const { lane, rows } of riscs) {
      const core = lane.hart ?? (lane.isDispatcher ? "dispatcher" : `(${lane.x},${lane.y})`);
      const group = devices.size > 1 ? `${device}: ${core}` : core;
      if (lane.device === device) add(device, group, lane.name ?? profile.trackNames[lane.risc], rows);
    }
  }
  return { lanes, height: top, lastNs };
}
