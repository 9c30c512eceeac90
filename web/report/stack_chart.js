// Device time as one bar, or one for each device, cut by op.
import { byId, counted, element } from "../common/dom.js";
import { HUES } from "../common/theme.js";
import { duration, fixed } from "./units.js";

/**
 * @typedef {import("./data.js").Op} Op
 * @typedef {"name" | "byMemory" | "category"} StackKey
 * @typedef {{name: string, ns: number, count: number, hue: number}} Stack
 */

/**
 * The longest comes first, and the rest last.
 * @param {Op[]} ops
 * @param {(op: Op) => [name: string, hue: number]} classify
 * @returns {Stack[]}
 */
export function stacksOf(ops, classify) {
  /** @type {Map<string, Stack>} */
  const stacks = new Map();
  for (const op of ops) {
    const [name, hue] = classify(op);
    const key = `${hue} ${name}`;
    const stack = stacks.get(key) ?? { name, ns: 0, count: 0, hue };
    stack.ns += op.ns ?? 0;
    stack.count += 1;
    stacks.set(key, stack);
  }
  return [...stacks.values()]
    .sort((a, b) => Number(a.hue === HUES - 1) - Number(b.hue === HUES - 1) || b.ns - a.ns);
}

/** @param {Stack[]} stacks */
function stackedNs(stacks) {
  return stacks.reduce((sum, stack) => sum + stack.ns, 0);
}

/**
 * @param {Stack[]} stacks
 * @param {number} fullNs what the whole width stands for
 */
function stackBar(stacks, fullNs) {
  const ownNs = stackedNs(stacks);
  return element("div", { class: "bar" }, ...stacks.map((stack) => {
    const text = `${stack.name} ${fixed((100 * stack.ns) / ownNs, 1)}%`;
    const width = (100 * stack.ns) / fullNs;
    return element("div", { style: `--hue: var(--hue-${stack.hue}); width: ${width}%`, title: text },
      width > 7 ? text : "");
  }));
}

/**
 * @param {Op[]} ops
 * @param {StackKey} key
 * @param {boolean} byDevice
 * @returns {(op: Op) => number} each op's hue
 */
export function showStacks(ops, key, byDevice) {
  const timed = ops.filter((op) => (op.ns ?? 0) > 0);
  const ranked = stacksOf(timed, (op) => [op[key], 0]);
  const named = ranked.slice(0, ranked.length > HUES ? HUES - 1 : HUES);
  const hues = new Map(named.map((stack, hue) => [stack.name, hue]));
  /** @type {(op: Op) => [string, number]} */
  const classify = (op) => [hues.has(op[key]) ? op[key] : "All others", hues.get(op[key]) ?? HUES - 1];
  const all = stacksOf(timed, classify);
  const devices = byDevice ? [...new Set(timed.map((op) => op.device ?? 0))].sort((a, b) => a - b) : [];
  const own = devices.map((device) => stacksOf(timed.filter((op) => (op.device ?? 0) === device), classify));
  const fullNs = Math.max(...own.map(stackedNs));
  const bars = devices.length > 1
    ? own.map((stacks, i) => [element("span", {}, `Device ${devices[i]}`), stackBar(stacks, fullNs)])
    : [[stackBar(all, stackedNs(all))]];
  const legend = all.map((stack) => element("li", { style: `--hue: var(--hue-${stack.hue})` },
    element("span", { class: "swatch" }), `${stack.name} `,
    element("span", { class: "muted" }, `${duration(stack.ns)}, ${counted(stack.count, "op")}`)));
  byId("stacks", HTMLElement).replaceChildren(...(all.length === 0 ? [] : [
    ...bars.map((parts) => element("div", { class: "stack" }, ...parts)), element("ul", {}, ...legend)]));
  return (op) => classify(op)[1];
}
