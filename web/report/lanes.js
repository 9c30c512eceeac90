// Sets the timeline's rows one under another: each device's ops, and then its cores' RISCs.
import { SPAN_FLAGS, SpanRow, unpackSpans } from "./spans.js";
import { ItemRow, laneKey, WaitItems } from "./waits.js";

/**
 * @typedef {import("./data.js").Op} Op
 * @typedef {{row: SpanRow, top: number, height: number}} Strip
 * @typedef {{device: number, group: string, name: string, startsGroup: boolean, strips: Strip[], top: number,
 *            height: number, key: string, isIdle: boolean}} Lane
 */

const STRIP_HEIGHTS = { op: 18, zone: 14, point: 8, mark: 7, wait: 12, path: 5, level: 16 };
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
 * @typedef {{device: number, x: number, y: number, order: number, core: string, name: string, key: string,
 *            rows: SpanRow[]}} LaneRows
 */

/**
 * Each RISC's rows, and after a core's RISCs its buffers.
 * @param {import("./data.js").Profile} profile
 * @returns {LaneRows[]}
 */
function rowsOfCores(profile) {
  const FIRST_BUFFER = 1000;
  /** @type {Map<string, LaneRows>} */
  const lanes = new Map();
  /** @type {(place: {device: number, x: number, y: number}, order: number, name: string) => LaneRows} */
  const laneAt = ({ device, x, y }, order, name) => {
    const key = laneKey(device, x, y, order);
    const core = profile.hartNames?.[`(${x},${y})`] ?? `(${x},${y})`;
    const lane = lanes.get(key) ?? { device, x, y, order, core, name, key, rows: [] };
    lanes.set(key, lane);
    return lane;
  };
  for (const packed of profile.timeline.lanes) {
    const lane = laneAt(packed, packed.risc, packed.name ?? profile.trackNames[packed.risc]);
    lane.core = packed.hart ?? (packed.isDispatcher ? "dispatcher" : lane.core);
    lane.rows.push(unpackSpans(profile, packed.device, "mark", packed.marks),
      ...packed.zones.map((zones) => unpackSpans(profile, packed.device, "zone", zones)),
      unpackSpans(profile, packed.device, "point", packed.points));
  }
  const { riscs, buffers } = new WaitItems(profile);
  for (const items of riscs.values()) {
    laneAt(items, items.risc, profile.trackNames[items.risc]).rows
      .push(new ItemRow("wait", items.waits), new ItemRow("path", items.path));
  }
  for (const items of buffers.values()) {
    laneAt(items, FIRST_BUFFER + items.index, `buffer ${items.index}`).rows.push(new ItemRow("level", items.levels));
  }
  for (const lane of lanes.values()) lane.rows = lane.rows.filter((row) => row.size > 0);
  return [...lanes.values()].sort((a, b) => a.x - b.x || a.y - b.y || a.order - b.order);
}

/**
 * @param {import("./data.js").Profile} profile
 * @param {Op[]} ops
 * @returns {{lanes: Lane[], lastNs: number}} lanes that stackLanes() has yet to place
 */
export function makeLanes(profile, ops) {
  const riscs = rowsOfCores(profile);
  const started = ops.filter((op) => op.beginNs !== null);
  let lastNs = started.reduce((last, op) => Math.max(last, op.endNs ?? 0), 1);
  for (const row of riscs.flatMap(({ rows }) => rows)) lastNs = Math.max(lastNs, row.ends[row.size - 1]);
  /** @param {SpanRow} row */
  const isOnlyFirmware = (row) =>
    row.kind === "zone" && row.flagged.length === 0 &&
      row.sites.every((site) => profile.sites[site]?.[3] === "firmware");

  /** @type {Lane[]} */
  const lanes = [];
  /** @type {(device: number, group: string, name: string, key: string, rows: SpanRow[]) => void} */
  const add = (device, group, name, key, rows) => {
    const strips = rows.map((row) => ({ row, top: 0, height: STRIP_HEIGHTS[row.kind] }));
    const isIdle = key !== "" && rows.every(isOnlyFirmware);
    lanes.push({ device, group, name, key, isIdle, startsGroup: false, strips, top: 0, height: 0 });
  };
  const devices = new Set([...riscs.map((lane) => lane.device), ...started.map((op) => op.device ?? 0)]);
  for (const device of [...devices].sort((a, b) => a - b)) {
    add(device, `Device ${device}`, "ops", "", opRows(started.filter((op) => op.device === device), lastNs));
    for (const { core, name, key, rows } of riscs.filter((lane) => lane.device === device)) {
      add(device, devices.size > 1 ? `${device}: ${core}` : core, name, key, rows);
    }
  }
  // Where no RISC has more than its firmware zone, that is all there is to see.
  if (lanes.every((lane) => lane.isIdle || lane.key === "")) for (const lane of lanes) lane.isIdle = false;
  return { lanes, lastNs };
}

/**
 * Sets them one under another.
 * @param {Lane[]} lanes
 * @returns {number} their height
 */
export function stackLanes(lanes) {
  let top = 0;
  lanes.forEach((lane, i) => {
    lane.top = top;
    top += LANE_PADDING;
    for (const strip of lane.strips) strip.top = (top += strip.height) - strip.height;
    top = Math.max(top, lane.top + STRIP_HEIGHTS.zone) + LANE_PADDING;
    lane.height = top - lane.top;
    lane.startsGroup = lanes[i - 1]?.group !== lane.group;
  });
  return top;
}
