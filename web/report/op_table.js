// The op table: sorts, pages and chooses among the ops that it is given.
import { byId, element, grouped } from "../common/dom.js";
import { fixed } from "./units.js";

/**
 * @typedef {import("./data.js").Op} Op
 * @typedef {{title: string, of: (op: Op) => string | number | null, digits?: number}} Column
 *   One without digits holds text.
 */

const PAGE_ROWS = 100;

/** @param {number | null} ns */
const inMicroseconds = (ns) => (ns === null ? null : ns / 1000);

/** @type {Column} */
const ROW_COLUMN = { title: "Row", of: (op) => op.rowNumber, digits: 0 };

/** @type {Column[]} */
const OP_COLUMNS = [
  { title: "Op id", of: (op) => op.id, digits: 0 },
  { title: "Op", of: (op) => op.label + (op.replay === 0 ? "" : ` (replay ${op.replay})`) },
  { title: "Share", of: (op) => op.ns, digits: 1 },
  { title: "Time \u00b5s", of: (op) => inMicroseconds(op.ns), digits: 1 },
  { title: "Gap \u00b5s", of: (op) => inMicroseconds(op.gapNs), digits: 1 },
  { title: "Host \u00b5s", of: (op) => inMicroseconds(op.hostNs), digits: 1 },
  { title: "Device", of: (op) => op.device, digits: 0 },
  { title: "Cores", of: (op) => op.cores, digits: 0 },
  { title: "DRAM %", of: (op) => op.dram, digits: 1 },
  { title: "FLOPs %", of: (op) => op.flops, digits: 1 },
  { title: "Bound", of: (op) => op.bound },
  { title: "Findings", of: (op) => op.findings },
  ROW_COLUMN,
];

export class OpTable {
  /**
   * @param {(row: number) => void} onChoose
   * @param {boolean} hasHarts
   */
  constructor(onChoose, hasHarts) {
    this.table = byId("op-table", HTMLTableElement);
    this.onChoose = onChoose;
    /** @type {Op[]} */
    this.ops = [];
    /** @type {Op[]} */
    this.chosen = [];
    /** @type {(op: Op) => number} */
    this.hueOf = () => 0;
    this.totalNs = 0;
    this.page = 0;
    /** @type {Column | null} with none, ops are in the order that they ran */
    this.sortColumn = null;
    this.sortSign = 1;
    this.headings = OP_COLUMNS.map((column) => {
      const title = hasHarts && column.title === "Cores" ? "Harts" : column.title;
      const button = element("button", { type: "button" }, title);
      button.addEventListener("click", () => this.sortBy(column));
      return element("th", { scope: "col", class: column.digits === undefined ? "text" : "" }, button);
    });
    this.table.tHead?.append(element("tr", {}, ...this.headings));
    byId("earlier", HTMLButtonElement).addEventListener("click", () => this.turnTo(this.page - 1));
    byId("later", HTMLButtonElement).addEventListener("click", () => this.turnTo(this.page + 1));
  }

  /**
   * @param {Op[]} ops
   * @param {(op: Op) => number} hueOf
   */
  show(ops, hueOf) {
    this.hueOf = hueOf;
    this.totalNs = ops.reduce((sum, op) => sum + (op.ns ?? 0), 0);
    const keyed = ops.map((op) => ({ op, key: this.sortColumn?.of(op) ?? "" }));
    // Blanks go last, whichever way it is sorted.
    keyed.sort((a, b) => Number(a.key === "") - Number(b.key === "") ||
      (a.key < b.key ? -1 : Number(a.key > b.key)) * this.sortSign || a.op.row - b.op.row);
    this.ops = keyed.map(({ op }) => op);
    this.headings.forEach((heading, i) => {
      const order = this.sortSign > 0 ? "ascending" : "descending";
      heading.setAttribute("aria-sort", OP_COLUMNS[i] === this.sortColumn ? order : "none");
    });
    this.turnTo(0);
  }

  /** @param {Column} column */
  sortBy(column) {
    const firstSign = column.digits === 1 ? -1 : 1;
    this.sortSign = column === this.sortColumn ? -this.sortSign : firstSign;
    this.sortColumn = column;
    this.show(this.ops, this.hueOf);
  }

  /** @param {Op[]} rows the chosen op's */
  mark(rows) {
    this.chosen = rows;
    const lines = [...this.table.tBodies[0].rows];
    const current = lines.filter((line) => rows.some((op) => `${op.row}` === line.dataset.row));
    for (const line of lines) {
      line.tabIndex = line === (current[0] ?? lines[0]) ? 0 : -1;
      if (current.includes(line)) line.setAttribute("aria-current", "true");
      else line.removeAttribute("aria-current");
    }
  }

  /** @param {number} page */
  turnTo(page) {
    const pages = Math.ceil(this.ops.length / PAGE_ROWS);
    this.page = page;
    const first = page * PAGE_ROWS;
    this.table.tBodies[0].replaceChildren(
      ...this.ops.slice(first, first + PAGE_ROWS).map((op, i) => this.line(op, first + i)));
    byId("op-scroll", HTMLElement).scrollTop = 0;
    byId("pager", HTMLElement).hidden = pages <= 1;
    byId("page-number", HTMLElement).textContent = `Page ${grouped(page + 1)} of ${grouped(pages)}`;
    byId("earlier", HTMLButtonElement).disabled = page === 0;
    byId("later", HTMLButtonElement).disabled = page + 1 >= pages;
    this.mark(this.chosen);
  }

  /** @param {number} place */
  moveTo(place) {
    if (place < 0 || place >= this.ops.length) return;
    if (Math.floor(place / PAGE_ROWS) !== this.page) this.turnTo(Math.floor(place / PAGE_ROWS));
    this.onChoose(this.ops[place].row);
    this.table.tBodies[0].rows[place % PAGE_ROWS].focus();
  }

  /**
   * @param {Op} op
   * @param {number} place
   */
  line(op, place) {
    const cells = OP_COLUMNS.map((column) => this.cell(op, column));
    const line = element("tr", { "data-row": `${op.row}` }, ...cells);
    line.addEventListener("click", () => this.moveTo(place));
    line.addEventListener("keydown", (event) => {
      const target = { ArrowUp: place - 1, ArrowDown: place + 1, Enter: place, " ": place, Home: 0,
        End: this.ops.length - 1 }[event.key];
      if (target === undefined) return;
      event.preventDefault();
      this.moveTo(target);
    });
    return line;
  }

  /**
   * @param {Op} op
   * @param {Column} column
   */
  cell(op, column) {
    const value = column.of(op);
    if (typeof value === "string") {
      return element("td", { class: column.title === "Findings" ? "text error" : "text", title: value }, value);
    }
    if (column.title === "Op id" || column === ROW_COLUMN) return element("td", {}, `${value ?? ""}`);
    if (column.title !== "Share" || value === null) return element("td", {}, fixed(value, column.digits ?? 0));
    const share = this.totalNs > 0 ? (100 * value) / this.totalNs : 0;
    return element("td", { class: "share", style: `--share: ${share}%; --hue: var(--hue-${this.hueOf(op)})` },
      element("span", {}, `${fixed(share, 1)}%`));
  }
}
