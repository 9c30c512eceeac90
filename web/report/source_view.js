// The lines of one file that ran, each with a bar of its causes.
import { byId, element, grouped } from "../common/dom.js";

/**
 * @param {import("./data.js").Code} code
 * @param {import("./code_costs.js").LineCost[]} costs of one file
 * @param {number} chosen a function, whose lines are marked
 */
export function showSource(code, costs, chosen) {
  const most = costs.reduce((longest, cost) => Math.max(longest, cost.total), 1);
  const sorted = [...costs].sort((a, b) => code.lines[a.line][1] - code.lines[b.line][1]);
  const rows = sorted.map((cost, i) => {
    const [, number, text] = code.lines[cost.line];
    const parts = cost.causes.flatMap((cycles, cause) => (cycles === 0 ? [] : [element("span", {
      "data-cause": code.causes[cause][0],
      title: code.hasCycles ? `${code.causes[cause][1]}: ${grouped(cycles)}` : grouped(cycles),
      style: `width: ${(100 * cycles) / most}%`,
    })]));
    const isAfterGap = i > 0 && code.lines[sorted[i - 1].line][1] + 1 < number;
    return element("tr", { class: `${cost.funcs.has(chosen) ? "chosen" : ""} ${isAfterGap ? "after-gap" : ""}` },
      element("td", {}, grouped(cost.own)), element("td", {}, grouped(cost.total)),
      element("td", {}, element("div", { class: "causes" }, ...parts)), element("td", { class: "muted" }, `${number}`),
      element("td", { class: "text source", title: text ?? "" },
        element("code", {}, text ?? "(the file was not found)")));
  });
  const headings = ["Own", "Total", code.hasCycles ? "Total by cause" : "", "Line", "Source"]
    .map((heading, i) => element("th", { class: i === 2 || i === 4 ? "text" : "" }, heading));
  const view = byId("code-source", HTMLElement);
  view.replaceChildren(element("table", {}, element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows)));
  view.scrollTop = (rows.find((row) => row.classList.contains("chosen"))?.offsetTop ?? 0) - 60;
  byId("code-legend", HTMLElement).replaceChildren(...code.causes.flatMap(([key, words], cause) =>
    (code.hasCycles && costs.some((cost) => cost.causes[cause] > 0)
      ? [element("span", { class: "mark", "data-cause": key }), ` ${words}`] : [])));
}
