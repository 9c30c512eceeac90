// Figures as text. An unknown one is blank.

/** @type {[number, string][]} */
const TIME_UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"], [1, "ns"]];

/**
 * @param {number | null} value
 * @param {number} digits after the point
 * @returns {string}
 */
export function fixed(value, digits) {
  if (value === null) return "";
  return value.toFixed(digits).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/**
 * In the unit that suits it.
 * @param {number} ns
 * @param {number} [stepNs] the least difference to show; by default, what four digits give
 * @returns {string}
 */
export function duration(ns, stepNs) {
  const [size, unit] = TIME_UNITS.find(([least]) => Math.abs(ns) >= least) ?? [1, "ns"];
  const step = stepNs ?? Math.max(1, Math.abs(ns) / 1000);
  const digits = Math.max(0, Math.min(9, -Math.floor(Math.log10(step / size) + 1e-9)));
  return `${fixed(ns / size, stepNs === undefined && size > 1 ? Math.max(1, digits - 1) : digits)} ${unit}`;
}

/**
 * @param {import("./data.js").Profile["sites"][number]} site
 * @returns {string}
 */
export function sourceLine([, file, line]) {
  return line === 0 ? "" : `${file}:${line}`;
}

/**
 * Without its folders.
 * @param {import("./data.js").Profile["sites"][number]} site
 * @returns {string}
 */
export function shortSourceLine(site) {
  return sourceLine(site).replace(/.*\//, "");
}
