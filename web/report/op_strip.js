// The timeline of an ops CSV, which has no timestamps: each device's ops end to end, with their gaps.
import { byId } from "../common/dom.js";
import { themeColour } from "../common/theme.js";
import { duration } from "./units.js";

/**
 * @typedef {import("./data.js").Op} Op
 * @typedef {{op: Op, lane: number, gapFrom: number, from: number, to: number, atNs: number,
 *            isShortened: boolean}} Bar
 *   Its places are in ns of the picture, which lacks what was cut from long gaps.
 */

const LANE_PIXELS = 34;
const AXIS_PIXELS = 18;
const TICK_PIXELS = 140;

/**
 * @param {Op[]} ops
 * @param {(op: Op) => number} laneOf
 * @param {number} longestGapNs
 * @returns {Bar[]}
 */
function layOut(ops, laneOf, longestGapNs) {
  /** @type {Map<number, Bar>} */
  const lasts = new Map();
  return ops.map((op) => {
    const lane = laneOf(op);
    const last = lasts.get(lane);
    const gapNs = last === undefined ? 0 : op.gapNs ?? 0;
    const gapFrom = last?.to ?? 0;
    const from = Math.max(0, gapFrom + Math.min(gapNs, longestGapNs));
    const atNs = last === undefined ? 0 : last.atNs + (last.op.ns ?? 0) + gapNs;
    const bar = { op, lane, gapFrom, from, to: from + (op.ns ?? 0), atNs, isShortened: gapNs > longestGapNs };
    lasts.set(lane, bar);
    return bar;
  });
}

export class OpStrip {
  /**
   * @param {import("./data.js").Profile["notes"]} notes
   * @param {(row: number) => void} onChoose
   */
  constructor(notes, onChoose) {
    this.notes = notes;
    this.canvas = byId("strip", HTMLCanvasElement);
    this.shorten = byId("shorten-gaps", HTMLInputElement);
    /** @type {Op[]} */
    this.ops = [];
    /** @type {Bar[]} */
    this.bars = [];
    /** @type {number[]} one for each lane; empty if they are merged */
    this.devices = [];
    /** @type {(op: Op) => number | null} null for an op that is filtered out */
    this.hueOf = () => 0;
    /** @type {Op[]} */
    this.chosen = [];
    this.wholeNs = 1;
    this.view = { from: 0, ns: 1 };
    this.listen(onChoose);
  }

  /** @param {(row: number) => void} onChoose */
  listen(onChoose) {
    const { canvas } = this;
    this.shorten.addEventListener("input", () => this.arrange());
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
      "+": () => this.zoom(0.5), "-": () => this.zoom(2), 0: () => this.zoom(Infinity),
      ArrowLeft: () => this.pan(-0.2), ArrowRight: () => this.pan(0.2),
    };
    for (const [id, key] of [["strip-in", "+"], ["strip-out", "-"], ["strip-all", "0"]]) {
      byId(id, HTMLElement).addEventListener("click", () => keys[key]?.());
    }
    canvas.addEventListener("keydown", (event) => keys[event.key]?.());
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(event.deltaY > 0 ? 1.25 : 0.8, event.offsetX / canvas.clientWidth);
    }, { passive: false });
    let draggedPixels = 0;
    canvas.addEventListener("pointerdown", () => { draggedPixels = 0; });
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons === 1) {
        draggedPixels += Math.abs(event.movementX);
        this.pan(-event.movementX / canvas.clientWidth);
      }
      this.describe(this.barAt(event));
    });
    canvas.addEventListener("pointerleave", () => this.describe(undefined));
    canvas.addEventListener("click", (event) => {
      const bar = this.barAt(event);
      if (bar !== undefined && draggedPixels < 4) onChoose(bar.op.row);
    });
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /**
   * @param {Op[]} ops of the window
   * @param {(op: Op) => number | null} hueOf
   * @param {boolean} byDevice
   */
  show(ops, hueOf, byDevice) {
    this.ops = ops.filter((op) => op.ns !== null);
    this.hueOf = hueOf;
    this.devices = byDevice ? [...new Set(this.ops.map((op) => op.device ?? 0))].sort((a, b) => a - b) : [];
    this.arrange();
  }

  arrange() {
    const meanNs = this.ops.reduce((sum, op) => sum + (op.ns ?? 0), 0) / this.ops.length;
    this.bars = layOut(this.ops, (op) => Math.max(0, this.devices.indexOf(op.device ?? 0)),
      this.shorten.checked ? meanNs / 2 : Infinity);
    this.wholeNs = this.bars.reduce((most, bar) => Math.max(most, bar.to), 1);
    this.canvas.style.height = `${AXIS_PIXELS + LANE_PIXELS * Math.max(1, this.devices.length)}px`;
    this.zoom(Infinity);
    this.describe(undefined);
  }

  /** @param {Op} op */
  mark(op) {
    this.chosen = op.peers;
    this.redraw();
  }

  /**
   * @param {number} factor
   * @param {number} [about] the share of the width that stays still
   */
  zoom(factor, about = 0.5) {
    const ns = Math.min(this.wholeNs, Math.max(100, this.view.ns * factor));
    this.view = { from: this.view.from + (this.view.ns - ns) * about, ns };
    this.pan(0);
  }

  /** @param {number} share of the width */
  pan(share) {
    const { from, ns } = this.view;
    this.view.from = Math.max(0, Math.min(this.wholeNs - ns, from + share * ns));
    this.redraw();
  }

  /** @param {MouseEvent} event */
  barAt({ offsetX, offsetY }) {
    const lane = Math.floor((offsetY - AXIS_PIXELS) / LANE_PIXELS);
    const ns = this.view.from + (this.view.ns * offsetX) / this.canvas.clientWidth;
    return this.bars.find((bar) => bar.lane === lane && ns >= Math.min(bar.gapFrom, bar.from) && ns <= bar.to);
  }

  /** @param {Bar | undefined} bar */
  describe(bar) {
    const shortened = this.bars.filter((each) => each.isShortened).length;
    const gap = bar?.op.gapNs ? `, after a gap of ${duration(bar.op.gapNs)}` : "";
    byId("strip-status", HTMLElement).textContent = bar === undefined
      ? `${shortened === 0 ? "To scale" : `Gaps shortened: ${shortened}`}. Point at an op, or click to choose it. ` +
        "Drag to pan; Ctrl and the wheel to zoom."
      : `Op ${bar.op.id ?? "without an id"}: ${bar.op.label}: ${duration(bar.op.ns ?? 0)}${gap}.`;
  }

  redraw() {
    const { canvas } = this;
    const width = canvas.clientWidth;
    canvas.width = width * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    if (pen === null) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    /** @type {Record<string, string>} */
    const known = {};
    /** @param {string} name */
    const colour = (name) => (known[name] ??= themeColour(name));
    /** @param {number} ns */
    const xOf = (ns) => ((ns - this.view.from) * width) / this.view.ns;
    let nextTick = 0;
    for (const bar of this.bars) {
      const left = xOf(bar.from);
      if (xOf(bar.to) < 0 || Math.min(left, xOf(bar.gapFrom)) > width) continue;
      this.drawBar(pen, bar, xOf, colour);
      // Shortened gaps make the scale uneven, so the ticks stand at ops' starts.
      if (bar.lane !== 0 || left < nextTick) continue;
      pen.fillStyle = colour("muted");
      pen.fillRect(left, 2, 1, AXIS_PIXELS - 2);
      pen.fillText(duration(bar.atNs), left + 4, 12);
      nextTick = left + TICK_PIXELS;
    }
    if (this.devices.length < 2) return;
    pen.fillStyle = colour("ink");
    this.devices.forEach((device, lane) => pen.fillText(`Device ${device}`, 2, AXIS_PIXELS + lane * LANE_PIXELS + 9));
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Bar} bar
   * @param {(ns: number) => number} xOf
   * @param {(name: string) => string} colour
   */
  drawBar(pen, { op, lane, gapFrom, from, to, isShortened }, xOf, colour) {
    const margin = this.devices.length < 2 ? 3 : 12;
    const [top, height] = [AXIS_PIXELS + lane * LANE_PIXELS + margin, LANE_PIXELS - margin - 2];
    const [left, right] = [xOf(from), xOf(to)];
    if (from > gapFrom) {
      pen.strokeStyle = colour("muted");
      pen.setLineDash(isShortened ? [3, 3] : []);
      pen.beginPath();
      pen.moveTo(Math.max(0, xOf(gapFrom)), top + height / 2);
      pen.lineTo(Math.min(left, this.canvas.clientWidth), top + height / 2);
      pen.stroke();
      pen.setLineDash([]);
    }
    const hue = this.hueOf(op);
    pen.fillStyle = colour(hue === null ? "faint" : `hue-${hue}`);
    const meanNs = this.notes[op.row]?.spread?.[1] ?? Infinity;
    pen.fillRect(left, top + height / 2, Math.max(0.5, right - left), height / 2);
    pen.fillRect(left, top, Math.max(0.5, xOf(Math.min(to, from + meanNs)) - left), height / 2 + 0.5);
    if (this.chosen.some((peer) => peer.row === op.row)) {
      pen.strokeStyle = colour("ink");
      pen.strokeRect(left - 1, top - 1, right - left + 2, height + 2);
    }
    const textLeft = Math.max(0, left) + 3;
    if (right - textLeft < 30) return;
    pen.fillStyle = colour(hue === null ? "muted" : "on-hue");
    pen.fillText(op.label.slice(0, Math.floor((right - textLeft) / 7)), textLeft, top + height - 3);
  }
}
