// What the timeline says of the spans under the pointer.
import { byId, counted, element, grouped } from "../common/dom.js";
import { SPAN_FLAGS } from "./spans.js";
import { duration, sourceLine } from "./units.js";
import { ItemRow } from "./waits.js";

/**
 * @typedef {{lane: import("./lanes.js").Lane, strip: import("./lanes.js").Strip, index: number,
 *            last: number}} Hit from `index` to `last`, if they are too small to tell apart
 */

/**
 * @param {import("./data.js").Profile} profile
 * @param {import("./data.js").Op[]} ops
 * @param {Hit} hit
 * @param {import("./data.js").Op | undefined} op that it lies in
 * @returns {string[]} a title, and further lines
 */
export function describeSpan(profile, ops, { lane, strip: { row }, index, last }, op) {
  const flags = row.flags[index] | row.flags[last];
  const site = row.sites[index];
  const count = row.count(index, last);
  const ns = row.ends[last] - row.begins[index];
  let title = row.kind === "op" ? ops[site].label : profile.sites[site]?.[0];
  if (row instanceof ItemRow) {
    title = row.items[index].title + (count > 1 ? `, and ${grouped(count - 1)} more; zoom in` : "");
  } else if (row.kind === "mark") {
    title = flags & SPAN_FLAGS.loss ? `${row.value(index)?.toLocaleString("en-US")} markers lost` : "Damage";
    title += row.count(index, index) > 1 ? ` in ${counted(row.count(index, index), "launch")}` : " in this launch";
  } else if (count > 1) {
    const noun = row.kind === "point" ? "marker" : row.kind;
    title = `${counted(count, noun)}, ${last > index ? "too small to see; zoom in" : "merged"}` +
      (title === undefined ? "" : `. The first is ${title}`);
  }
  const value = row.kind === "point" && count === 1 ? row.value(index) : null;
  const opId = row.opIds[index];
  return [
    `${title}${value === null ? "" : ` = ${value}`}`,
    ...(row instanceof ItemRow ? row.items[index].lines ?? [] : [opId >= 0
      ? `op id ${opId}${op?.id === opId ? `, ${op.name}` : ""}` : lane.name === "running" ? "" : "several ops"]),
    row.kind === "op" || site < 0 ? "" : sourceLine(profile.sites[site]),
    `${ns > 0 ? `${duration(ns)}, ${grouped(Math.round((ns * profile.clockMhz) / 1000))} cycles, ` : ""}` +
      `at ${duration(row.begins[index], 1)}`,
    `${lane.group} ${lane.name}`,
    flags & SPAN_FLAGS.stall ? "The RISC waited for the host to empty its marker buffer." : "",
    flags & SPAN_FLAGS.open ? "It never ended." : "",
    flags & SPAN_FLAGS.untrusted ? "Its time cannot be trusted." : "",
    flags & SPAN_FLAGS.damage ? "An unknown number of markers is missing." : "",
  ].filter((line) => line !== "");
}

/**
 * @param {string[]} lines none to hide it
 * @param {number} x in the window
 * @param {number} y
 */
export function showTip(lines, x = 0, y = 0) {
  const tip = byId("tip", HTMLElement);
  tip.hidden = lines.length === 0;
  tip.replaceChildren(...lines.map((line, i) => element("div", {}, i === 0 ? element("b", {}, line) : line)));
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${y + 16 + tip.offsetHeight > innerHeight ? y - tip.offsetHeight - 12 : y + 16}px`;
}
