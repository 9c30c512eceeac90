// The chosen op: its advice, cores, arguments, place in the op graph, and zones.
import { byId, counted, element, grouped } from "../common/dom.js";
import { fillPanel } from "./panel.js";
import { PlacementView } from "./placement_view.js";
import { duration, fixed, shortSourceLine, sourceLine } from "./units.js";

/**
 * @typedef {import("./data.js").Op} Op
 * @typedef {import("./data.js").Profile} Profile
 * @typedef {(row: number) => void} Choose
 */

const ZONE_HEADINGS = ["Count", "Total", "Self", "Min", "Median", "p99", "Max"];

/**
 * @param {import("./data.js").Edge} edge
 * @param {Choose} choose
 */
function neighbourNode({ name, id, row }, choose) {
  if (name === undefined) return element("span", { class: "node muted" }, "from the host");
  const text = `${id}: ${name}`;
  if (typeof row !== "number") return element("span", { class: "node", title: text }, text);
  const button = element("button", { type: "button", class: "node", title: text }, text);
  button.addEventListener("click", () => {
    choose(row);
    byId("op-graph", HTMLElement).querySelector("button")?.focus();
  });
  return button;
}

/**
 * @param {Op} op
 * @param {import("./data.js").GraphPlace} place
 * @param {Choose} choose
 */
function graphParts(op, place, choose) {
  /** @type {(edges: import("./data.js").Edge[], count: number, isInput: boolean) => HTMLElement} */
  const side = (edges, count, isInput) => element("div", { class: "side" },
    ...edges.map((edge) => {
      const parts = [neighbourNode(edge, choose), element("span", { class: "wire" }, edge.tensor)];
      return element("div", { class: "edge" }, ...(isInput ? parts : parts.reverse()));
    }),
    count > edges.length ? `and ${grouped(count - edges.length)} more` : "");
  const words = [
    place.callers.length > 0 ? `Called inside ${place.callers.join(" \u203a ")}.` : "",
    place.readerCount === 0 ? "No op reads a result of it." : "",
    op.replay !== 0 ? "It is shown where its trace was recorded." : "",
  ];
  return [
    element("div", { class: "flow" }, side(place.inputs, place.inputCount, true),
      element("b", { class: "node own" }, `${op.id}: ${op.name}`), side(place.readers, place.readerCount, false)),
    element("p", { class: "muted" }, words.join(" "))];
}

/**
 * @param {Profile} profile
 * @param {import("./data.js").ZoneLine[]} zones
 */
function zoneTable(profile, zones) {
  const headings = profile.hasSchedule ? [...ZONE_HEADINGS, "Running"] : ZONE_HEADINGS;
  const lines = zones.map(([risc, depth, site, isSum, untimed, isExact, ...figures], i) => element("tr", {},
    element("td", { class: "text muted" }, zones[i - 1]?.[0] === risc ? "" : profile.trackNames[risc]),
    element("td", { class: "text", style: `padding-left: ${Math.min(depth, 20) * 14 - 6}px` },
      profile.sites[site][0], element("span", { class: "muted" }, isSum ? " (sum)" : ""),
      element("span", { class: "error" }, untimed > 0 ? ` and ${grouped(untimed)} untimed` : "")),
    ...figures.slice(0, headings.length).map((figure, column) => {
      const isRounded = !isExact && ["Median", "p99"].includes(ZONE_HEADINGS[column]);
      return element("td", {}, (isRounded ? "~" : "") + fixed(figure, 0));
    }),
    element("td", { class: "text muted", title: sourceLine(profile.sites[site]) },
      shortSourceLine(profile.sites[site]))));
  /** @param {string} title */
  const textHeading = (title) => element("th", { class: "text" }, title);
  return element("table", {},
    element("thead", {}, element("tr", {}, textHeading("Track"), textHeading("Zone"),
      ...headings.map((title) => element("th", {}, title)), textHeading("Source"))),
    element("tbody", {}, ...lines));
}

/** @param {NonNullable<import("./data.js").Note["spread"]>} spread */
function spreadBars(spread) {
  return ["Fastest", "Mean", "Slowest"].flatMap((name, i) => {
    const ns = spread[i];
    return ns === null ? [] : [element("span", {}, name),
      element("span", { class: "length", style: `--share: ${(100 * ns) / spread[2]}%` }),
      element("span", {}, duration(ns))];
  });
}

/** @param {import("./data.js").Measure[]} measures */
function measureTable(measures) {
  const rows = measures.map(([kind, name, count, value, cycles]) => [name, kind === 2 ? "" : grouped(count),
    kind === 1 ? "" : fixed(value, kind === 2 ? 1 : 0), cycles > 0 ? grouped(cycles) : "",
    cycles > 0 ? fixed((100 * value) / cycles, 1) : "", kind === 1 ? grouped(value) : ""]);
  /** @type {(tag: "th" | "td", cells: string[]) => HTMLElement} */
  const line = (tag, cells) => element("tr", {}, ...cells.filter((_, i) => rows.some((row) => row[i] !== ""))
    .map((cell, i) => element(tag, { class: i === 0 ? "text" : "" }, cell)));
  return element("table", {}, element("thead", {}, line("th", ["Name", "Count", "Value", "Of cycles", "%", "Bytes"])),
    element("tbody", {}, ...rows.map((row) => line("td", row))));
}

/**
 * @param {Op} op
 * @param {Choose} choose
 * @param {string} unit "core" or "hart"
 */
function showOpHeading(op, choose, unit) {
  byId("op-title", HTMLElement).textContent = `Op ${op.id ?? "without an id"}: ${op.label}`;
  byId("op-facts", HTMLElement).textContent = op.type === "host"
    ? `on the host${op.hostNs === null ? "" : `, ${duration(op.hostNs)}`}`
    : `${op.ns === null ? "no device time" : duration(op.ns)} on ${counted(op.cores ?? 0, unit)}`;
  const devices = byId("op-device", HTMLSelectElement);
  devices.replaceChildren(...op.peers.map((peer) => element("option", { value: `${peer.row}` },
    `${peer.device}${peer.ns === null ? "" : `: ${duration(peer.ns)}`}`)));
  devices.value = `${op.row}`;
  devices.onchange = () => choose(Number(devices.value));
  byId("op-device-label", HTMLElement).hidden = op.peers.length === 1;
  byId("op-show", HTMLElement).hidden = op.beginNs === null;
}

/**
 * @param {Profile} profile
 * @param {Op} op
 * @param {Choose} choose
 */
export function showChosenOp(profile, op, choose) {
  const unit = profile.hartNames === null ? "core" : "hart";
  for (const word of document.querySelectorAll(".unit")) word.textContent = unit;
  showOpHeading(op, choose, unit);
  const note = profile.notes[op.row];
  const advice = note?.advice ?? [
    "To stay small, this page has details only for ops with findings and for the longest. " +
    "opstamp zones and opstamp graph have the rest."];
  // Its limiter has a place of its own.
  const limiter = profile.waits?.ops.find(({ row }) => row === op.row)?.texts[0] ?? "";
  const flagged = op.findings === "" ? [] : [element("p", { class: "error" }, `Findings: ${op.findings}`)];
  byId("op-advice", HTMLElement).replaceChildren(...flagged,
    ...advice.map((text) => element("p", {}, text.replace(limiter, ""))));
  byId("op-body", HTMLElement).hidden = note === undefined;
  if (note === undefined) return;
  new PlacementView(profile, note);
  fillPanel("spread", note.spread ? spreadBars(note.spread) : []);
  fillPanel("op-graph", note.graph ? graphParts(op, note.graph, choose) : []);
  fillPanel("op-arguments",
    note.arguments.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  fillPanel("op-zones", note.zones?.length ? [zoneTable(profile, note.zones)] : []);
  fillPanel("op-measures", note.measures ? [measureTable(note.measures)] : []);
  byId("core-readout", HTMLElement).hidden = !note.cores?.length && !note.inputs && !note.outputs;
}
