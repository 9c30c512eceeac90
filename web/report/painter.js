// Draws the part of the timeline that is in view. The work goes by pixels, not by the number of zones.
import { grouped } from "../common/dom.js";
import { HUES, themeColour } from "../common/theme.js";
import { SPAN_FLAGS } from "./spans.js";
import { duration } from "./units.js";
import { paintArrows, paintItems } from "./wait_painter.js";
import { ItemRow } from "./waits.js";

/**
 * @typedef {import("./lanes.js").Strip} Strip
 * @typedef {import("./spans.js").SpanRow} SpanRow
 * @typedef {object} Scene
 * @property {import("./lanes.js").Lane[]} lanes
 * @property {{ns: number, name: string}[]} signposts
 * @property {number} fromNs
 * @property {number} toNs
 * @property {boolean} isSearching
 * @property {boolean} showsArrows
 * @property {[number, number] | null} range that is selected, in ns
 * @property {{strip: Strip, index: number} | null} focus
 * @property {import("./data.js").Op | null} chosen
 * @property {(row: SpanRow, index: number) => string} nameOf
 * @property {(row: SpanRow, index: number) => number} hueOf
 */

export const GUTTER = 150;
export const AXIS = 22;
export const BLOCK_PIXELS = 2;

export class Painter {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Scene} scene
   * @param {number} width
   */
  constructor(pen, scene, width) {
    this.pen = pen;
    this.scene = scene;
    this.width = width;
    this.scale = (width - GUTTER) / (scene.toNs - scene.fromNs);
    this.hues = [...Array(HUES).keys()].map((hue) => themeColour(`hue-${hue}`));
    this.colours = Object.fromEntries(["panel", "ink", "muted", "line", "faint", "chosen", "bad", "on-hue", "accent"]
      .map((name) => [name, themeColour(name)]));
    this.hiddenZones = 0;
    this.arrows = 0;
  }

  /** @param {number} ns */
  x(ns) {
    return Math.max(GUTTER - 4, Math.min(this.width + 4, GUTTER + (ns - this.scene.fromNs) * this.scale));
  }

  /**
   * @param {string} colour
   * @param {[x: number, y: number, width: number, height: number]} box
   */
  fill(colour, ...box) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(...box);
  }

  /**
   * @param {string} colour
   * @param {string} text cut to fit
   * @param {[x: number, y: number, width: number]} place
   */
  label(colour, text, ...[x, y, width]) {
    const letters = Math.floor(width / 6.6);
    if (letters < 3) return;
    this.pen.fillStyle = colour;
    this.pen.fillText(text.length > letters ? `${text.slice(0, letters - 1)}\u2026` : text, x, y, width);
  }

  /**
   * Calls `draw` for each span in view, but once for all that end within a block's width.
   * @param {SpanRow} row
   * @param {number[] | null} among
   * @param {(first: number, last: number, x: number, width: number) => void} draw
   */
  eachBlock(row, among, draw) {
    const size = among === null ? row.size : among.length;
    for (let place = row.seek(this.scene.fromNs, among); place < size;) {
      const first = among === null ? place : among[place];
      if (row.begins[first] > this.scene.toNs) return;
      place = row.seek(row.begins[first] + BLOCK_PIXELS / this.scale, among, place + 1);
      const last = among === null ? place - 1 : among[place - 1];
      const x = this.x(row.begins[first]);
      draw(first, last, x, Math.max(1, this.x(row.ends[last]) - x));
    }
  }

  /**
   * @param {Strip} strip
   * @param {number[] | null} among
   * @param {number} alpha
   */
  spans({ row, top, height }, among, alpha) {
    this.eachBlock(row, among, (first, last, x, width) => {
      const count = row.count(first, last);
      if (among === null && row.kind === "zone" && (last > first || width < BLOCK_PIXELS)) this.hiddenZones += count;
      this.pen.globalAlpha = alpha;
      if (row.kind === "point") return this.fill(this.colours.muted, x - 1, top + 1, width + 1, height - 2);
      // A block that stands for several is drawn thinner.
      const inset = count > 1 && among === null ? 2 : 0;
      this.fill(this.hues[this.scene.hueOf(row, first)], x, top + inset, width > 4 ? width - 1 : width,
        height - 1 - 2 * inset);
      if (width < 24) return;
      const name = count > 1 ? `${grouped(count)} merged` : this.scene.nameOf(row, first);
      const left = Math.max(x, GUTTER) + 3;
      this.label(this.colours["on-hue"], name, left, top + height / 2, x + width - left - 2);
    });
    this.pen.globalAlpha = 1;
  }

  /** @param {Strip} strip */
  flags({ row, top, height }) {
    const pen = this.pen;
    this.eachBlock(row, row.flagged, (first, last, x, width) => {
      const flags = row.flags[first] | row.flags[last];
      if (flags & SPAN_FLAGS.stall) {
        const isWhole = row.count(first, first) === 1;
        this.fill(this.colours.ink, x, top, width, isWhole ? height - 1 : 3);
        if (isWhole) this.label(this.colours.panel, "stall", Math.max(x, GUTTER) + 3, top + height / 2, width - 4);
      }
      if (flags & (SPAN_FLAGS.loss | SPAN_FLAGS.damage)) {
        for (let dash = 0; dash < width; dash += 6) {
          this.fill(this.colours.bad, x + dash, top, Math.min(4, width - dash + 1), height - 1);
        }
      }
      if (flags & (SPAN_FLAGS.open | SPAN_FLAGS.untrusted)) {
        pen.strokeStyle = flags & SPAN_FLAGS.open ? this.colours.bad : this.colours.ink;
        pen.setLineDash(flags & SPAN_FLAGS.open ? [] : [4, 3]);
        pen.strokeRect(x + 1, top + 1, Math.max(2, width - 2), height - 3);
        pen.setLineDash([]);
      }
    });
  }

  /**
   * @param {import("./lanes.js").Lane} lane
   * @param {number} scrollTop
   */
  lane(lane, scrollTop) {
    const { chosen, focus, isSearching } = this.scene;
    if (chosen?.device === lane.device && chosen.beginNs !== null) {
      const x = this.x(chosen.beginNs);
      this.fill(this.colours.chosen, x, lane.top, this.x(chosen.endNs ?? Infinity) - x, lane.height);
    }
    for (const strip of lane.strips) {
      if (strip.row instanceof ItemRow) paintItems(this, lane, strip, strip.row);
      else if (strip.row.kind !== "mark") this.spans(strip, null, isSearching ? 0.2 : 1);
      this.spans(strip, strip.row.matches, 1);
      this.flags(strip);
      if (focus?.strip !== strip) continue;
      const x = this.x(strip.row.begins[focus.index]);
      this.pen.strokeStyle = this.colours.ink;
      this.pen.strokeRect(x - 1, strip.top - 1, this.x(strip.row.ends[focus.index]) - x + 2, strip.height + 1);
    }
    this.fill(this.colours.panel, 0, lane.top, GUTTER, lane.height);
    const left = lane.startsGroup ? 0 : 86;
    this.fill(this.colours[lane.startsGroup ? "line" : "faint"], left, lane.top, this.width, 1);
    const y = Math.min(Math.max(lane.top, scrollTop) + 10, lane.top + lane.height - 7);
    if (lane.startsGroup || lane.top <= scrollTop) this.label(this.colours.ink, lane.group, 6, y, 80);
    this.label(this.colours.muted, lane.name, 88, y, GUTTER - 90);
  }

  /** @param {number} height */
  axis(height) {
    const { fromNs, toNs, signposts } = this.scene;
    this.fill(this.colours.panel, 0, 0, this.width, AXIS);
    this.fill(this.colours.line, 0, AXIS - 1, this.width, 1);
    const least = 130 / this.scale;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((times) => power * times >= least) ?? 10);
    const firstTick = Math.ceil(fromNs / step);
    for (let i = 0; i < 100 && (firstTick + i) * step < toNs; ++i) {
      const ns = (firstTick + i) * step;
      this.fill(this.colours.muted, this.x(ns), 6, 1, AXIS - 6);
      this.label(this.colours.muted, duration(ns, step), this.x(ns) + 4, AXIS / 2, 120);
    }
    let freeX = 0;
    for (const { ns, name } of signposts) {
      const x = this.x(ns);
      if (ns < fromNs || ns > toNs || x < freeX) continue;
      const width = Math.min(160, 6.6 * name.length + 22);
      freeX = x + width + 2;
      this.fill(this.colours.ink, x, 0, 1, height);
      this.fill(this.colours.ink, x, 3, width, AXIS - 6);
      this.label(this.colours.panel, `\u25b8 ${name}`, x + 3, AXIS / 2, width - 4);
    }
  }

  /**
   * @param {number} scrollTop
   * @param {number} height
   */
  paint(scrollTop, height) {
    const pen = this.pen;
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    pen.lineWidth = 2;
    pen.save();
    pen.translate(0, AXIS - scrollTop);
    const lanes = this.scene.lanes.filter((lane) => lane.top + lane.height > scrollTop &&
      lane.top < scrollTop + height);
    for (const lane of lanes) this.lane(lane, scrollTop);
    if (this.scene.showsArrows) this.arrows = paintArrows(this, lanes);
    pen.restore();
    if (this.scene.range !== null) {
      const [left, right] = this.scene.range.map((ns) => Math.max(GUTTER, this.x(ns)));
      pen.globalAlpha = 0.15;
      this.fill(this.colours.accent, left, 0, right - left, height);
      pen.globalAlpha = 1;
    }
    this.axis(height);
  }
}
