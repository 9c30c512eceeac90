// The movements of a step that a CSS transition cannot make: those that go one cell after another.

/** @typedef {import("./views.js").Views} Views */

const SWEEP_MS = 2400;

/**
 * @param {Element[]} nodes
 * @param {(node: Element, i: number) => bigint} turnOf nodes with the same turn move together
 * @param {(node: Element) => Keyframe[]} framesOf
 */
function inTurn(nodes, turnOf, framesOf) {
  // Everything is measured before anything moves.
  const moves = nodes.map((node, i) => ({ node, turn: turnOf(node, i), frames: framesOf(node) }));
  const turns = [...new Set(moves.map(({ turn }) => turn))].sort((a, b) => Number(a - b));
  const gap = Math.min(500, SWEEP_MS / turns.length);
  for (const { node, turn, frames } of moves) {
    const delay = gap * turns.indexOf(turn);
    node.animate(frames, { delay, duration: 700, easing: "ease", fill: "backwards" });
  }
}

/**
 * From a page's place in the tensor to its slot.
 * @param {Views} views @param {Element} label
 */
function flightOf({ tensor }, label) {
  const source = tensor.area.querySelector(`[data-page="${numberAbove(label, "data-page")}"]`);
  if (!source) return [{ opacity: 0 }, { opacity: 1 }];
  const [from, to] = [source, label].map((node) => node.getBoundingClientRect());
  const [x, y] = [from.x - to.x + (from.width - to.width) / 2, from.y - to.y + (from.height - to.height) / 2];
  const transform = `translate(${x}px, ${y}px)`;
  return [{ transform, opacity: 0 }, { transform, opacity: 1, offset: 0.1 }, { transform: "none" }];
}

/** @param {Element} node @param {string} attribute of the node or its cell @returns {bigint} */
function numberAbove(node, attribute) {
  const cell = node.closest(`[${attribute}]`);
  return BigInt((cell && cell.getAttribute(attribute)) || 0);
}

/** @param {Views} views @param {string} step */
export function animateStep(views, step) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  /** @type {(selector: string) => Element[]} */
  const all = (selector) => [...views.root.querySelectorAll(selector)];
  const appear = () => [{ opacity: 0 }, { opacity: 1 }];
  /** @type {(node: Element) => bigint} */
  const byShard = (node) => views.placement.homeOf(numberAbove(node, "data-page")).shard;
  if (step === "pages") inTurn(all(".page > b"), (_, i) => BigInt(i), appear);
  if (step === "order") inTurn(all(".core, .core-heading"), (node) => numberAbove(node, "data-core"), appear);
  if (step === "cut") inTurn(all(".page > .shard-label"), byShard, appear);
  if (step === "deal") {
    inTurn(all(".slot > b"), byShard, (node) => flightOf(views, node));
    inTurn(all(".page > .core-label"), byShard, appear);
  }
  if (step === "reserve") inTurn(all(".slot.padding"), (node) => numberAbove(node, "data-core"), appear);
}
