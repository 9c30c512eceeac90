// The form's fields are the flags of `opstamp shard`, by name.
import { byId } from "../common/dom.js";
import { DEFAULT_FLAGS, commandOf, unreadFlags } from "./spec.js";

/** @typedef {import("./spec.js").Flags} Flags */

/** @param {string} flag @returns {HTMLInputElement | HTMLSelectElement} */
function fieldOf(flag) {
  const field = byId("spec", HTMLFormElement).elements.namedItem(flag);
  if (field instanceof HTMLInputElement || field instanceof HTMLSelectElement) return field;
  throw new Error(`the form has no field ${flag}`);
}

/** @param {Flags} flags those left out take their defaults */
export function fillForm(flags) {
  for (const [flag, text] of Object.entries({ ...DEFAULT_FLAGS, ...flags })) fieldOf(flag).value = text;
}

/** @returns {Flags} */
export function readForm() {
  return Object.fromEntries(
    Object.entries(DEFAULT_FLAGS).map(([flag, preset]) => [flag, fieldOf(flag).value.trim() || preset]));
}

/** @param {Flags} flags @param {Error | null} error */
export function annotateForm(flags, error) {
  const unread = unreadFlags(flags);
  for (const flag of Object.keys(flags)) fieldOf(flag).classList.toggle("unread", unread.includes(flag));
  const ignored = unread.filter((flag) => flags[flag] !== DEFAULT_FLAGS[flag]).map((flag) => `--${flag}`);
  byId("command", HTMLElement).textContent = commandOf(flags);
  byId("ignored", HTMLSpanElement).textContent =
    ignored.length > 0 ? `This layout and scheme ignore ${ignored.join(", ")}.` : "";
  byId("problem", HTMLParagraphElement).textContent = error ? `${error.message} (${error.name})` : "";
}
