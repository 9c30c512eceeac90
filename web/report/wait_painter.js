// Draws waits, wake arrows, the critical path and buffers' pages, for the timeline's painter.
import { ItemRow } from "./waits.js";

/**
 * @typedef {import("./lanes.js").Lane} Lane
 * @typedef {import("./painter.js").Painter} Painter
 */

// A shorter wait has no arrow, and more arrows than this would hide the lanes.
const LEAST_ARROW_PIXELS = 10;
const MOST_ARROWS = 400;

/**
 * @param {Painter} painter
 * @param {Lane} lane
 * @param {import("./lanes.js").Strip} strip
 * @param {ItemRow} row the strip's
 */
export function paintItems(painter, lane, { top, height }, row) {
  const { pen, colours, hues } = painter;
  painter.eachBlock(row, null, (first, last, x, width) => {
    if (row.kind === "path") return painter.fill(colours.bad, x, top + 1, width, height - 2);
    if (row.kind === "level") {
      const filled = (height - 2) * (row.items[first].level ?? 0);
      painter.fill(colours.faint, x, top + 1, width, height - 2);
      return painter.fill(hues[2], x, top + height - 1 - filled, width, filled);
    }
    let waitedNs = 0;
    for (let i = first; i <= last; ++i) waitedNs += row.ends[i] - row.begins[i];
    const share = Math.min(1, Math.max(waitedNs * painter.scale, last > first ? 0 : width) / width);
    // The zones above it fade, so that only work stands out.
    pen.globalAlpha = 0.8 * share * Math.min(1, waitedNs * painter.scale);
    painter.fill(colours.panel, x, lane.top + 1, width, top - lane.top - 1);
    pen.globalAlpha /= 0.8;
    painter.fill(colours.line, x, top, width, height - 1);
    pen.globalAlpha = 1;
    const left = Math.max(x, painter.x(painter.scene.fromNs)) + 3;
    if (last === first) painter.label(colours.ink, row.items[first].label ?? "", left, top + height / 2,
      x + width - left - 2);
  });
}

/**
 * @param {Painter} painter
 * @param {string} colour
 * @param {[x: number, y: number]} from
 * @param {[x: number, y: number]} to
 */
function paintArrow({ pen }, colour, from, [x, y]) {
  const angle = Math.atan2(y - from[1], x - from[0]);
  pen.strokeStyle = pen.fillStyle = colour;
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(x, y);
  pen.stroke();
  pen.beginPath();
  pen.moveTo(x, y);
  for (const side of [-0.45, 0.45]) pen.lineTo(x - 7 * Math.cos(angle + side), y - 7 * Math.sin(angle + side));
  pen.fill();
}

/**
 * @param {Painter} painter
 * @param {Lane[]} lanes those in view
 * @returns {number} how many it drew
 */
export function paintArrows(painter, lanes) {
  const byKey = new Map(painter.scene.lanes.map((lane) => [lane.key, lane]));
  let arrows = 0;
  painter.pen.lineWidth = 1;
  for (const { row, top, height } of lanes.flatMap((lane) => lane.strips)) {
    if (!(row instanceof ItemRow) || row.kind === "level") continue;
    const isPath = row.kind === "path";
    painter.eachBlock(row, null, (first, last, x, width) => {
      const { from, begin, end } = row.items[first];
      const source = byKey.get(from?.lane ?? "");
      const ns = isPath ? begin : end;
      if (from === undefined || source === undefined) return;
      if (from.ns < painter.scene.fromNs || ns > painter.scene.toNs) return;
      if (!isPath && (last > first || width < LEAST_ARROW_PIXELS) || arrows === MOST_ARROWS) return;
      ++arrows;
      paintArrow(painter, painter.colours[isPath ? "bad" : "muted"],
        [painter.x(from.ns), source.top + source.height - (isPath ? 4 : source.height / 2)],
        [painter.x(ns), top + height / 2]);
    });
  }
  painter.pen.lineWidth = 2;
  return arrows;
}
