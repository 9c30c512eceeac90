// The ranked advice, with a way to each op that it names.
import { byId, element } from "../common/dom.js";

/**
 * @param {import("./data.js").Profile["advice"]} advice
 * @param {import("./data.js").Op[]} ops
 * @param {(row: number) => void} onChoose
 */
export function showAdvice(advice, ops, onChoose) {
  /** @param {[string, number]} point */
  const pointItem = ([text, rowNumber]) => {
    const op = ops.find((each) => each.rowNumber === rowNumber);
    if (op === undefined) return element("li", {}, text);
    const button = element("button", { type: "button" }, "Show it");
    button.addEventListener("click", () => {
      onChoose(op.row);
      byId("op", HTMLElement).scrollIntoView();
    });
    return element("li", {}, `${text} `, button);
  };
  byId("advice-list", HTMLElement).replaceChildren(...advice.map(({ headline, points }) =>
    element("li", {}, element("b", {}, headline), element("ul", {}, ...points.map(pointItem)))));
}
