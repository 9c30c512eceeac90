// Finds spans by a part of their name or file, or by their op id.
import { shortSourceLine } from "./units.js";

/**
 * @typedef {import("./lanes.js").Lane} Lane
 * @typedef {import("./span_tip.js").Hit} Hit
 */

/**
 * Fills each row's `matches`.
 * @param {import("./data.js").Profile} profile
 * @param {import("./data.js").Op[]} ops
 * @param {Lane[]} lanes
 * @param {string} words in lower case
 * @returns {number} how many there are
 */
export function findMatches(profile, ops, lanes, words) {
  const id = /^\d+$/.test(words) ? Number(words) : NaN;
  /** @param {string} text */
  const fits = (text) => Number.isNaN(id) && text.toLowerCase().includes(words);
  const sites = profile.sites.map((site) => fits(site[0]) || fits(shortSourceLine(site)));
  const named = ops.map((op) => fits(op.name));
  let total = 0;
  for (const { row } of lanes.flatMap((lane) => lane.strips)) {
    row.matches = [];
    if (words === "" || row.kind === "mark") continue;
    const wanted = row.kind === "op" ? named : sites;
    for (let i = 0; i < row.size; ++i) {
      if (row.opIds[i] !== id && !(row.sites[i] >= 0 && wanted[row.sites[i]])) continue;
      row.matches.push(i);
      total += row.count(i, i);
    }
  }
  return total;
}

/**
 * Goes along each row and then to the next, and from the last to the first.
 * @param {Lane[]} lanes
 * @param {Hit | null} from
 * @param {1 | -1} step
 * @returns {Hit | null}
 */
export function nextMatch(lanes, from, step) {
  const places = lanes.flatMap((lane) => lane.strips.map((strip) => ({ lane, strip })))
    .filter(({ strip }) => strip.row.matches.length > 0);
  if (places.length === 0) return null;
  const at = places.findIndex(({ strip }) => strip === from?.strip);
  const matches = places[at]?.strip.row.matches ?? [];
  const inRow = matches[matches.indexOf(from?.index ?? -1) + step];
  const place = inRow === undefined ? places.at(at < 0 && step < 0 ? -1 : (at + step) % places.length) : places[at];
  const index = inRow ?? place?.strip.row.matches.at(step > 0 ? 0 : -1);
  return place === undefined || index === undefined ? null : { ...place, index, last: index };
}
