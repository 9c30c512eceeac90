// A table of any size, of which only the part that fits is built. It follows the pointer and the keyboard,
// and has a small map of the whole when a part is left out.
import { byId, element } from "../common/dom.js";
import { HUES, themeColour } from "../common/theme.js";
import { amount, digits, divideUp, lesser, within } from "./shape.js";

/**
 * Pairs are [down, across].
 * @typedef {object} SheetPlan
 * @property {bigint[]} size in cells
 * @property {string[]} nouns what a row and a column are called
 * @property {number[]} least a cell's size, in pixels
 * @property {number[]} most
 * @property {number} [aspect] a cell's height over its width, kept where there is room
 * @property {number[]} [margin] pixels above and to the left, for the headings
 * @property {number} [spare] pixels below
 * @property {(row: bigint, column: bigint) => HTMLElement} cell
 * @property {(row: bigint) => HTMLElement} [rowHeading]
 * @property {(column: bigint) => HTMLElement} [columnHeading]
 * @property {(row: bigint, column: bigint) => number | null} [hue] for the small map
 */
/** @typedef {"hover" | "click" | "key"} Gesture */
/** @typedef {{row: bigint, column: bigint, down: number, across: number}} Aim -1 is the row's heading */

const MAP_PIXELS = [52, 104];
const LEAST_FRAME_PIXELS = 8;

/** @param {number} pixels @param {HTMLElement} node @param {string} property */
const setPixels = (pixels, node, property) => node.style.setProperty(property, `${pixels}px`);

/** @param {HTMLElement} node @param {number[]} box top, left, height and width @returns {HTMLElement} */
function placed(node, box) {
  ["top", "left", "height", "width"].forEach((property, i) => setPixels(box[i], node, property));
  return node;
}

export class Sheet {
  /**
   * @param {string} id
   * @param {(aim: Aim, gesture: Gesture) => void} onAim
   * @param {() => void} onPan
   */
  constructor(id, onAim, onPan) {
    this.area = byId(id, HTMLDivElement);
    this.map = element("canvas", { "height": `${MAP_PIXELS[0]}`, "width": `${MAP_PIXELS[1]}` });
    this.frame = element("i");
    this.mapBox = element("div", { "class": "map", "aria-hidden": "true" }, this.map, this.frame);
    this.note = element("p", { id: `${id}-note` });
    this.footer = element("footer", { hidden: "" }, this.mapBox, this.note);
    this.area.after(this.footer);
    /** @type {SheetPlan | null} */
    this.plan = null;
    this.origin = [0n, 0n];
    this.cursor = [0n, 0n];
    this.shown = [0n, 0n];
    this.pixels = [0, 0];
    /** @type {Map<Element, bigint[]>} the row and column of each node that can be aimed at */
    this.cells = new Map();
    this.onAim = onAim;
    this.onPan = onPan;
    this.area.addEventListener("pointermove", (event) => this.aim(event, "hover"));
    this.area.addEventListener("click", (event) => this.aim(event, "click"));
    this.area.addEventListener("keydown", (event) => this.press(event));
    this.mapBox.addEventListener("pointerdown", (event) => {
      this.mapBox.setPointerCapture(event.pointerId);
      this.drag(event);
    });
    this.mapBox.addEventListener("pointermove", (event) => event.buttons === 1 && this.drag(event));
  }

  /** @param {SheetPlan} plan */
  show(plan) {
    this.plan = plan;
    this.footer.hidden = true;
    this.fit(plan);
    if (!plan.size.includes(0n) && this.shown.some((count, i) => count < plan.size[i])) {
      this.footer.hidden = false;
      this.mapBox.hidden = !plan.hue;
      this.fit(plan);
      this.paintMap();
    }
    this.cursor = this.cursor.map((at, i) => within(at, 0n, plan.size[i] - 1n));
    this.moveTo(this.origin);
  }

  /** @param {SheetPlan} plan */
  fit({ size, least, most, aspect, margin = [0, 0], spare = 0 }) {
    const room = [this.area.clientHeight - margin[0] - spare, this.area.clientWidth - margin[1]];
    this.shown = size.map((count, i) => lesser(count, BigInt(Math.max(1, Math.floor(room[i] / least[i])))));
    let [height, width] = room.map((pixels, i) => Math.min(most[i], pixels / Number(this.shown[i])));
    if (aspect) [height, width] = [Math.min(height, width * aspect), Math.min(width, height / aspect)];
    this.pixels = [height, width].map((pixels, i) => Math.max(least[i], Math.floor(pixels)));
  }

  /** @param {bigint[]} origin */
  moveTo(origin) {
    if (!this.plan) return;
    const { size, cell, rowHeading, columnHeading, margin = [0, 0] } = this.plan;
    this.origin = origin.map((at, i) => within(at, 0n, size[i] - this.shown[i]));
    const [rows, columns] = this.shown.map((count, i) =>
      Array.from({ length: Number(count) }, (_, step) => this.origin[i] + BigInt(step)));
    const [height, width] = this.pixels;
    this.cells.clear();
    rows.forEach((row, y) => {
      const top = margin[0] + y * height;
      if (rowHeading) this.cells.set(placed(rowHeading(row), [top, 0, height, margin[1]]), [row, -1n]);
      columns.forEach((column, x) => {
        this.cells.set(placed(cell(row, column), [top, margin[1] + x * width, height, width]), [row, column]);
      });
    });
    const headings = columnHeading ? columns.map((column, x) =>
      placed(columnHeading(column), [0, margin[1] + x * width, margin[0], width])) : [];
    this.area.replaceChildren(...headings, ...this.cells.keys());
    if (!this.footer.hidden) this.describe(this.plan);
  }

  /**
   * Says what is left out.
   * @param {SheetPlan} plan
   */
  describe({ size, nouns, hue }) {
    const parts = size.flatMap((count, i) => (this.shown[i] === count ? [] : [`${nouns[i]}s ` +
      `${digits(this.origin[i])} to ${digits(this.origin[i] + this.shown[i] - 1n)} of ${digits(count)}`]));
    const each = size.map((count, i) => divideUp(count, BigInt(MAP_PIXELS[i])));
    const sampling = each[0] * each[1] > 1n
      ? ` Each dot samples one of up to ${amount(each[0] * each[1], "cell")}.` : "";
    this.note.textContent = `Showing ${parts.join(", ")}.${hue ? ` Drag the map to move.${sampling}` : ""}`;
    /** @type {(counts: bigint[]) => number[]} */
    const scaled = (counts) => counts.map((count, i) => (MAP_PIXELS[i] * Number(count)) / Number(size[i]));
    const sides = scaled(this.shown).map((pixels) => Math.max(pixels, LEAST_FRAME_PIXELS));
    const corner = scaled(this.origin).map((pixels, i) => Math.min(pixels, MAP_PIXELS[i] - sides[i]));
    placed(this.frame, [...corner, ...sides]);
  }

  paintMap() {
    const context = this.map.getContext("2d");
    if (!context || !this.plan || !this.plan.hue || this.footer.hidden) return;
    const { size, hue } = this.plan;
    const colours = Array.from({ length: HUES }, (_, i) => themeColour(`hue-${i}`));
    const blank = themeColour("faint");
    const [rows, columns] = MAP_PIXELS.map((pixels, i) =>
      Array.from({ length: pixels }, (_, at) => (BigInt(at) * size[i]) / BigInt(pixels)));
    rows.forEach((row, y) => columns.forEach((column, x) => {
      const found = hue(row, column);
      context.fillStyle = found === null ? blank : colours[found];
      context.fillRect(x, y, 1, 1);
    }));
  }

  /**
   * Brings a cell into view, and starts the keyboard from there.
   * @param {bigint[]} cell
   */
  reveal(cell) {
    this.cursor = cell;
    const origin = this.origin.map((at, i) => within(at, cell[i] - this.shown[i] + 1n, cell[i]));
    if (origin.some((at, i) => at !== this.origin[i])) this.moveTo(origin);
  }

  /** @param {string} name a class @param {(row: bigint, column: bigint, node: Element) => boolean} has */
  mark(name, has) {
    for (const [node, [row, column]] of this.cells) node.classList.toggle(name, has(row, column, node));
  }

  /** @param {MouseEvent} event @param {Gesture} gesture */
  aim(event, gesture) {
    const node = event.target instanceof Element && event.target.closest(".sheet > *");
    const cell = node && this.cells.get(node);
    if (!node || !cell) return;
    const box = node.getBoundingClientRect();
    const [down, across] = [(event.clientY - box.top) / box.height, (event.clientX - box.left) / box.width];
    this.onAim({ row: cell[0], column: cell[1], down, across }, gesture);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (!this.plan || this.plan.size.includes(0n) || event.altKey || event.metaKey) return;
    const { size } = this.plan;
    const [down, across] = event.shiftKey ? this.shown : [1n, 1n];
    /** @type {Record<string, bigint[] | undefined>} */
    const moves = {
      ArrowUp: [-down, 0n], ArrowDown: [down, 0n], ArrowLeft: [0n, -across], ArrowRight: [0n, across],
      PageUp: [-this.shown[0], 0n], PageDown: [this.shown[0], 0n], Home: [-size[0], -size[1]], End: size,
      Enter: [0n, 0n],
    };
    const move = moves[event.key];
    if (!move) return;
    event.preventDefault();
    this.reveal(this.cursor.map((at, i) => within(at + move[i], 0n, size[i] - 1n)));
    this.onAim({ row: this.cursor[0], column: this.cursor[1], down: 0, across: 0 }, "key");
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (!this.plan) return;
    const box = this.map.getBoundingClientRect();
    const parts = [(event.clientY - box.top) / box.height, (event.clientX - box.left) / box.width];
    this.moveTo(this.plan.size.map((count, i) =>
      BigInt(Math.floor(Number(count) * parts[i])) - this.shown[i] / 2n));
    this.cursor = this.origin;
    this.onPan();
  }
}
