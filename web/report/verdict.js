// The first thing on the page: whether the profile can be trusted.
import { byId, counted, element, grouped } from "../common/dom.js";

/** @typedef {import("./data.js").Verdict} Verdict */

const ID_FINDINGS = ["op_id_mismatch", "missing_launch", "unexpected_launch", "duplicate_launch", "launch_order"];

/**
 * @param {string} caption
 * @param {string} value
 * @param {string} tone
 */
function verdictTile(caption, value, tone = "") {
  return element("div", { class: "tile" }, element("span", { class: "muted" }, caption),
    element("b", { class: tone }, value));
}

/**
 * @param {Verdict} verdict
 * @returns {HTMLElement[]}
 */
function checkTiles(verdict) {
  /** @param {string[]} kinds */
  const found = (...kinds) => kinds.reduce((sum, kind) => sum + (verdict.findings[kind]?.count ?? 0), 0);
  const wrongIds = found(...ID_FINDINGS);
  const tiles = [];
  if (wrongIds > 0) tiles.push(verdictTile("Op ids", counted(wrongIds, "fault"), "error"));
  else if (!verdict.idsChecked) tiles.push(verdictTile("Op ids", "not checked", "warning"));
  else if (!verdict.idCheckIsWhole) tiles.push(verdictTile("Op ids", "checked in part", "warning"));
  else tiles.push(verdictTile("Op ids", `checked in ${counted(verdict.launches, "launch")}`));
  if (verdict.hasMarkers) {
    const lost = verdict.lost === 0 ? "none" : grouped(verdict.lost);
    const isDamaged = verdict.mayHideLoss;
    tiles.push(verdictTile("Markers",
      `${grouped(verdict.markers)} kept, ${lost} lost${isDamaged ? " to full buffers; more may be missing" : ""}`,
      verdict.lost > 0 || isDamaged ? "warning" : ""));
  } else {
    tiles.push(verdictTile("Markers", "none in this profile"));
  }
  if (found("audit_mismatch") > 0) {
    tiles.push(verdictTile("Audit", counted(found("audit_mismatch"), "mismatch"), "error"));
  } else if (verdict.audited !== null) {
    tiles.push(verdictTile("Audit", `${grouped(verdict.audited)} match the retire trace`));
  }
  if (verdict.results > 0) {
    const wrong = found("wrong_result");
    tiles.push(verdictTile("Results", `${grouped(verdict.results - wrong)} of ${grouped(verdict.results)} ` +
      "match the host's", wrong > 0 ? "error" : ""));
  }
  return tiles;
}

/**
 * @param {[string, import("./data.js").FindingKind]} entry
 */
function findingList([name, { isError, count, messages }]) {
  const items = messages.map((message) => element("li", {}, message));
  const more = count - messages.length;
  if (more > 0) items.push(element("li", {}, `${grouped(more)} more are in findings.json`));
  const title = `${isError ? "error" : "warning"}: ${name}${count > 1 ? ` \u00d7 ${grouped(count)}` : ""}`;
  return element("details", {},
    element("summary", {}, element("b", { class: isError ? "error" : "warning" }, title), " ", messages[0]),
    element("ul", {}, ...items));
}

/** @param {Verdict} verdict */
export function showVerdict(verdict) {
  const kinds = Object.entries(verdict.findings).sort(([, a], [, b]) => Number(b.isError) - Number(a.isError));
  /** @param {boolean} isError */
  const total = (isError) => kinds.reduce((sum, [, kind]) => sum + (kind.isError === isError ? kind.count : 0), 0);
  const [errors, warnings] = [total(true), total(false)];
  const tone = errors > 0 ? "error" : warnings > 0 ? "warning" : "good";
  const findings = kinds.length === 0 ? "none" : `${counted(errors, "error")}, ${counted(warnings, "warning")}`;
  const section = byId("verdict", HTMLElement);
  section.append(
    element("div", { class: "tiles" },
      element("div", { class: `headline ${tone}` }, errors > 0 ? "\u2717 Failed" : "\u2713 OK"),
      ...checkTiles(verdict), verdictTile("Findings", findings, kinds.length === 0 ? "" : tone)),
    ...kinds.map(findingList));
  if (verdict.idCheck !== "") section.append(element("p", { class: "muted" }, verdict.idCheck));
  if (verdict.halts === "") return;
  section.append(element("details", {}, element("summary", {}, "Where each RISC or hart was when the run stopped"),
    element("pre", { tabindex: "0" }, verdict.halts)));
}

/** @param {string[]} cuts */
export function showCuts(cuts) {
  if (cuts.length === 0) return;
  byId("verdict", HTMLElement).append(
    element("p", { id: "cuts", class: "muted" }, ["This file is cut to stay small.", ...cuts].join(" ")));
}
