// Reads the flags of `opstamp shard` from text, as host/base/tensor/spec_flags.cpp does, and writes them back.
import { InvalidSpec, digits, greater } from "./shape.js";

/** @typedef {import("./shape.js").Shape} Shape */
/** @typedef {Record<string, string>} Flags by name, without dashes; semicolons part one that repeats */
/**
 * @typedef {object} Spec
 * @property {Shape} shape
 * @property {string} dtype
 * @property {boolean} isTiled
 * @property {Shape} tile
 * @property {string} scheme
 * @property {number[][]} grid rectangles [x0, y0, x1, y1], corners included
 * @property {string} orientation
 * @property {Shape | null} shardShape
 * @property {string} shardAlign
 * @property {string} distribution
 * @property {bigint[]} dims
 * @property {bigint} alignmentBytes
 * @property {Shape[]} elements
 */

/** @type {Flags} */
export const DEFAULT_FLAGS = {
  "shape": "", "dtype": "int32", "layout": "tile", "tile": "32x32", "scheme": "interleaved", "grid": "",
  "rectangle": "", "orientation": "row_major", "shard-shape": "", "shard-align": "none",
  "distribution": "round_robin", "dims": "", "memory-alignment": "16", "element": "",
};

/** @type {(flag: string, reason: string, name?: string) => InvalidSpec} */
const badFlag = (flag, reason, name = "bad_spec") => new InvalidSpec(name, `--${flag}: ${reason}`);

/** @type {(text: string) => string} */
const excerpt = (text) => `"${text.slice(0, 60)}${text.length > 60 ? "..." : ""}"`;

/** @type {(text: string) => string[]} */
const repeats = (text) => text.split(";").map((part) => part.trim()).filter((part) => part !== "");

/** @param {string} flag @param {string} text @returns {bigint} */
function flagNumber(flag, text) {
  const isSigned = flag === "dims";
  if (!(isSigned ? /^-?\d+$/ : /^\d+$/).test(text)) {
    throw badFlag(flag, `${excerpt(text)} is not a whole number${isSigned ? "" : " of 0 or more"}`);
  }
  const number = BigInt(text);
  if (number !== (isSigned ? BigInt.asIntN(64, number) : BigInt.asUintN(64, number))) {
    throw badFlag(flag, `${excerpt(text)} does not fit in 64 bits`, "too_large");
  }
  return number;
}

/**
 * Takes 2x3, 2,3, [2, 3], (2, 3) and (2,).
 * @param {string} flag @param {string} text @returns {Shape}
 */
function flagNumbers(flag, text) {
  if (/^(\[.*\]|\(.*\))$/.test(text)) {
    text = text.slice(1, -1).trim();
    if (text === "") return [];
    text = text.replace(/,$/, "");
  }
  if (text.includes(",") && /x/i.test(text)) {
    throw badFlag(flag, `${excerpt(text)} mixes x and commas; write it as 1024x64 or 1024,64`);
  }
  return text.split(/[x,]/i).map((entry) => {
    if (entry.trim() === "") throw badFlag(flag, `${excerpt(text)} lacks a number`);
    return flagNumber(flag, entry.trim());
  });
}

/** @param {string} text @returns {Shape} */
function readTile(text) {
  const tile = flagNumbers("tile", text);
  if (tile.length !== 2) throw badFlag("tile", "a tile is two numbers: its height and its width", "bad_tile");
  if ([1n, 2n, 4n, 8n, 16n, 32n].includes(tile[0]) && [16n, 32n].includes(tile[1])) return tile;
  throw new InvalidSpec("bad_tile",
    `there is no ${tile.join("x")} tile; a tile is 1, 2, 4, 8, 16 or 32 high, and 16 or 32 wide`);
}

/** @param {string} flag @param {Shape} corners @returns {number[]} */
function toRectangle(flag, corners) {
  if (corners.length !== 4) throw badFlag(flag, "a rectangle is four numbers: x0, y0, x1 and y1", "bad_grid");
  const most = corners.reduce(greater);
  if (most > 65535n) throw badFlag(flag, `the coordinate ${most} passes the limit of 65535`, "too_large");
  return corners.map(Number);
}

/** @param {Flags} flags @returns {number[][]} */
function readGrid(flags) {
  const grid = [];
  if (flags.grid) {
    const sides = flagNumbers("grid", flags.grid);
    if (sides.length !== 2 || sides.includes(0n)) {
      throw badFlag("grid", `${excerpt(flags.grid)} is not a width and a height in cores, such as 3x2`,
        "bad_grid");
    }
    grid.push(toRectangle("grid", [0n, 0n, sides[0] - 1n, sides[1] - 1n]));
  }
  for (const text of repeats(flags.rectangle)) {
    grid.push(toRectangle("rectangle", flagNumbers("rectangle", text)));
  }
  return grid.length > 0 ? grid : [[0, 0, 0, 0]];
}

/** @param {string} text @returns {bigint} */
function readAlignment(text) {
  const bytes = flagNumber("memory-alignment", text);
  if (bytes <= 0xffffffffn) return bytes;
  throw badFlag("memory-alignment", `${digits(bytes)} passes the limit of 4,294,967,295`, "too_large");
}

/**
 * Throws InvalidSpec. The fields are read in the order in which their errors take precedence.
 * @param {Flags} flags all of them, without spaces at either end @returns {Spec}
 */
export function readSpec(flags) {
  if (!flags.shape) throw badFlag("shape", "give a shape, such as 96x96");
  return {
    tile: readTile(flags.tile),
    dtype: flags.dtype,
    isTiled: flags.layout === "tile",
    scheme: flags.scheme,
    orientation: flags.orientation,
    shardAlign: flags["shard-align"],
    distribution: flags.distribution,
    grid: readGrid(flags),
    shape: flagNumbers("shape", flags.shape),
    shardShape: flags["shard-shape"] ? flagNumbers("shard-shape", flags["shard-shape"]) : null,
    dims: flags.dims ? flagNumbers("dims", flags.dims) : [],
    alignmentBytes: readAlignment(flags["memory-alignment"]),
    elements: repeats(flags.element).map((text) => flagNumbers("element", text)),
  };
}

/**
 * The flags that this layout and scheme never read.
 * @param {Flags} flags @returns {string[]}
 */
export function unreadFlags(flags) {
  const isAcross = flags.scheme.startsWith("across");
  return [
    ...(flags.layout === "tile" ? [] : ["tile"]),
    ...(isAcross || flags.scheme === "interleaved" ? ["shard-shape"] : []),
    ...(flags.scheme === "nd" ? [] : ["shard-align", "distribution"]),
    ...(isAcross ? [] : ["dims"]),
  ];
}

/**
 * For a POSIX shell.
 * @param {Flags} flags @returns {string}
 */
export function commandOf(flags) {
  const words = ["opstamp shard"];
  for (const [flag, text] of Object.entries(flags)) {
    if (text === DEFAULT_FLAGS[flag]) continue;
    for (const value of flag === "rectangle" || flag === "element" ? repeats(text) : [text]) {
      words.push(`--${flag}`, /^[\w,-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`);
    }
  }
  return words.join(" ");
}
