// What the four sheets show of a placement. sheets.css hides what the current step has not reached.
import { element } from "../common/dom.js";
import { HUES } from "../common/theme.js";
import { digits, divideUp, lesser } from "./shape.js";

/** @typedef {import("./placement.js").Placement} Placement */
/** @typedef {import("./sheet.js").SheetPlan} SheetPlan */

/** A page that is one long row is wrapped at this many elements. */
export const WRAP = 32n;
const UNFOLDED_PIXELS = 24;

/**
 * Shifts each round of hues, so that cores differ from those below on a grid 8 wide.
 * @param {number} core
 */
export function hueOf(core) {
  return (core + 3 * Math.floor(core / HUES)) % HUES;
}

/** @type {(core: number) => string} */
const hueStyle = (core) => `--hue: var(--hue-${hueOf(core)});`;

/**
 * The pixels that a label needs in a cell.
 * @type {(characters: number) => number}
 */
const labelPixels = (characters) => 8 * characters + 6;

/** @type {(placement: Placement) => number} */
const longestCoreLabel = ({ spec }) =>
  spec.grid.reduce((most, corners) => Math.max(most, `(${corners[2]},${corners[3]})`.length), 0);

/**
 * The least x and y of any core.
 * @type {(placement: Placement) => number[]}
 */
export const gridCorner = ({ spec }) =>
  [0, 1].map((i) => Math.min(...spec.grid.map((corners) => corners[i])));

/** @param {Placement} placement @param {bigint} row @param {bigint} column @returns {HTMLElement} */
function pageCell(placement, row, column) {
  const { paging, cut } = placement;
  const page = row * paging.across + column;
  const { core, shard } = placement.homeOf(page);
  const edges = [
    row === 0n ? null : page - paging.across, column === paging.across - 1n ? null : page + 1n,
    row === paging.down - 1n ? null : page + paging.across, column === 0n ? null : page - 1n,
  ].map((other) =>
    (placement.shard && (other === null || cut.positionOf(other).shard !== shard) ? "1px" : "0"));
  const [height, width] =
    paging.realPart(page).map((side, i) => (100 * Number(side)) / Number(paging.page[i]));
  return element("div", {
    "class": `page${placement.shard && shard === 0n ? " first-shard" : ""}`,
    "data-page": `${page}`,
    "data-core": `${core}`,
    "style": `${hueStyle(core)} --edges: ${edges.join(" ")}`,
  },
  element("i", { class: "real", style: `height: ${height}%; width: ${width}%` }),
  element("b", {}, `${page}`),
  element("span", { class: "shard-label" }, `#${shard}`),
  element("span", { class: "core-label" }, placement.grid.label(core)));
}

/** @param {Placement} placement @returns {SheetPlan} */
export function tensorPlan(placement) {
  const { paging, spec } = placement;
  const [id, core] = [`${paging.count}`.length, longestCoreLabel(placement)];
  return {
    size: [paging.down, paging.across],
    nouns: ["page row", "column"],
    least: spec.isTiled ? [30, labelPixels(Math.max(id, core - 2))] : [17, labelPixels(id + core)],
    most: spec.isTiled ? [112, 160] : [34, 480],
    aspect: spec.isTiled ? Number(spec.tile[0]) / Number(spec.tile[1]) : undefined,
    spare: paging.down > paging.downPerBatch ? UNFOLDED_PIXELS : 0,
    cell: (row, column) => pageCell(placement, row, column),
    hue: (row, column) => hueOf(placement.homeOf(row * paging.across + column).core),
  };
}

/**
 * Tells each page in view how far its matrix stands from the first before they are folded together.
 * @param {Placement} placement @param {import("./sheet.js").Sheet} sheet
 */
export function spreadBatches({ paging }, { cells, origin, shown }) {
  if (paging.count === 0n) return;
  const first = origin[0] / paging.downPerBatch;
  const gaps = Number((origin[0] + shown[0] - 1n) / paging.downPerBatch - first);
  for (const [node, [row]] of cells) {
    const pixels = gaps && (Number(row / paging.downPerBatch - first) * UNFOLDED_PIXELS) / gaps;
    if (node instanceof HTMLElement) node.style.setProperty("--apart", `${pixels}px`);
  }
}

/** @param {Placement} placement @param {number} core @param {bigint} slot @returns {HTMLElement} */
function slotCell(placement, core, slot) {
  if (!placement.firstShards.has(core)) return element("div", { "data-core": `${core}` });
  const page = placement.pageAt(core, slot);
  const startsShard = placement.shard && slot > 0n && slot % placement.cut.slots === 0n;
  const attributes = {
    "class": `slot${page === null ? " padding" : ""}${startsShard ? " starts-shard" : ""}`,
    "data-core": `${core}`, "data-slot": `${slot}`, "style": hueStyle(core),
  };
  if (page === null) return element("div", attributes);
  return element("div", { ...attributes, "data-page": `${page}` }, element("b", {}, `${page}`));
}

/** @param {Placement} placement @returns {SheetPlan} */
export function bufferPlan(placement) {
  const { grid, paging, slotsPerCore } = placement;
  const id = Math.max(`${paging.count}`.length, `${slotsPerCore}`.length, 2);
  const heading = labelPixels(longestCoreLabel(placement) + digits(slotsPerCore).length + 5);
  return {
    size: [grid.size, slotsPerCore],
    nouns: ["core", "slot"],
    least: [20, labelPixels(id)],
    most: [48, Math.max(56, labelPixels(id))],
    margin: [18, heading],
    cell: (row, slot) => slotCell(placement, Number(row), slot),
    columnHeading: (slot) => element("div", { class: "slot-heading" }, `${slot}`),
    rowHeading: (row) => {
      const [core, pages] = [Number(row), placement.pagesOn(Number(row))];
      const load = pages === 0n ? "idle" : `${digits(pages)} page${pages === 1n ? "" : "s"}`;
      return element("div", { "class": "core-heading", "data-core": `${core}`, "style": hueStyle(core) },
        element("b", {}, grid.label(core)), " ", element("span", {}, load));
    },
    hue: (row, slot) => (placement.pageAt(Number(row), slot) === null ? null : hueOf(Number(row))),
  };
}

/** @param {Placement} placement @returns {SheetPlan} */
export function coresPlan(placement) {
  const [left, top] = gridCorner(placement);
  const [right, bottom] = [2, 3].map((i) => Math.max(...placement.spec.grid.map((corners) => corners[i])));
  const width = 6 * (longestCoreLabel(placement) - 2) + 6;
  return {
    size: [BigInt(bottom - top + 1), BigInt(right - left + 1)],
    nouns: ["row", "column"],
    least: [14, width],
    most: [40, Math.max(56, width)],
    cell: (row, column) => {
      const name = `${left + Number(column)},${top + Number(row)}`;
      const core = placement.grid.numbers.get(name);
      if (core === undefined) return element("div");
      const kind = `core${placement.firstShards.has(core) ? "" : " idle"}`;
      return element("div", { "class": kind, "data-core": `${core}`, "style": hueStyle(core) },
        element("span", { class: "name" }, name), element("span", { class: "turn" }, `${core}`));
    },
  };
}

/** @param {Placement} placement @param {bigint} page @returns {SheetPlan} */
export function elementsPlan(placement, page) {
  const { paging, spec } = placement;
  const [height, width] = paging.count > 0n ? paging.realPart(page) : [0n, 0n];
  const size = spec.isTiled ? paging.page : [divideUp(paging.page[1], WRAP), lesser(paging.page[1], WRAP)];
  return {
    size: paging.count > 0n ? size : [0n, 0n],
    nouns: [`${WRAP}-element line`, "column"],
    least: [6, 6],
    most: [20, 20],
    aspect: 1,
    cell: (row, column) => {
      const along = row * WRAP + column;
      if (!spec.isTiled && along >= paging.page[1]) return element("div");
      const isReal = spec.isTiled ? row < height && column < width : along < width;
      const isOdd = spec.isTiled && (row / paging.face[0] + column / paging.face[1]) % 2n === 1n;
      return element("div", { class: `value${isReal ? "" : " padding"}${isOdd ? " odd-face" : ""}` });
    },
  };
}
