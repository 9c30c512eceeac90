// What the zones and waits of a selected range of the timeline add up to.
import { byId, element, grouped } from "../common/dom.js";
import { duration, fixed } from "./units.js";
import { ItemRow } from "./waits.js";

const MOST_ROWS = 200;

/**
 * @param {string[]} headings of which the first is of text
 * @param {string[][]} rows
 */
function table(headings, rows) {
  /** @type {(tag: "th" | "td", cells: string[]) => HTMLElement} */
  const line = (tag, cells) =>
    element("tr", {}, ...cells.map((cell, i) => element(tag, { class: i === 0 ? "text" : "" }, cell)));
  return element("div", { class: "scroll", tabindex: "0" },
    element("table", {}, element("thead", {}, line("th", headings)),
    element("tbody", {}, ...rows.slice(0, MOST_ROWS).map((row) => line("td", row)))));
}

/**
 * A span counts for its part inside the range.
 * @param {import("./painter.js").Scene} scene
 */
export function showRangeStatistics({ lanes, range, nameOf }) {
  const panel = byId("range", HTMLElement);
  panel.hidden = range === null;
  if (range === null) return;
  const [fromNs, toNs] = range;
  /** @type {Map<string, {count: number, ns: number, longestNs: number}>} */
  const zones = new Map();
  /** @type {{name: string, wait: number, path: number}[]} */
  const waiters = [];
  for (const lane of lanes) {
    const sums = { name: `${lane.group} ${lane.name}`, wait: 0, path: 0 };
    for (const { row } of lane.strips) {
      for (let i = row.seek(fromNs); i < row.size && row.begins[i] < toNs; ++i) {
        const ns = Math.min(row.ends[i], toNs) - Math.max(row.begins[i], fromNs);
        if (row.kind === "wait" || row.kind === "path") sums[row.kind] += ns;
        if (row.kind !== "zone") continue;
        const count = row.count(i, i);
        const name = count > 1 ? "(merged zones, with their gaps)" : nameOf(row, i);
        const sum = zones.get(name) ?? { count: 0, ns: 0, longestNs: 0 };
        zones.set(name, { count: sum.count + count, ns: sum.ns + ns, longestNs: Math.max(sum.longestNs, ns) });
      }
    }
    if (lane.strips.some(({ row }) => row instanceof ItemRow && row.kind !== "level")) waiters.push(sums);
  }
  /** @param {number} ns */
  const percent = (ns) => `${fixed((100 * ns) / (toNs - fromNs), 1)}%`;
  const tables = [table(["Zone", "Count", "Total", "Mean", "Longest"], [...zones].sort((a, b) => b[1].ns - a[1].ns)
    .map(([name, sum]) => [name, grouped(sum.count),
      ...[sum.ns, sum.ns / sum.count, sum.longestNs].map((ns) => duration(ns))]))];
  if (waiters.length > 0) {
    tables.push(table(["RISC", "Waiting", "On the critical path"],
      waiters.sort((a, b) => b.path - a.path || a.wait - b.wait)
      .map(({ name, wait, path }) => [name, percent(wait), percent(path)])));
  }
  panel.replaceChildren(element("h3", {}, `${duration(toNs - fromNs)} from ${duration(fromNs, 1)}`),
    element("div", { class: "halves" }, ...tables));
}
