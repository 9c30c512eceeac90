// Gives each scheme of the overview a picture, placed by the same code as the views, and a button to open it.
import { element } from "../common/dom.js";
import { Placement } from "./placement.js";
import { hueOf } from "./plans.js";
import { DEFAULT_FLAGS, readSpec } from "./spec.js";

/** @typedef {import("./spec.js").Flags} Flags */

/** @type {Record<string, Flags>} */
const EXAMPLES = {
  interleaved: { shape: "128x160", grid: "2x2" },
  height: { shape: "128x160", grid: "2x2" },
  width: { shape: "128x128", grid: "2x2" },
  block: { shape: "128x160", grid: "2x2" },
  across: { shape: "2x64x160", grid: "2x2", dims: "0" },
  nd: { "shape": "2x64x160", "grid": "2x2", "shard-shape": "2x32x64" },
};

/** @param {Placement} placement @returns {HTMLElement} */
function sketchOf(placement) {
  const pages = Array.from({ length: Number(placement.paging.count) }, (_, page) => {
    const { core } = placement.homeOf(BigInt(page));
    return element("span", { style: `background: var(--hue-${hueOf(core)})` }, `${core}`);
  });
  const style = `grid-template-columns: repeat(${placement.paging.across}, 20px)`;
  return element("div", { "class": "sketch", "aria-hidden": "true", style }, ...pages);
}

/** @param {(flags: Flags) => void} open */
export function illustrateOverview(open) {
  for (const [scheme, example] of Object.entries(EXAMPLES)) {
    const flags = { ...DEFAULT_FLAGS, ...example, scheme };
    const button = element("button", { type: "button" }, `Explore ${scheme}`);
    button.addEventListener("click", () => open(flags));
    const picture = element("div", { class: "example" }, sketchOf(new Placement(readSpec(flags))), button);
    for (const card of document.querySelectorAll(`[data-scheme="${scheme}"]`)) card.prepend(picture);
  }
}
