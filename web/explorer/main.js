import { byId, pageData } from "../common/dom.js";
import { watchTheme } from "../common/theme.js";
import { annotateForm, fillForm, readForm } from "./form.js";
import { illustrateOverview } from "./overview.js";
import { Placement } from "./placement.js";
import { MAX_LISTED_SLOTS, placementJson } from "./placement_json.js";
import { Player } from "./player.js";
import { InvalidSpec, digits } from "./shape.js";
import { readSpec } from "./spec.js";
import { stepsOf, summaryOf } from "./steps.js";
import { Views } from "./views.js";

/** @param {import("./spec.js").Flags} flags @returns {Placement | InvalidSpec} */
function placeOrRefuse(flags) {
  try {
    return new Placement(readSpec(flags));
  } catch (error) {
    if (error instanceof InvalidSpec) return error;
    throw error;
  }
}

/** @param {import("./spec.js").Flags} given a valid spec */
function explore(given) {
  fillForm(given);
  const views = new Views(new Placement(readSpec(readForm())));
  const player = new Player(views);
  const details = byId("json-details", HTMLDetailsElement);
  /** @type {Placement | InvalidSpec} */
  let result = views.placement;
  let frame = 0;

  const showJson = () => {
    if (!details.open) return;
    byId("json", HTMLPreElement).textContent =
      result instanceof Placement ? placementJson(result) : `{"error": "${result.name}"}`;
  };
  const draw = () => {
    // The last valid tensor stays in sight, dimmed, while a new one is typed.
    byId("stage", HTMLDivElement).toggleAttribute("inert", !(result instanceof Placement));
    byId("summary", HTMLSpanElement).textContent = result instanceof Placement ? summaryOf(result) : "";
    if (result instanceof Placement) {
      player.load(stepsOf(result));
      views.show(result);
    }
    player.stop();
  };
  const update = () => {
    const flags = readForm();
    result = placeOrRefuse(flags);
    annotateForm(flags, result instanceof Placement ? null : result);
    showJson();
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  };
  /** @param {import("./spec.js").Flags} flags */
  const open = (flags) => {
    fillForm(flags);
    update();
    scrollTo(0, 0);
    player.playButton.focus();
  };

  byId("spec", HTMLFormElement).addEventListener("input", update);
  byId("reset", HTMLButtonElement).addEventListener("click", () => open(given));
  byId("listed", HTMLSpanElement).textContent = digits(MAX_LISTED_SLOTS);
  details.addEventListener("toggle", showJson);
  addEventListener("resize", () => views.redraw());
  watchTheme(() => [views.tensor, views.buffer].forEach((sheet) => sheet.paintMap()));
  illustrateOverview(open);
  annotateForm(readForm(), null);
  draw();
}

explore(/** @type {import("./spec.js").Flags} */ (pageData()));
