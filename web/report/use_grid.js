// The chosen op's limiter, and its grid by busy time, wait time or traffic.
import { byId, element, grouped } from "../common/dom.js";
import { fixed } from "./units.js";

const [EAST, WEST, SOUTH, NORTH, OUT_PORT, IN_PORT, BANK] = [0, 1, 2, 3, 4, 5, 6];
// By part: its arrow, and how far it lies from its node.
/** @type {Record<number, [string, number, number] | undefined>} */
const LINKS = { [EAST]: ["\u2192", 1, 0], [WEST]: ["\u2190", -1, 0], [SOUTH]: ["\u2193", 0, 1],
  [NORTH]: ["\u2191", 0, -1] };

/** @typedef {{column: number, row: number, kind: string, name: string, share: number, lines: string[]}} Cell */

/**
 * A core's busy time is its busiest RISC's, and its wait time the mean of its RISCs'.
 * @param {import("./data.js").Profile} profile
 * @param {import("./data.js").OpWaits} op
 * @param {string} by
 * @returns {Map<string, Cell>} by column and row. Cores have even ones, with room for links between
 */
function coreCells(profile, op, by) {
  /** @type {Map<string, Cell>} */
  const cells = new Map();
  for (const [x, y, risc, work, wait] of op.runs) {
    const name = profile.hartNames?.[`(${x},${y})`] ?? `(${x},${y})`;
    const cell = cells.get(`${2 * x},${2 * y}`) ??
      { column: 2 * x, row: 2 * y, kind: "node", name, share: 0, lines: [] };
    cells.set(`${2 * x},${2 * y}`, cell);
    if (by === "traffic") continue;
    cell.lines.push(`${profile.trackNames[risc]}: works ${grouped(work)} cycles, and waits ${grouped(wait)}`);
    cell.share = by === "busy"
      ? Math.max(cell.share, work / op.cycles) : cell.share + (wait / op.cycles - cell.share) / cell.lines.length;
  }
  return cells;
}

/**
 * A cell shows the busiest of what it stands for: a link's two ways, a core's two ports, or a bank and its ports.
 * @param {import("./data.js").Profile} profile
 * @param {import("./data.js").OpWaits} op
 * @param {Map<string, Cell>} cells
 */
function addTraffic(profile, op, cells) {
  for (const [x, y, part, label, bytes, busy, queued] of op.traffic) {
    const [arrow, right, down] = LINKS[part] ?? ["", 0, 0];
    const [column, row] = [2 * (x ?? profile.grid[0]) + right, 2 * y + down];
    const isNode = [OUT_PORT, IN_PORT, BANK].includes(part);
    const cell = cells.get(`${column},${row}`) ??
      { column, row, kind: isNode ? "node" : "link", name: x === null ? `bank ${y}` : `(${x},${y})`, share: 0,
        lines: [] };
    cells.set(`${column},${row}`, cell);
    if (!isNode && busy / op.cycles >= cell.share) cell.name = arrow;
    cell.share = Math.max(cell.share, busy / op.cycles);
    cell.lines.push(`${profile.waits?.labels[label]}: ${grouped(bytes)} bytes, ` +
      `busy ${fixed((100 * busy) / op.cycles, 1)}%, ${grouped(queued)} cycles queued`);
  }
}

/**
 * @param {import("./data.js").Profile} profile
 * @param {import("./data.js").Op} chosen
 */
export function showUse(profile, chosen) {
  const op = profile.waits?.ops.find(({ row }) => row === chosen.row);
  byId("op-use", HTMLElement).hidden = op === undefined;
  if (op === undefined) return;
  byId("op-limiter", HTMLElement).replaceChildren(...op.texts.map((text) => element("p", {}, text)));
  const by = byId("use-by", HTMLSelectElement);
  by.onchange = () => showUse(profile, chosen);
  const cells = coreCells(profile, op, by.value);
  if (by.value === "traffic") addTraffic(profile, op, cells);
  const [columns, rows] = [[...cells.values()].map((cell) => cell.column), [...cells.values()].map((cell) => cell.row)]
    .map((places) => [...new Set(places)].sort((a, b) => a - b));
  const readout = byId("use-readout", HTMLElement);
  readout.replaceChildren();
  const grid = byId("use-grid", HTMLElement);
  grid.replaceChildren(...[...cells.values()].map(({ column, row, kind, name, share, lines }) => {
    const cell = element("button", { type: "button", class: kind, style: `--share: ${100 * share}%; ` +
      `grid-area: ${rows.indexOf(row) + 1} / ${columns.indexOf(column) + 1}` },
    element("span", {}, name), element("b", {}, `${fixed(100 * share, 0)}%`));
    const read = () => readout.replaceChildren(...lines.map((line) => element("div", {}, line)));
    for (const event of ["pointerenter", "focus"]) cell.addEventListener(event, read);
    return cell;
  }));
}
