// A part of the chosen op's section, under its own heading.
import { byId } from "../common/dom.js";

/**
 * With nothing to show, it is hidden, heading and all.
 * @param {string} id
 * @param {(Node | string)[]} parts
 */
export function fillPanel(id, parts) {
  const body = byId(id, HTMLElement);
  body.replaceChildren(...parts);
  body.parentElement?.toggleAttribute("hidden", parts.length === 0);
}
