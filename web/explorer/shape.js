// Arithmetic on shapes, as in host/base/tensor/shape.cpp. Counts are BigInt, because they may pass 2^53.

/** @typedef {bigint[]} Shape */

const MAX_RANK = 32;
const MAX_ELEMENTS = 1n << 56n;

/** A tensor that cannot be placed. `name` is one of those in docs/sharding.md. */
export class InvalidSpec extends Error {
  /** @param {string} name @param {string} cause */
  constructor(name, cause) {
    super(cause);
    this.name = name;
  }
}

/** @type {(a: bigint, b: bigint) => bigint} */
export const lesser = (a, b) => (a < b ? a : b);

/** @type {(a: bigint, b: bigint) => bigint} */
export const greater = (a, b) => (a > b ? a : b);

/** @type {(value: bigint, low: bigint, high: bigint) => bigint} */
export const within = (value, low, high) => greater(low, lesser(value, high));

/** @type {(number: bigint, divisor: bigint) => bigint} */
export const divideUp = (number, divisor) => (number + divisor - 1n) / divisor;

/** @type {(number: bigint, step: bigint) => bigint} */
export const multipleAbove = (number, step) => divideUp(number, step) * step;

/** @type {(shape: Shape) => bigint} */
export const volumeOf = (shape) => shape.reduce((product, entry) => product * entry, 1n);

/** @type {(shape: Shape) => bigint} */
export const widthOf = (shape) => shape[shape.length - 1];

/** @type {(shape: Shape) => string} */
export const shapeText = (shape) => `[${shape.join(", ")}]`;

/** @type {(count: bigint | number) => string} */
export const digits = (count) => count.toLocaleString("en-US");

/** @type {(count: bigint | number, noun: string) => string} */
export const amount = (count, noun) => `${digits(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;

/** @param {Shape} shape @param {string} what names the shape in the message */
export function checkShapeSize(shape, what) {
  if (shape.length > MAX_RANK) {
    throw new InvalidSpec("too_large",
      `the ${what} has ${digits(shape.length)} dimensions, and the limit is ${MAX_RANK}`);
  }
  if (volumeOf(shape.map((entry) => greater(entry, 1n))) > MAX_ELEMENTS) {
    throw new InvalidSpec("too_large",
      `the ${what} ${shapeText(shape)} passes the limit of ${digits(MAX_ELEMENTS)} elements`);
  }
}

/**
 * Multiplies leading entries together, or prepends 1s, to reach `rank`, which is at least 1.
 * @param {Shape} shape @param {number} rank @returns {Shape}
 */
export function foldedShape(shape, rank) {
  const extra = shape.length - rank;
  if (extra < 0) return [...Array(-extra).fill(1n), ...shape];
  return [volumeOf(shape.slice(0, extra + 1)), ...shape.slice(extra + 1)];
}

/**
 * Prepends 1s up to the rank of `steps`, then rounds the trailing entries up to multiples of them.
 * @param {Shape} shape @param {Shape} steps @returns {Shape}
 */
export function alignedShape(shape, steps) {
  const full = foldedShape(shape, Math.max(shape.length, steps.length));
  const lead = full.length - steps.length;
  return full.map((entry, i) => (i < lead ? entry : multipleAbove(entry, steps[i - lead])));
}

/** @type {(index: Shape, shape: Shape) => bigint} */
export const flattenIndex = (index, shape) => shape.reduce((flat, entry, i) => flat * entry + index[i], 0n);

/** @param {bigint} position @param {Shape} shape @returns {Shape} */
export function unflattenIndex(position, shape) {
  const index = [...shape];
  for (let i = shape.length - 1; i >= 0; --i) {
    index[i] = position % shape[i];
    position /= shape[i];
  }
  return index;
}
