// The answer of `opstamp shard --json`, for the tensor in the form.

export const MAX_LISTED_SLOTS = 16384n;

/**
 * JSON.stringify refuses a BigInt.
 * @param {unknown} value @returns {string}
 */
function exactJson(value) {
  if (Array.isArray(value)) return `[${value.map(exactJson).join(", ")}]`;
  if (value === null || typeof value !== "object") return String(value);
  return `{${Object.entries(value).map(([key, entry]) => `"${key}": ${exactJson(entry)}`).join(", ")}}`;
}

/** @param {import("./placement.js").Placement} placement @returns {string} */
export function placementJson(placement) {
  const { paging, grid, shard, cores, slotsPerCore } = placement;
  const devicePages = slotsPerCore * placement.used;
  /** @param {number} core */
  const slotsOf = (core) =>
    Array.from({ length: Number(slotsPerCore) }, (_, slot) => placement.pageAt(core, BigInt(slot)));
  const keys = Object.entries({
    padded_shape: paging.padded,
    physical_shape: paging.physical,
    page_shape: paging.page,
    page_bytes: paging.pageBytes,
    num_pages: paging.count,
    shard_shape: shard && shard.shape,
    num_shards: shard && placement.cut.shards,
    core_order: grid.order,
    shards_per_core: grid.order.map((_, core) => placement.shardsOn(core)),
    cores: cores.map((core) => grid.order[core]),
    num_cores_used: placement.used,
    device_pages: devicePages,
    bytes_per_core: slotsPerCore * placement.strideBytes,
    elements: placement.spots.map(({ page }) => {
      const home = placement.homeOf(page);
      return { page, shard: shard && home.shard, core: grid.order[home.core], slot: home.slot };
    }),
    ...(devicePages <= MAX_LISTED_SLOTS ? { pages: cores.map(slotsOf) } : {}),
  });
  return `{\n${keys.map(([key, value]) => `  "${key}": ${exactJson(value)}`).join(",\n")}\n}`;
}
