// Some of the page's call trees, added up by call and by line.

/**
 * @typedef {import("./data.js").Code} Code
 * @typedef {{func: number, isInlined: boolean, total: number, own: number, parent: Frame | null,
 *            children: Map<number, Frame>}} Frame
 * @typedef {{line: number, funcs: Set<number>, own: number, total: number, causes: number[]}} LineCost
 *   Its total and its causes include what it calls.
 */

/**
 * @param {Frame | null} parent
 * @param {number} func
 * @param {boolean} isInlined
 * @returns {Frame}
 */
function frameIn(parent, func, isInlined) {
  const frame = parent?.children.get(func) ?? { func, isInlined, total: 0, own: 0, parent, children: new Map() };
  parent?.children.set(func, frame);
  return frame;
}

/**
 * @param {Code} code
 * @param {Code["groups"]} groups
 * @param {boolean} countsSleep
 * @returns {{root: Frame, lines: Map<number, LineCost>}}
 */
export function addUp(code, groups, countsSleep) {
  const root = frameIn(null, -1, false);
  /** @type {Map<number, LineCost>} */
  const lines = new Map();
  /** @type {(line: number, func: number) => LineCost} */
  const costOf = (line, func) => {
    const cost = lines.get(line) ?? { line, funcs: new Set(), own: 0, total: 0, causes: code.causes.map(() => 0) };
    lines.set(line, cost);
    cost.funcs.add(func);
    return cost;
  };
  for (const { nodes } of groups) {
    const frames = [root];
    /** @type {LineCost[][]} each line in a node's stack, once */
    const stacks = [[]];
    for (const [parent, func, line, isInlined, ...pairs] of nodes) {
      const frame = frameIn(frames[parent], func, isInlined === 1);
      const own = line === null ? null : costOf(line, func);
      const stack = own === null || stacks[parent].includes(own) ? stacks[parent] : [...stacks[parent], own];
      frames.push(frame);
      stacks.push(stack);
      for (let i = 0; i < pairs.length; i += 2) {
        const [cause, cycles] = [pairs[i], pairs[i + 1]];
        if (!countsSleep && code.causes[cause][0] === "sleep") continue;
        frame.own += cycles;
        for (let above = /** @type {Frame | null} */ (frame); above !== null; above = above.parent) {
          above.total += cycles;
        }
        if (own !== null) own.own += cycles;
        for (const cost of stack) {
          cost.total += cycles;
          cost.causes[cause] += cycles;
        }
      }
    }
  }
  return { root, lines };
}

/**
 * The function that a user could change, and that costs most with the library code that it calls.
 * @param {Code} code
 * @param {Frame} root
 * @returns {number}
 */
export function hottestFunction(code, root) {
  /** @type {Map<number, number>} */
  const costs = new Map();
  for (const waiting = [...root.children.values()]; waiting.length > 0;) {
    const frame = /** @type {Frame} */ (waiting.pop());
    let cycles = frame.own;
    for (const child of frame.children.values()) {
      if (code.functions[child.func][2]) cycles += child.total;
      else waiting.push(child);
    }
    costs.set(frame.func, (costs.get(frame.func) ?? 0) + cycles);
  }
  return [...costs].sort((a, b) => b[1] - a[1])[0]?.[0] ?? -1;
}
