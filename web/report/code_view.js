// The section on functions and lines: what is selected, the flame graph and the source.
import { byId, counted, element, grouped } from "../common/dom.js";
import { addUp, hottestFunction } from "./code_costs.js";
import { showFlameGraph } from "./flame_graph.js";
import { showSource } from "./source_view.js";
import { fixed } from "./units.js";

/** @typedef {import("./code_costs.js").Frame} Frame */

export class CodeView {
  /** @param {import("./data.js").Code} code */
  constructor(code) {
    this.code = code;
    this.unit = code.hasCycles ? "cycle" : "instruction";
    this.op = this.choiceOf("op", "all ops");
    this.track = this.choiceOf("track", "all");
    this.sleep = byId("code-sleep", HTMLInputElement);
    this.file = byId("code-file", HTMLSelectElement);
    this.costs = addUp(code, [], false);
    this.chosen = -1;
    this.sleep.parentElement?.toggleAttribute("hidden", !code.hasCycles);
    for (const control of [this.op, this.track, this.sleep]) control.addEventListener("change", () => this.show());
    this.file.addEventListener("change", () => this.showFile());
    byId("code-notes", HTMLElement).textContent = code.notes.join(" ");
  }

  /**
   * @param {"op" | "track"} key
   * @param {string} all
   */
  choiceOf(key, all) {
    const names = [...new Set(this.code.groups.map((group) => group[key]))].sort();
    const select = byId(`code-${key}`, HTMLSelectElement);
    select.replaceChildren(...[all, ...names].map((name) => element("option", { value: name }, name)));
    select.parentElement?.toggleAttribute("hidden", names.length < 2);
    return select;
  }

  show() {
    /** @type {(select: HTMLSelectElement, name: string) => boolean} */
    const passes = (select, name) => select.selectedIndex === 0 || select.value === name;
    const groups = this.code.groups.filter(({ op, track }) => passes(this.op, op) && passes(this.track, track));
    this.costs = addUp(this.code, groups, this.sleep.checked);
    const { root, lines } = this.costs;
    byId("code-total", HTMLElement).textContent = counted(root.total, this.unit);
    byId("flame-status", HTMLElement).textContent =
      "Click a function to fill the width with it, and to see its source.";
    /** @type {Map<number, number>} */
    const files = new Map();
    for (const { line, own } of lines.values()) {
      const [file] = this.code.lines[line];
      files.set(file, (files.get(file) ?? 0) + own);
    }
    this.file.replaceChildren(...[...files].sort((a, b) => b[1] - a[1]).map(([file]) =>
      element("option", { value: `${file}`, title: this.code.files[file] },
        this.code.files[file].replace(/.*\//, ""))));
    this.file.parentElement?.toggleAttribute("hidden", files.size === 0);
    this.choose(root, hottestFunction(this.code, root));
  }

  /**
   * @param {Frame} zoomed
   * @param {number} func
   */
  choose(zoomed, func) {
    this.chosen = func;
    showFlameGraph(this.code, zoomed, func, (frame) => this.describe(frame), (frame) => this.choose(frame, frame.func));
    const own = [...this.costs.lines.values()].filter((cost) => cost.funcs.has(func)).sort((a, b) => b.total - a.total);
    if (own.length > 0) this.file.value = `${this.code.lines[own[0].line][0]}`;
    this.showFile();
  }

  showFile() {
    const lines = [...this.costs.lines.values()].filter(({ line }) =>
      `${this.code.lines[line][0]}` === this.file.value);
    byId("code-source", HTMLElement).hidden = lines.length === 0;
    showSource(this.code, lines, this.chosen);
  }

  /** @param {Frame} frame */
  describe(frame) {
    const name = this.code.functions[frame.func]?.[0] ?? "all";
    const share = fixed((100 * frame.total) / Math.max(1, this.costs.root.total), 1);
    return `${name}${frame.isInlined ? " (inlined)" : ""}: ${counted(frame.total, this.unit)}, ${share}%; `
      + `${grouped(frame.own)} of its own`;
  }
}
