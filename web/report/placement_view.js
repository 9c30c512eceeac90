// The chosen op's heat map beside its tensors' shard maps. Pointing at either lights the other.
import { byId, counted, element, grouped } from "../common/dom.js";
import { HUES } from "../common/theme.js";
import { fillPanel } from "./panel.js";
import { duration, fixed } from "./units.js";

/**
 * @typedef {import("./data.js").Profile} Profile
 * @typedef {import("./data.js").PageMap} PageMap
 * @typedef {import("./data.js").CoreFigures} CoreFigures
 * @typedef {{role: string, name: string, tensor: import("./data.js").Tensor}} Operand
 */

const MAP_PIXELS = 168;
const LISTED_PAGES = 24;
// Lightness falls all the way, so the order shows without colour.
const HEAT_STOPS = [[255, 243, 205], [250, 190, 88], [222, 96, 30], [122, 26, 30]];

/**
 * @param {number} x
 * @param {number} y
 */
const coreName = (x, y) => `(${x},${y})`;

/**
 * @param {number} part from 0 to 1
 * @returns {[fill: string, ink: string]}
 */
function heatColours(part) {
  const place = Math.min(part * (HEAT_STOPS.length - 1), HEAT_STOPS.length - 1.001);
  const [from, to] = HEAT_STOPS.slice(Math.floor(place));
  const mixed = from.map((value, i) => Math.round(value + (to[i] - value) * (place % 1)));
  return [`rgb(${mixed.join(",")})`, part > 0.7 ? "#fff" : "#11151a"];
}

/**
 * "0-2, 4-6".
 * @param {import("./data.js").Holder} holder
 */
function pageList({ first, count }) {
  /** @type {number[][]} */
  const runs = [];
  for (const page of [...first].sort((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last?.[1] === page - 1) last[1] = page;
    else runs.push([page, page]);
  }
  const parts = runs.slice(0, LISTED_PAGES).map(([from, to]) => (from === to ? `${from}` : `${from}\u2013${to}`));
  return parts.join(", ") + (first.length < count || runs.length > LISTED_PAGES ? ", \u2026" : "");
}

export class PlacementView {
  /**
   * @param {Profile} profile
   * @param {import("./data.js").Note} note
   */
  constructor(profile, note) {
    this.profile = profile;
    this.cores = new Map((note.cores ?? []).map((core) => [coreName(core[0], core[1]), core]));
    /** @type {(role: string, list?: [string, number][]) => Operand[]} */
    const operands = (role, list = []) =>
      list.map(([name, place]) => ({ role, name, tensor: profile.tensors[place] }));
    this.operands = [...operands("output", note.outputs), ...operands("input", note.inputs)];
    const times = [...this.cores.values()].map((core) => core[2]).filter((cycles) => cycles !== null);
    this.mostCycles = Math.max(1, ...times.map(Number));
    this.meanCycles = times.map(Number).reduce((a, b) => a + b, 0) / times.length;
    /** @type {Map<string, HTMLElement>} */
    this.cells = new Map();
    /** @type {HTMLElement[]} */
    this.maps = [];
    fillPanel("heat", this.cores.size > 0 ? this.heatMap() : []);
    fillPanel("shards", this.operands.map((operand) => this.figure(operand)));
    /** @param {CoreFigures} core */
    const length = (core) => core[2] ?? Infinity;
    this.slowest = [...this.cores].sort(([, a], [, b]) => length(b) - length(a))[0]?.[0];
    this.light(null);
  }

  /** @param {number | null} cycles */
  time(cycles) {
    return cycles === null ? "never ended" : duration((cycles * 1000) / this.profile.clockMhz);
  }

  /**
   * @param {HTMLElement} target
   * @param {string} name
   */
  lightOnPointing(target, name) {
    for (const type of ["pointerenter", "focus"]) target.addEventListener(type, () => this.light(name));
    for (const type of ["pointerleave", "blur"]) target.addEventListener(type, () => this.light(null));
  }

  heatMap() {
    /** @param {0 | 1} axis */
    const places = (axis) => [...new Set([...Array(Math.min(this.profile.grid[axis], 64)).keys(),
      ...[...this.cores.values()].map((core) => core[axis])])].sort((a, b) => a - b);
    const [xs, ys] = [places(0), places(1)];
    const side = Math.max(18, Math.min(108, Math.floor(480 / Math.max(xs.length, ys.length))));
    const grid = element("div", { class: "grid", style: `grid-template-columns: repeat(${xs.length}, ${side}px);
      grid-auto-rows: ${Math.min(Math.ceil(side * 0.8), 92)}px; --font: ${side > 70 ? 13 : 10}px` });
    const names = ys.flatMap((y) => xs.map((x) => coreName(x, y)));
    names.forEach((name, i) => {
      const core = this.cores.get(name);
      const time = core === undefined ? "idle" : this.time(core[2]);
      const hart = this.profile.hartNames?.[name];
      const cell = element("button", { type: "button", class: "core", "data-core": name,
        "aria-label": `${hart ?? `core ${name}`}: ${time}`, tabindex: i === 0 ? "0" : "-1" },
      ...(side >= 36 ? [hart ?? name] : []), ...(side >= 58 ? [element("b", {}, time)] : []));
      if (core === undefined) cell.classList.add("idle");
      else [cell.style.background, cell.style.color] = this.coloursOf(core);
      this.lightOnPointing(cell, name);
      cell.addEventListener("keydown", (event) => {
        const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -xs.length, ArrowDown: xs.length }[event.key];
        if (step === undefined) return;
        event.preventDefault();
        this.cells.get(names[i + step])?.focus();
      });
      this.cells.set(name, cell);
      grid.append(cell);
    });
    const ramp = `linear-gradient(90deg, ${HEAT_STOPS.map((stop) => `rgb(${stop.join(",")})`).join(",")})`;
    if (Number.isNaN(this.meanCycles)) return [grid];
    return [grid, element("div", { class: "scale muted" }, "0", element("div", { style: `background: ${ramp}` }),
      this.time(this.mostCycles))];
  }

  /** @param {CoreFigures} core */
  coloursOf(core) {
    return heatColours((core[2] ?? this.mostCycles) / this.mostCycles);
  }

  /** @param {Operand} operand */
  figure({ role, name, tensor }) {
    const map = tensor.map;
    const shard = map?.shard ? ` ${map.shard.join("\u00d7")}` : "";
    const figure = element("figure", { "data-tensor": name }, element("b", {}, name), ` ${role}`,
      element("div", { class: "muted" }, `${tensor.shape.join("\u00d7")} ${tensor.dtype}, ` +
        `${tensor.memory.toUpperCase()} ${tensor.scheme}${shard}`));
    if (map === undefined) {
      figure.append(element("div", { class: "error" }, tensor.problem ?? ""));
      return figure;
    }
    const isDram = tensor.memory === "dram";
    const counts = map.holders.map((holder) => holder.count);
    const [least, most] = [Math.min(...counts), Math.max(...counts)];
    const sampled = map.rowStep * map.columnStep > 1
      ? ` A cell shows the first of ${map.rowStep}\u00d7${map.columnStep} pages.` : "";
    figure.append(this.pageGrid(map, isDram), element("div", { class: "muted" },
      `${counted(map.rows * map.columns, "page")}: ${least === most ? "" : `${grouped(least)} to `}` +
      `${grouped(most)} on each of ${counted(counts.length, isDram ? "bank" : "core")}.${sampled}`));
    return figure;
  }

  /**
   * @param {PageMap} map
   * @param {boolean} isDram
   */
  pageGrid(map, isDram) {
    const across = Math.ceil(map.columns / map.columnStep);
    const down = Math.ceil(map.rows / map.rowStep);
    const width = Math.min(41, Math.floor(228 / across));
    const height = Math.min(41, Math.floor(MAP_PIXELS / down));
    const isRoomy = Math.min(width, height) >= 8;
    const gap = isRoomy ? 1 : 0;
    const grid = element("div", { class: isRoomy ? "pages roomy" : "pages", style:
      `grid-template-columns: repeat(${across}, ${width - gap}px); grid-auto-rows: ${height - gap}px` });
    map.owners.forEach((owner, i) => {
      const { x, y } = map.holders[owner];
      const page = Math.floor(i / across) * map.rowStep * map.columns + (i % across) * map.columnStep;
      const home = isDram ? `bank ${owner}` : coreName(x, y);
      const fill = isDram ? `var(--${owner % 2 === 0 ? "faint" : "line"})` : `var(--hue-${owner % HUES})`;
      const cell = element("div", { title: `page ${page}, on ${home}`, "data-page": `${page}`, "data-home": home,
        style: `--fill: ${fill}; --on-fill: var(--${isDram ? "muted" : "on-hue"})` },
      width >= 26 && height >= 14 ? (isDram ? `b${owner}` : `${x},${y}`) : "");
      if (!isDram) this.lightOnPointing(cell, home);
      grid.append(cell);
    });
    if (!isDram) this.maps.push(grid);
    return grid;
  }

  /** @param {string | null} pointed a core; with none, the slowest is described */
  light(pointed) {
    for (const [name, cell] of this.cells) cell.classList.toggle("lit", name === pointed);
    for (const grid of this.maps) {
      grid.classList.toggle("pointed", pointed !== null);
      for (const cell of grid.querySelectorAll(".lit")) cell.classList.remove("lit");
      for (const cell of grid.querySelectorAll(`[data-home="${pointed}"]`)) cell.classList.add("lit");
    }
    const name = pointed ?? this.slowest;
    const hart = this.profile.hartNames?.[name ?? ""];
    const title = hart === undefined ? `${pointed === null ? "The slowest core," : "Core"} ${name}`
      : `${pointed === null ? "The slowest, " : ""}${hart}`;
    byId("core-readout", HTMLElement).replaceChildren(...(name === undefined ? [] : [
      element("b", {}, `${title}: `), this.describe(name),
      element("br"), this.holdings(name)]));
  }

  /** @param {string} name */
  describe(name) {
    const core = this.cores.get(name);
    if (core === undefined) return "no kernel time.";
    const [, , cycles, riscs] = core;
    const ratio = cycles === null || this.meanCycles === 0
      ? "" : `, ${fixed(cycles / this.meanCycles, 2)}\u00d7 the mean`;
    const parts = riscs.map(([risc, own]) => `${this.profile.trackNames[risc]} ${this.time(own)}`);
    return `${this.time(cycles)}${ratio}. ${parts.join(", ")}.`;
  }

  /** @param {string} name */
  holdings(name) {
    const parts = this.operands.flatMap(({ name: tensorName, tensor: { map, memory } }) => {
      if (map === undefined || memory === "dram") return [];
      const holder = map.holders.find(({ x, y }) => coreName(x, y) === name);
      if (holder === undefined) return [`none of ${tensorName}`];
      const all = counted(map.rows * map.columns, "page");
      return [`${grouped(holder.count)} of ${all} of ${tensorName} (${pageList(holder)})`];
    });
    return parts.length === 0 ? "" : `It holds ${parts.join("; ")}.`;
  }
}
