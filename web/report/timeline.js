// The timeline's view, and what the pointer and the keyboard do to it.
import { byId, counted, grouped } from "../common/dom.js";
import { HUES } from "../common/theme.js";
import { makeLanes, stackLanes } from "./lanes.js";
import { AXIS, BLOCK_PIXELS, GUTTER, Painter } from "./painter.js";
import { showRangeStatistics } from "./range_statistics.js";
import { findMatches, nextMatch } from "./search.js";
import { describeSpan, showTip } from "./span_tip.js";
import { stacksOf } from "./stack_chart.js";
import { duration } from "./units.js";

/**
 * @typedef {import("./data.js").Op} Op
 * @typedef {import("./span_tip.js").Hit} Hit
 * @typedef {import("./spans.js").SpanRow} SpanRow
 */

const LEAST_VIEW_NS = 20;

/**
 * A signpost stands where the next op starts.
 * @param {Op[]} ops
 * @param {number} lastNs
 */
function placeSignposts(ops, lastNs) {
  const signposts = [];
  let ns = lastNs;
  for (const op of [...ops].reverse()) {
    ns = op.beginNs ?? ns;
    if (op.type === "signpost") signposts.push({ ns, name: op.name });
  }
  return signposts.reverse();
}

export class Timeline {
  /**
   * @param {import("./data.js").Profile} profile
   * @param {Op[]} ops
   * @param {(row: number) => void} onChoose
   */
  constructor(profile, ops, onChoose) {
    this.profile = profile;
    this.ops = ops;
    this.onChoose = onChoose;
    this.box = byId("lanes", HTMLElement);
    this.canvas = byId("canvas", HTMLCanvasElement);
    const { lanes, lastNs } = makeLanes(profile, ops);
    this.allLanes = lanes;
    this.height = 0;
    this.lastNs = lastNs;
    this.isDrawDue = false;
    /** @type {Hit | null} */
    this.match = null;
    const ranked = stacksOf(ops, (op) => [op.name, 0]);
    const opHues = new Map(ranked.slice(0, HUES - 1).map((stack, hue) => [stack.name, hue]));
    /** @type {Record<string, number | undefined>} */
    const roleHues = { kernel: 0, firmware: HUES - 1, stall: HUES - 1, dispatch: HUES - 1 };
    const siteHues = profile.sites.map(([, , , role], site) => roleHues[role] ?? 1 + (site % (HUES - 2)));
    /** @type {import("./painter.js").Scene} */
    this.scene = {
      lanes, signposts: placeSignposts(ops, lastNs), fromNs: 0, toNs: lastNs, isSearching: false, focus: null,
      chosen: null, showsArrows: true, range: null,
      nameOf: (row, i) =>
        (row.kind === "op" ? `${row.opIds[i]}: ${ops[row.sites[i]].name}` : profile.sites[row.sites[i]][0]),
      hueOf: (row, i) =>
        (row.kind === "op" ? opHues.get(ops[row.sites[i]].name) : siteHues[row.sites[i]]) ?? HUES - 1,
    };
    this.listenToChoices();
    this.listenToPointer();
    this.listenToControls();
    new ResizeObserver(() => this.redraw()).observe(this.box);
  }

  listenToChoices() {
    const [fold, arrows] = ["fold-idle", "show-arrows"].map((id) => byId(id, HTMLInputElement));
    const idle = this.allLanes.filter((lane) => lane.isIdle).length;
    byId("idle-count", HTMLElement).textContent = counted(idle, "idle lane");
    fold.parentElement?.toggleAttribute("hidden", idle === 0);
    for (const part of document.querySelectorAll(".of-waits")) {
      part.toggleAttribute("hidden", this.profile.waits === null);
    }
    const apply = () => {
      this.scene.lanes = this.allLanes.filter((lane) => !(fold.checked && lane.isIdle));
      this.scene.showsArrows = arrows.checked;
      this.height = stackLanes(this.scene.lanes) + AXIS;
      this.box.style.maxHeight = `${this.height + 8}px`;
      this.redraw();
    };
    for (const choice of [fold, arrows]) choice.addEventListener("change", apply);
    apply();
  }

  /** @param {[number, number] | null} range */
  select(range) {
    this.scene.range = range;
    showRangeStatistics(this.scene);
    this.redraw();
  }

  /** @param {number} offsetX */
  nsAt(offsetX) {
    const { fromNs, toNs } = this.scene;
    return fromNs + ((toNs - fromNs) * Math.min(Math.max(0, offsetX - GUTTER), this.plotWidth)) / this.plotWidth;
  }

  redraw() {
    if (this.isDrawDue) return;
    this.isDrawDue = true;
    requestAnimationFrame(() => {
      this.isDrawDue = false;
      this.draw();
    });
  }

  draw() {
    const { clientWidth: width, clientHeight: height, scrollTop } = this.box;
    byId("lanes-height", HTMLElement).style.height = `${Math.max(0, this.height - height)}px`;
    [this.canvas.width, this.canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = this.canvas.getContext("2d");
    if (pen === null || width <= GUTTER) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const painter = new Painter(pen, this.scene, width);
    painter.paint(scrollTop, height);
    this.canvas.dataset.arrows = `${painter.arrows}`;
    const { grainCycles, tooDeep } = this.profile.timeline;
    const { fromNs, toNs } = this.scene;
    byId("timeline-status", HTMLElement).textContent = [
      `Showing ${duration(toNs - fromNs)} from ${duration(fromNs, Math.max(1, (toNs - fromNs) / 100))}.`,
      painter.hiddenZones > 0 ? `${counted(painter.hiddenZones, "zone")} in view ` +
        `${painter.hiddenZones === 1 ? "is" : "are"} too small to see, and drawn in blocks.` : "",
      grainCycles > 0 ? `To keep the file small, neighbours within ${grouped(grainCycles)} cycles are merged; ` +
        "opstamp export --format perfetto keeps them all." : "",
      tooDeep > 0 ? `Too deeply nested to draw: ${counted(tooDeep, "zone")}.` : "",
    ].join(" ").trim();
  }

  /**
   * @param {number} fromNs
   * @param {number} lengthNs
   */
  setView(fromNs, lengthNs) {
    const length = Math.max(LEAST_VIEW_NS, Math.min(lengthNs, this.lastNs));
    this.scene.fromNs = Math.max(0, Math.min(fromNs, this.lastNs - length));
    this.scene.toNs = this.scene.fromNs + length;
    showTip([]);
    this.redraw();
  }

  /**
   * @param {number} beginNs
   * @param {number} endNs
   * @param {number} margin on each side, as a part of its length
   */
  fit(beginNs, endNs, margin) {
    const length = Math.max(LEAST_VIEW_NS, (endNs - beginNs) * (1 + 2 * margin));
    this.setView((beginNs + endNs - length) / 2, length);
  }

  /**
   * @param {number} factor
   * @param {number} part of the width, at which the time stays put
   */
  zoom(factor, part = 0.5) {
    const { fromNs, toNs } = this.scene;
    const length = Math.max(LEAST_VIEW_NS, (toNs - fromNs) * factor);
    this.setView(fromNs + (toNs - fromNs - length) * part, length);
  }

  /** @param {number} part of the width */
  pan(part) {
    const { fromNs, toNs } = this.scene;
    this.setView(fromNs + (toNs - fromNs) * part, toNs - fromNs);
  }

  /** @param {Op} op */
  mark(op) {
    this.scene.chosen = op;
    this.redraw();
  }

  showChosen() {
    const op = this.scene.chosen;
    if (op === null || op.beginNs === null) return;
    this.fit(op.beginNs, op.endNs ?? this.lastNs, 0.02);
    this.box.scrollTop = this.scene.lanes.find((lane) => lane.device === op.device)?.top ?? 0;
    byId("timeline", HTMLElement).scrollIntoView();
    this.box.focus();
  }

  get plotWidth() {
    return this.box.clientWidth - GUTTER;
  }

  /**
   * @param {MouseEvent} event
   * @returns {Hit | null}
   */
  hitAt({ offsetX, offsetY }) {
    if (offsetX < GUTTER || offsetY < AXIS) return null;
    const y = offsetY - AXIS + this.box.scrollTop;
    /** @param {{top: number, height: number}} part */
    const isUnder = (part) => y >= part.top && y < part.top + part.height;
    const lane = this.scene.lanes.find(isUnder);
    const strip = lane?.strips.find(isUnder);
    if (lane === undefined || strip === undefined) return null;
    const pixelNs = (this.scene.toNs - this.scene.fromNs) / this.plotWidth;
    const ns = this.nsAt(offsetX);
    const row = strip.row;
    const index = [0, 3].map((slack) => [row.seek(ns - slack * pixelNs), slack])
      .find(([i, slack]) => row.begins[i] <= ns + slack * pixelNs)?.[0];
    if (index === undefined) return null;
    return { lane, strip, index, last: row.seek(row.begins[index] + BLOCK_PIXELS * pixelNs, null, index + 1) - 1 };
  }

  /**
   * The op that was running, or if several were, the one with the span's id.
   * @param {Hit} hit
   * @returns {Op | undefined}
   */
  opOf({ lane, strip: { row }, index }) {
    if (row.kind === "op") return this.ops[row.sites[index]];
    const ns = (row.begins[index] + row.ends[index]) / 2;
    const running = (this.scene.lanes.find((other) => other.device === lane.device)?.strips ?? [])
      .map((strip) => ({ ops: strip.row, i: strip.row.seek(ns) }))
      .filter(({ ops, i }) => ops.begins[i] <= ns).map(({ ops, i }) => this.ops[ops.sites[i]]);
    return running.find((op) => op.id === row.opIds[index]) ?? running[0];
  }

  /** @param {Hit | null} hit */
  describe(hit) {
    return hit === null ? [] : describeSpan(this.profile, this.ops, hit, this.opOf(hit));
  }

  listenToPointer() {
    const canvas = this.canvas;
    let [lastX, draggedPixels] = [0, 0];
    /** @type {number | null} */
    let anchorNs = null;
    canvas.addEventListener("pointerdown", (event) => {
      anchorNs = event.shiftKey ? this.nsAt(event.offsetX) : null;
      [lastX, draggedPixels] = [event.clientX, 0];
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) {
        return showTip(this.describe(this.hitAt(event)), event.clientX, event.clientY);
      }
      draggedPixels += Math.abs(event.clientX - lastX);
      const ns = this.nsAt(event.offsetX);
      if (anchorNs === null) this.pan((lastX - event.clientX) / this.plotWidth);
      else if (ns !== anchorNs) this.select([Math.min(ns, anchorNs), Math.max(ns, anchorNs)]);
      lastX = event.clientX;
    });
    canvas.addEventListener("pointerleave", () => showTip([]));
    canvas.addEventListener("click", (event) => {
      const hit = draggedPixels < 4 ? this.hitAt(event) : null;
      const op = hit === null ? undefined : this.opOf(hit);
      if (op === undefined) return;
      // The section above changes height, and must not move this one from under the pointer.
      const top = canvas.getBoundingClientRect().top;
      this.onChoose(op.row);
      scrollBy(0, canvas.getBoundingClientRect().top - top);
    });
    canvas.addEventListener("dblclick", (event) => {
      const hit = this.hitAt(event);
      if (hit !== null) this.fit(hit.strip.row.begins[hit.index], hit.strip.row.ends[hit.last], 0.05);
    });
    canvas.addEventListener("wheel", (event) => {
      const isZoom = event.ctrlKey || event.metaKey;
      if (!isZoom && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      event.preventDefault();
      if (!isZoom) return this.pan(event.deltaX / this.plotWidth);
      this.zoom(Math.exp(event.deltaY / 200), Math.max(0, event.offsetX - GUTTER) / this.plotWidth);
    }, { passive: false });
    this.box.addEventListener("scroll", () => this.redraw());
  }

  listenToControls() {
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = { "+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2),
      0: () => this.setView(0, this.lastNs), ArrowLeft: () => this.pan(-0.2), ArrowRight: () => this.pan(0.2),
      s: () => this.select([this.scene.fromNs, this.scene.toNs]), Escape: () => this.select(null) };
    this.box.addEventListener("keydown", (event) => {
      const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : keys[event.key];
      if (action !== undefined) event.preventDefault();
      action?.();
    });
    for (const [id, key] of [["zoom-in", "+"], ["zoom-out", "-"], ["zoom-all", "0"], ["select-view", "s"]]) {
      byId(id, HTMLElement).addEventListener("click", () => keys[key]?.());
    }
    byId("op-show", HTMLElement).addEventListener("click", () => this.showChosen());
    const search = byId("search", HTMLInputElement);
    search.addEventListener("input", () => {
      const words = search.value.trim().toLowerCase();
      // A match may be in a folded lane.
      const fold = byId("fold-idle", HTMLInputElement);
      const idle = this.allLanes.filter((lane) => lane.isIdle);
      if (fold.checked && findMatches(this.profile, this.ops, idle, words) > 0) fold.click();
      const count = findMatches(this.profile, this.ops, this.scene.lanes, words);
      byId("matches", HTMLElement).textContent = words === "" ? "" : counted(count, "match");
      this.scene.isSearching = words !== "";
      this.scene.focus = this.match = null;
      this.zoom(1);
    });
    search.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.goToMatch(event.shiftKey ? -1 : 1);
    });
    search.addEventListener("blur", () => showTip([]));
  }

  /** @param {1 | -1} step */
  goToMatch(step) {
    const hit = (this.scene.focus = this.match = nextMatch(this.scene.lanes, this.match, step));
    if (hit === null) return;
    const [beginNs, endNs] = [hit.strip.row.begins[hit.index], hit.strip.row.ends[hit.index]];
    this.fit(beginNs, endNs, endNs > beginNs ? 2 : 0);
    this.box.scrollTop = hit.strip.top - this.box.clientHeight / 3;
    byId("timeline", HTMLElement).scrollIntoView({ block: "nearest" });
    const { left, top } = this.canvas.getBoundingClientRect();
    const part = (beginNs - this.scene.fromNs) / (this.scene.toNs - this.scene.fromNs);
    showTip(this.describe(hit), left + GUTTER + part * this.plotWidth,
      top + AXIS + hit.strip.top - this.box.scrollTop);
  }
}
