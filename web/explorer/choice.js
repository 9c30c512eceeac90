// What the reader points at, completed in both directions and put into words.
import { amount, digits, shapeText } from "./shape.js";

/** @typedef {import("./placement.js").Placement} Placement */
/** @typedef {import("./paging.js").Spot} Spot */
/** @typedef {{core: number, slot?: bigint, page?: bigint, spot?: Spot}} Choice from the core inwards */

/** @param {Placement} placement @param {bigint} page @param {Spot} [spot] @returns {Choice} */
export function pageChoice(placement, page, spot) {
  const { core, slot } = placement.homeOf(page);
  return { core, slot, page, spot };
}

/** @param {Placement} placement @param {number} core @param {bigint} slot @returns {Choice} */
export function slotChoice(placement, core, slot) {
  if (slot < 0n || !placement.firstShards.has(core)) return { core };
  const page = placement.pageAt(core, slot);
  return page === null ? { core, slot } : { core, slot, page };
}

/** @param {Placement} placement @param {number} core @returns {string} */
function describeCore(placement, core) {
  const name = `Core ${placement.grid.label(core)}`;
  const pages = placement.pagesOn(core);
  if (pages === 0n) return `${name} is idle: it holds and reserves nothing`;
  const shards = placement.shard ? ` in ${amount(placement.shardsOn(core), "shard")}` : "";
  return `${name} holds ${amount(pages, "page")}${shards}, and ` +
    `${amount(placement.slotsPerCore - pages, "slot")} of padding`;
}

/** @param {Placement} placement @param {Choice} choice @returns {string} */
export function describeChoice(placement, { core, slot, page, spot }) {
  if (slot === undefined) return describeCore(placement, core);
  const { paging } = placement;
  const home = `${placement.grid.label(core)}, slot ${slot}, at byte ${digits(slot * placement.strideBytes)}`;
  if (page === undefined) return `Core ${home}: padding, reserved but with no page`;
  const rest = `${placement.shard ? ` → shard ${placement.homeOf(page).shard}` : ""} → core ${home}`;
  if (!spot) return `Page ${page}${rest}`;
  const index = paging.elementAt(spot);
  const subject = index ? `Element ${shapeText(index)}` : "Padding";
  return `${subject} → page ${page}, index ${paging.indexInPage(spot)}${rest}`;
}
