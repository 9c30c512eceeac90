// Calls as bars, each under its caller and as wide as its cycles.
import { byId, element } from "../common/dom.js";

/** @typedef {import("./code_costs.js").Frame} Frame */

const ROW_PIXELS = 22;
const LEAST_WIDTH = 0.001;
const FLAME_HUES = [0, 1, 2, 3, 4, 6];

/**
 * @param {import("./data.js").Code} code
 * @param {Frame} zoomed what fills the width. Its callers are drawn above it
 * @param {number} chosen a function
 * @param {(frame: Frame) => string} describe
 * @param {(frame: Frame) => void} onChoose
 */
export function showFlameGraph(code, zoomed, chosen, describe, onChoose) {
  /** @type {HTMLElement[]} */
  const bars = [];
  let rows = 0;
  /** @type {(frame: Frame, row: number, left: number, width: number, isAbove: boolean) => void} */
  const addBar = (frame, row, left, width, isAbove) => {
    const [name, , isLibrary] = code.functions[frame.func] ?? ["all", null, true];
    const hue = isLibrary ? 7 : FLAME_HUES[frame.func % FLAME_HUES.length];
    const bar = element("button", {
      type: "button",
      title: describe(frame),
      class: [frame.isInlined && "inlined", isAbove && "above", frame.func === chosen && "chosen"]
        .filter(Boolean).join(" "),
      style: `--hue: var(--hue-${hue}); top: ${row * ROW_PIXELS}px; left: ${100 * left}%; width: ${100 * width}%`,
    }, name);
    bar.addEventListener("click", () => onChoose(frame));
    for (const event of ["pointerenter", "focus"])
      bar.addEventListener(event, () => { byId("flame-status", HTMLElement).textContent = bar.title; });
    bars.push(bar);
    rows = Math.max(rows, row + 1);
  };
  /** @type {Frame[]} */
  const callers = [];
  for (let above = zoomed.parent; above !== null; above = above.parent) callers.unshift(above);
  callers.forEach((frame, row) => addBar(frame, row, 0, 1, true));
  /** @type {[Frame, number, number][]} */
  const waiting = [[zoomed, callers.length, 0]];
  for (const [frame, row, left] of waiting) {
    addBar(frame, row, left, frame === zoomed ? 1 : frame.total / zoomed.total, false);
    let next = left;
    for (const child of [...frame.children.values()].sort((a, b) => b.total - a.total)) {
      if (child.total / zoomed.total >= LEAST_WIDTH) waiting.push([child, row + 1, next]);
      next += child.total / zoomed.total;
    }
  }
  const flame = byId("flame", HTMLElement);
  const hadFocus = flame.contains(document.activeElement);
  flame.replaceChildren(...bars);
  flame.style.height = `${rows * ROW_PIXELS}px`;
  if (hadFocus) bars[callers.length].focus();
}
