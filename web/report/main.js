import { byId, pageData } from "../common/dom.js";
import { watchTheme } from "../common/theme.js";
import { showAdvice } from "./advice.js";
import { showChosenOp } from "./chosen_op.js";
import { CodeView } from "./code_view.js";
import { fillSites, unpackOps } from "./data.js";
import { OpStrip } from "./op_strip.js";
import { Overview } from "./overview.js";
import { Timeline } from "./timeline.js";
import { showUse } from "./use_grid.js";
import { showCuts, showVerdict } from "./verdict.js";

/** @param {import("./data.js").Profile} profile */
function showProfile(profile) {
  fillSites(profile);
  const ops = unpackOps(profile);
  /** @param {number} row */
  const choose = (row) => {
    overview.mark(ops[row]);
    showChosenOp(profile, ops[row], choose);
    showUse(profile, ops[row]);
    timeline?.mark(ops[row]);
    strip?.mark(ops[row]);
  };
  document.title = `opstamp: ${profile.file}`;
  byId("source", HTMLElement).textContent = [profile.file, profile.chip && `chip: ${profile.chip}`,
    profile.hasTimeline && `${profile.clockMhz} MHz`].filter(Boolean).join(" \u00b7 ");
  showVerdict(profile.verdict);
  showCuts(profile.cuts);
  showAdvice(profile.advice, ops, choose);
  if (profile.code !== null) new CodeView(profile.code).show();
  const strip = !profile.hasTimeline && ops.some((op) => op.ns !== null) ? new OpStrip(profile.notes, choose) : null;
  const overview = new Overview(ops, profile, choose, strip);
  const timeline = profile.hasTimeline ? new Timeline(profile, ops, choose) : null;
  watchTheme(() => (timeline ?? strip)?.redraw());
  const first = overview.firstChoice();
  if (first !== undefined) choose(first.row);
  // report.html#op=7 opens at op 7.
  const followLink = () => {
    const linked = ops.find((op) => op.id !== null && location.hash === `#op=${op.id}`);
    if (linked === undefined) return;
    choose(linked.row);
    byId("op", HTMLElement).scrollIntoView();
  };
  addEventListener("hashchange", followLink);
  followLink();
  for (const id of [first === undefined && "op", timeline === null && "timeline",
    strip === null && "op-timeline", profile.advice.length === 0 && "advice", profile.code === null && "code"]) {
    if (id === false) continue;
    byId(id, HTMLElement).hidden = true;
    document.querySelector(`nav [href="#${id}"]`)?.remove();
  }
}

showProfile(/** @type {import("./data.js").Profile} */ (pageData()));
