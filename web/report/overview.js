// "Where the time went": the controls that pick ops for the chart and the table.
import { byId, counted, element, grouped } from "../common/dom.js";
import { OpTable } from "./op_table.js";
import { showStacks } from "./stack_chart.js";
import { duration } from "./units.js";

/** @typedef {import("./data.js").Op} Op */

/**
 * @param {Op[]} ops
 * @returns {Op[]} one for each launch
 */
function mergeDevices(ops) {
  return ops.filter((op) => op.peers.length === 1 || op.mergedNs !== undefined).map((op) => {
    if (op.mergedNs === undefined) return op;
    const findings = new Set(op.peers.flatMap((peer) => peer.findings.split(" ")));
    return { ...op, ns: op.mergedNs, findings: [...findings].join(" ").trim() };
  });
}

export class Overview {
  /**
   * @param {Op[]} ops
   * @param {import("./data.js").Profile} profile
   * @param {(row: number) => void} onChoose
   * @param {import("./op_strip.js").OpStrip | null} strip
   */
  constructor(ops, { rowCount, hartNames, opensWhole }, onChoose, strip) {
    this.strip = strip;
    this.all = ops.filter((op) => op.type !== "signpost");
    this.leftOut = rowCount - ops.length;
    this.table = new OpTable(onChoose, hartNames !== null);
    this.start = byId("window-start", HTMLSelectElement);
    this.end = byId("window-end", HTMLSelectElement);
    this.merge = byId("merge", HTMLInputElement);
    this.merge.disabled = this.all.every((op) => op.peers.length === 1);
    this.listSignposts(ops);
    if (opensWhole) this.start.value = "-1";
    for (const id of ["window-start", "window-end", "filter", "stack-by", "merge", "hide-host"]) {
      byId(id, HTMLElement).addEventListener("input", () => this.update());
    }
    this.update();
  }

  /**
   * As in `opstamp report`, the window starts after the last signpost, if an op follows it.
   * @param {Op[]} ops
   */
  listSignposts(ops) {
    /** @type {Map<string, number>} */
    const seen = new Map();
    this.start.append(element("option", { value: "-1" }, "the start"));
    const signposts = ops.filter((op) => op.type === "signpost");
    for (const { name, row } of signposts) {
      const number = (seen.get(name) ?? 0) + 1;
      seen.set(name, number);
      for (const select of [this.start, this.end]) {
        select.append(element("option", { value: `${row}` }, number > 1 ? `${name} #${number}` : name));
      }
    }
    this.end.append(element("option", { value: `${ops.length}`, selected: "" }, "the end"));
    const last = signposts.at(-1);
    if (last !== undefined && last.row + 1 < ops.length) this.start.value = `${last.row}`;
  }

  update() {
    const [start, end] = [Number(this.start.value), Number(this.end.value)];
    const words = byId("filter", HTMLInputElement).value.trim().toLowerCase();
    const hidesHost = byId("hide-host", HTMLInputElement).checked;
    const all = this.merge.checked ? mergeDevices(this.all) : this.all;
    // An op id finds its op wherever it lies, and is not looked for in the shapes of labels.
    /** @param {Op} op */
    const hasId = (op) =>
      (this.merge.checked ? op.peers : [op]).some((peer) => peer.id !== null && `${peer.id}` === words);
    const isId = words !== "" && all.some(hasId);
    const inWindow = all.filter((op) => (op.row > start && op.row < end) || (isId && hasId(op)));
    const first = inWindow.findIndex((op) => op.type === "device");
    // That gap reaches back to an op outside the window.
    if (first >= 0) inWindow[first] = { ...inWindow[first], gapNs: null };
    const ops = inWindow.filter((op) => !(hidesHost && op.type === "host") &&
      (isId ? hasId(op) : `${op.label} ${op.findings}`.toLowerCase().includes(words)));
    const key = /** @type {import("./stack_chart.js").StackKey} */ (byId("stack-by", HTMLSelectElement).value);
    const hueOf = showStacks(ops, key, !this.merge.checked);
    this.table.show(ops, hueOf);
    const passing = new Set(ops);
    this.strip?.show(inWindow, (op) => (passing.has(op) ? hueOf(op) : null), !this.merge.checked);
    const gapNs = ops.reduce((sum, op) => sum + Math.max(0, op.gapNs ?? 0), 0);
    const [outside, hidden] = [all.length - inWindow.length, inWindow.length - ops.length];
    byId("totals", HTMLElement).textContent = [
      `${counted(ops.length, "op")}: ${duration(this.table.totalNs)} on the device, ` +
        `and ${duration(gapNs)} in gaps.`,
      ops.some((op) => (op.gapNs ?? 0) < 0) ? "Some ops overlap, and their negative gaps count as none." : "",
      outside > 0 ? `${grouped(outside)} outside the window.` : "",
      hidden > 0 ? `${grouped(hidden)} filtered out.` : "",
      this.leftOut > 0 ? `The last ${counted(this.leftOut, "row")} did not fit; opstamp report has them.` : "",
    ].join(" ").trim();
  }

  /** @param {Op} op */
  mark(op) {
    this.table.mark(this.merge.checked ? op.peers : [op]);
  }

  /** @returns {Op | undefined} an op that never ended, or else the longest in the window */
  firstChoice() {
    const unended = this.all.find((op) => op.beginNs !== null && op.endNs === null);
    const ops = this.table.ops;
    return unended ?? ops.reduce((best, op) => ((op.ns ?? 0) > (best.ns ?? 0) ? op : best), ops[0]);
  }
}
