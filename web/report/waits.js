// The timeline's rows for waits, the critical path and buffers' pages.
import { counted } from "../common/dom.js";
import { timelineNs } from "./data.js";
import { SPAN_FLAGS, SpanRow } from "./spans.js";

/**
 * @typedef {{begin: number, end: number, title: string, lines?: string[], isOpen?: boolean, level?: number,
 *            label?: string, from?: {lane: string, ns: number}}} Item
 *   `level` is how full a buffer is, from 0 to 1. `from` is where an arrow to it starts.
 * @typedef {{device: number, x: number, y: number, risc: number, waits: Item[], path: Item[]}} RiscItems
 * @typedef {{device: number, x: number, y: number, index: number, levels: Item[]}} BufferItems
 */

const OPEN_WAIT = -2;

/**
 * @param {number} device
 * @param {number} x
 * @param {number} y
 * @param {number} risc
 */
export function laneKey(device, x, y, risc) {
  return `${device},${x},${y},${risc}`;
}

// Its spans carry their own words.
export class ItemRow extends SpanRow {
  /**
   * @param {"wait" | "path" | "level"} kind
   * @param {Item[]} items
   */
  constructor(kind, items) {
    super(kind, items.length);
    this.items = items.sort((a, b) => a.begin - b.begin);
    this.items.forEach((item, i) => {
      [this.begins[i], this.ends[i], this.countsBefore[i + 1]] = [item.begin, item.end, i + 1];
      [this.sites[i], this.opIds[i]] = [-1, -1];
      if (!item.isOpen) return;
      this.flags[i] = SPAN_FLAGS.open;
      this.flagged.push(i);
    });
  }
}

export class WaitItems {
  /** @param {import("./data.js").Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.labels = profile.waits?.labels ?? [];
    /** @type {Map<string, RiscItems>} */
    this.riscs = new Map();
    /** @type {Map<string, BufferItems>} */
    this.buffers = new Map();
    for (const op of profile.waits?.ops ?? []) {
      if (op.drawing === undefined) continue;
      op.drawing.waits.forEach((numbers, run) => this.addWaits(op, run, numbers));
      this.addPath(op, op.drawing.path);
      for (const buffer of op.drawing.buffers) this.addLevels(op, buffer);
    }
  }

  /**
   * @param {import("./data.js").OpWaits} op
   * @param {number} cycle from its begin
   */
  ns(op, cycle) {
    return timelineNs(this.profile, op.device, op.beginCycle + cycle);
  }

  /**
   * @param {import("./data.js").OpWaits} op
   * @param {number} run
   */
  risc({ device, runs }, run) {
    const [x, y, risc] = runs[run];
    const key = laneKey(device, x, y, risc);
    const items = this.riscs.get(key) ?? { device, x, y, risc, waits: [], path: [] };
    this.riscs.set(key, items);
    const core = this.profile.hartNames?.[`(${x},${y})`] ?? `core (${x},${y})`;
    return { key, items, name: `${core}, ${this.profile.trackNames[risc]}` };
  }

  /**
   * @param {import("./data.js").OpWaits} op
   * @param {number} run
   * @param {number[]} numbers
   */
  addWaits(op, run, numbers) {
    const { waits } = this.risc(op, run).items;
    for (let i = 0, cycle = 0; i < numbers.length; i += 5) {
      const [gap, cycles, label, waker, sinceSignal] = numbers.slice(i, i + 5);
      const begin = this.ns(op, cycle + gap);
      cycle += gap + cycles;
      /** @type {Item} */
      const item = { begin, end: this.ns(op, cycle), label: this.labels[label],
        title: `Waits for ${this.labels[label]}`,
        isOpen: waker === OPEN_WAIT, lines: waker === OPEN_WAIT ? [] : ["What woke it was not recorded."] };
      if (waker >= 0) {
        const { key, name } = this.risc(op, waker);
        item.lines = [waker === run ? "Woken by its own transfer." : `Woken by ${name}.`];
        if (waker !== run) item.from = { lane: key, ns: this.ns(op, cycle - sinceSignal) };
      }
      waits.push(item);
    }
  }

  /**
   * @param {import("./data.js").OpWaits} op
   * @param {number[]} numbers
   */
  addPath(op, numbers) {
    for (let i = 0, cycle = 0; i < numbers.length; i += 3) {
      const [cycles, run, label] = numbers.slice(i, i + 3);
      const begin = this.ns(op, cycle);
      const from = i > 0 && numbers[i - 2] !== run ? { lane: this.risc(op, numbers[i - 2]).key, ns: begin } : undefined;
      const title = `Critical path: ${this.labels[label]}`;
      this.risc(op, run).items.path.push({ begin, end: this.ns(op, cycle += cycles), title, from });
    }
  }

  /**
   * @param {import("./data.js").OpWaits} op
   * @param {import("./data.js").PackedBuffer} buffer
   */
  addLevels(op, [x, y, index, pages, changes]) {
    const key = laneKey(op.device, x, y, index);
    const items = this.buffers.get(key) ?? { device: op.device, x, y, index, levels: [] };
    this.buffers.set(key, items);
    const most = changes.reduce((greatest, number, i) => Math.max(greatest, i % 2 === 1 ? number : 1), pages);
    for (let i = 0; i < changes.length; i += 2) {
      const held = changes[i + 1];
      items.levels.push({
        begin: this.ns(op, changes[i]), end: this.ns(op, changes[i + 2] ?? op.cycles), level: held / most,
        title: `Buffer ${index}: ${held} ${pages > 0 ? `of ${counted(pages, "page")}` : "more pushes than pops"}`,
      });
    }
  }
}
