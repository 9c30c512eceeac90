// Walks through the steps. The views get `data-step`, and `data-reached` with every step so far.
import { byId, element } from "../common/dom.js";
import { animateStep } from "./motion.js";

const STEP_MS = 5000;

export class Player {
  /** @param {import("./views.js").Views} views */
  constructor(views) {
    this.views = views;
    /** @type {import("./steps.js").Step[]} */
    this.steps = [];
    this.at = 0;
    this.list = byId("steps", HTMLOListElement);
    this.backButton = byId("back", HTMLButtonElement);
    this.playButton = byId("play", HTMLButtonElement);
    this.nextButton = byId("next", HTMLButtonElement);
    // The clock is an animation too, so that it pauses with the rest.
    this.clock = new Animation(new KeyframeEffect(byId("progress", HTMLDivElement),
      [{ transform: "scaleX(0)" }, { transform: "scaleX(1)" }], STEP_MS));
    this.clock.addEventListener("finish", () => this.go(this.at + 1, true));
    this.backButton.addEventListener("click", () => this.go(this.at - 1, false));
    this.nextButton.addEventListener("click", () => this.go(this.at + 1, false));
    this.playButton.addEventListener("click", () => this.toggle());
  }

  /**
   * Stays on the same step if the new list has it, or else goes to the end.
   * @param {Player["steps"]} steps
   */
  load(steps) {
    const current = this.steps[this.at];
    const same = steps.findIndex((step) => current && step.id === current.id);
    this.steps = steps;
    this.list.replaceChildren(...steps.map((step, i) => {
      const button = element("button", { type: "button" }, `${i + 1} ${step.title}`);
      button.addEventListener("click", () => this.go(i, false));
      return element("li", {}, button);
    }));
    this.show(same < 0 ? steps.length - 1 : same);
  }

  stop() {
    this.clock.cancel();
    for (const animation of document.getAnimations()) animation.finish();
    this.playButton.textContent = "Play";
  }

  /** @param {number} at */
  show(at) {
    this.stop();
    this.at = at;
    const { dataset } = this.views.root;
    dataset.step = this.steps[at].id;
    dataset.reached = this.steps.slice(0, at + 1).map((step) => step.id).join(" ");
    byId("caption", HTMLParagraphElement).textContent = this.steps[at].text;
    this.list.querySelectorAll("button").forEach((button, i) => {
      button.setAttribute("aria-current", i === at ? "step" : "false");
    });
    // A disabled button would drop the keyboard's focus.
    this.backButton.setAttribute("aria-disabled", `${at === 0}`);
    this.nextButton.setAttribute("aria-disabled", `${at === this.steps.length - 1}`);
  }

  /** @param {number} at @param {boolean} keepsPlaying */
  go(at, keepsPlaying) {
    if (at < 0 || at >= this.steps.length) return;
    this.show(at);
    animateStep(this.views, this.steps[at].id);
    if (!keepsPlaying || at === this.steps.length - 1) return;
    this.clock.play();
    this.playButton.textContent = "Pause";
  }

  toggle() {
    const state = this.clock.playState;
    if (state !== "running" && state !== "paused") {
      this.go(this.at === this.steps.length - 1 ? 0 : this.at, true);
      return;
    }
    for (const animation of document.getAnimations()) {
      if (state === "running") animation.pause();
      else animation.play();
    }
    this.playButton.textContent = state === "running" ? "Play" : "Pause";
  }
}
