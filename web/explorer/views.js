// Links the four sheets: what is pointed at in one is lit, and brought into view, in the others.
import { byId, element } from "../common/dom.js";
import { describeChoice, pageChoice, slotChoice } from "./choice.js";
import { WRAP, bufferPlan, coresPlan, elementsPlan, gridCorner, hueOf, spreadBatches,
  tensorPlan } from "./plans.js";
import { shapeText, within } from "./shape.js";
import { Sheet } from "./sheet.js";

/** @typedef {import("./choice.js").Choice} Choice */
/** @typedef {import("./placement.js").Placement} Placement */
/** @typedef {import("./sheet.js").Aim} Aim */

const HINT =
  "Point at an element, page, slot or core, or use Tab and the arrow keys. A click holds the choice.";

export class Views {
  /** @param {Placement} placement */
  constructor(placement) {
    this.placement = placement;
    /** @type {Choice | null} */
    this.choice = null;
    this.isHeld = false;
    /** The page whose elements are shown. */
    this.page = 0n;
    this.root = byId("views", HTMLDivElement);
    this.marker = element("i", { class: "marker" });
    this.tensor = this.link("tensor", (aim, isKey) => this.aimAtTensor(aim, isKey));
    this.buffer = this.link("buffer", ({ row, column }) => slotChoice(this.placement, Number(row), column));
    this.cores = this.link("cores", (aim) => this.aimAtCore(aim));
    this.elements = this.link("elements", (aim) => this.aimAtElement(aim));
    document.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      this.isHeld = false;
      this.choose(null);
    });
  }

  /** @param {string} id @param {(aim: Aim, isKey: boolean) => Choice | null} choiceAt @returns {Sheet} */
  link(id, choiceAt) {
    return new Sheet(id, (aim, gesture) => {
      // A held page can still be looked into.
      if (gesture === "hover" && this.isHeld && id !== "elements") return;
      const choice = choiceAt(aim, gesture === "key");
      if (!choice) return;
      const old = this.choice;
      const isSame = old !== null && old.core === choice.core && old.slot === choice.slot;
      if (gesture === "click") this.isHeld = !(this.isHeld && isSame);
      this.choose(choice, id);
    }, () => this.light());
  }

  /** @param {Aim} aim @param {boolean} isKey @returns {Choice} */
  aimAtTensor(aim, isKey) {
    const { paging } = this.placement;
    const page = aim.row * paging.across + aim.column;
    const [row, column] = [aim.down, aim.across].map((part, i) =>
      within(BigInt(Math.floor(part * Number(paging.page[i]))), 0n, paging.page[i] - 1n));
    return pageChoice(this.placement, page, isKey ? undefined : { page, row, column });
  }

  /** @param {Aim} aim @returns {Choice | null} */
  aimAtCore({ row, column }) {
    const [left, top] = gridCorner(this.placement);
    const core = this.placement.grid.numbers.get(`${left + Number(column)},${top + Number(row)}`);
    return core === undefined ? null : { core };
  }

  /** @param {Aim} aim @returns {Choice | null} */
  aimAtElement({ row, column }) {
    const { page, placement } = this;
    const spot =
      placement.spec.isTiled ? { page, row, column } : { page, row: 0n, column: row * WRAP + column };
    return spot.column < placement.paging.page[1] ? pageChoice(placement, page, spot) : null;
  }

  /**
   * Starts on the first element that the spec asks for, if any.
   * @param {Placement} placement
   */
  show(placement) {
    this.placement = placement;
    this.page = 0n;
    this.root.classList.toggle("rows", !placement.spec.isTiled);
    this.root.classList.toggle("empty", placement.paging.count === 0n);
    for (const sheet of [this.tensor, this.buffer, this.cores, this.elements]) {
      sheet.origin = sheet.cursor = [0n, 0n];
    }
    const [spot] = placement.spots;
    this.isHeld = false;
    this.choice = spot ? pageChoice(placement, spot.page, spot) : null;
    byId("found", HTMLSpanElement).replaceChildren(...placement.spots.slice(0, 6).map((found, i) => {
      const button = element("button", { type: "button" }, shapeText(placement.spec.elements[i]));
      button.addEventListener("click", () => this.choose(pageChoice(placement, found.page, found)));
      return button;
    }), placement.spots.length > 6 ? "and more in the JSON" : "");
    this.redraw();
  }

  redraw() {
    this.tensor.show(tensorPlan(this.placement));
    this.buffer.show(bufferPlan(this.placement));
    this.cores.show(coresPlan(this.placement));
    this.showPage(this.page);
    this.choose(this.choice);
  }

  /** @param {bigint} page */
  showPage(page) {
    const { placement } = this;
    const isEmpty = placement.paging.count === 0n;
    this.page = page;
    byId("page-title", HTMLHeadingElement).textContent = isEmpty ? "No pages" : `Inside page ${page}`;
    const hue = isEmpty ? 0 : hueOf(placement.homeOf(page).core);
    this.elements.area.style.setProperty("--hue", `var(--hue-${hue})`);
    this.elements.show(elementsPlan(placement, page));
  }

  /** @param {Choice | null} choice @param {string} [source] the sheet under the pointer */
  choose(choice, source) {
    this.choice = choice;
    if (choice) this.reveal(choice, source);
    this.light();
  }

  /** @param {Choice} choice @param {string} [source] */
  reveal({ core, slot, page, spot }, source) {
    const { placement } = this;
    const { across } = placement.paging;
    const [x, y] = placement.grid.order[core];
    const [left, top] = gridCorner(placement);
    const shown = slot === undefined ? placement.pageAt(core, 0n) : page;
    if (typeof shown === "bigint") this.tensor.reveal([shown / across, shown % across]);
    if (page !== undefined && page !== this.page) this.showPage(page);
    if (spot) this.elements.reveal(this.cellOf(spot));
    const staysPut = source === "buffer" ? this.buffer.origin[1] : 0n;
    this.buffer.reveal([BigInt(core), slot === undefined ? staysPut : slot]);
    this.cores.reveal([BigInt(y - top), BigInt(x - left)]);
  }

  /** @param {import("./paging.js").Spot} spot @returns {bigint[]} its row and column among the elements */
  cellOf({ row, column }) {
    return this.placement.spec.isTiled ? [row, column] : [column / WRAP, column % WRAP];
  }

  light() {
    const { choice, placement } = this;
    const { core = -1, slot, page, spot } = choice || /** @type {Partial<Choice>} */ ({});
    const isWholeCore = choice !== null && slot === undefined;
    /** @type {(node: Element) => boolean} */
    const isOnCore = (node) => node.getAttribute("data-core") === `${core}`;
    const [spotRow, spotColumn] = spot ? this.cellOf(spot) : [];
    this.root.classList.toggle("by-core", isWholeCore);
    this.tensor.mark("lit", (row, column, node) =>
      (isWholeCore ? isOnCore(node) : row * placement.paging.across + column === page));
    this.buffer.mark("lit", (_, column, node) =>
      isOnCore(node) && (isWholeCore || column === slot || column < 0n));
    this.cores.mark("lit", (_row, _column, node) => isOnCore(node));
    this.elements.mark("lit", (row, column) => row === spotRow && column === spotColumn);
    spreadBatches(placement, this.tensor);

    const cell = spot && this.tensor.area.querySelector(".lit");
    this.marker.remove();
    if (spot && cell) {
      [this.marker.style.top, this.marker.style.left] = [spot.row, spot.column].map((at, i) =>
        `${(100 * (Number(at) + 0.5)) / Number(placement.paging.page[i])}%`);
      cell.append(this.marker);
    }
    const readout = byId("readout", HTMLOutputElement);
    readout.textContent = choice ? describeChoice(placement, choice) : HINT;
    readout.classList.toggle("muted", !choice);
    byId("held", HTMLSpanElement).hidden = !this.isHeld;
  }
}
