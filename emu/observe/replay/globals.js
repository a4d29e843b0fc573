/* A map of each global array that flows into shared memory, and of the part that is there now. */

const MOST_MAPS = 4;

/** @param {Inflow} inflow The indices of its elements. */
function elementsOf({array, offset, size}) {
  const unit = recording.globals[array].elementSize, first = Math.floor(offset / unit);
  return Array.from({length: Math.ceil((offset + size) / unit) - first}, (_, at) => first + at);
}

/** @param {number} array */
function globalName(array) {
  return recording.globals[array].name ?? `(global array ${array + 1})`;
}

/** @param {number} array @param {number} index */
function globalElement(array, index) {
  const {columns} = recording.globals[array];
  return globalName(array) + (columns ? `[${Math.floor(index / columns)}][${index % columns}]` : `[${index}]`);
}

/**
 * Each run of consecutive numbers, as its first and its last.
 * @param {number[]} numbers
 */
function runsOf(numbers) {
  /** @type {number[][]} */
  const runs = [];
  for (const number of [...new Set(numbers)].sort((a, b) => a - b)) {
    if (runs.at(-1)?.[1] === number - 1) runs[runs.length - 1][1] = number;
    else runs.push([number, number]);
  }
  return runs;
}

class GlobalMap {
  canvas = document.createElement("canvas");
  /** The elements that the block loads at some time, drawn once for each size of the window. */
  background = document.createElement("canvas");

  /**
   * What is on the canvas, and how many of those are moving.
   * @type {Inflow[]}
   */
  drawn = [];
  drawnMoving = -1;

  /** @param {number} array @param {Inflow[]} own */
  constructor(array, own) {
    const {size, elementSize} = recording.globals[array];
    this.array = array;
    this.own = own;
    this.length = Math.ceil(size / elementSize);
    this.columns = recording.globals[array].columns || this.guessColumns();
    this.rows = Math.ceil(this.length / this.columns);
    const shape = [counted(this.length, "element"), this.rows > 1 ? `drawn ${this.columns} wide` : ""];
    byId("globals").append(element("figure", "", element("figcaption", "",
      element("b", "", globalName(array)), ...["global memory", ...shape].map(text => element("p", "", text))), this.canvas));
  }

  /** A kernel sees no shape, but the rows of its first tile lie one row of the matrix apart. */
  guessColumns() {
    const end = barriers[countUpTo(barriers, this.own[0].step)] ?? steps.length;
    const runs = runsOf(this.own.filter(each => each.step < end).flatMap(elementsOf));
    const gaps = runs.slice(1).map(([first], at) => first - runs[at][0]).sort((a, b) => a - b);
    const pitch = gaps[gaps.length >> 1];
    if (pitch >= 8 && this.length >= 2 * pitch) return pitch;
    return Math.min(this.length, Math.max(32, 2 ** Math.ceil(Math.log2(this.length) / 2)));
  }

  layOut() {
    const {clientWidth: width, clientHeight: height} = this.canvas;
    const pen = freshPen(this.background, width, height);
    pen.fillStyle = colours.panel;
    pen.fillRect(0, 0, width, height);
    this.paint(pen, this.own, "rule");
    this.drawnMoving = -1;
  }

  /** @param {CanvasRenderingContext2D} pen @param {Inflow[]} list @param {string} colour */
  paint(pen, list, colour) {
    const width = this.canvas.clientWidth / this.columns, height = this.canvas.clientHeight / this.rows;
    pen.fillStyle = colours[colour];
    for (const index of list.filter(each => each.array === this.array).flatMap(elementsOf)) {
      pen.fillRect(Math.floor(index % this.columns * width), Math.floor(Math.floor(index / this.columns) * height),
        Math.max(2, Math.ceil(width)), Math.max(2, Math.ceil(height)));
    }
  }

  /** @param {Inflow[]} held @param {Inflow[]} moving */
  draw(held, moving) {
    const all = [...held, ...moving], isSame = (/** @type {Inflow} */ each, /** @type {number} */ at) => each === this.drawn[at];
    if (moving.length === this.drawnMoving && all.length === this.drawn.length && all.every(isSame)) return;
    this.drawn = all;
    this.drawnMoving = moving.length;
    const {clientWidth: width, clientHeight: height} = this.canvas;
    const pen = freshPen(this.canvas, width, height);
    pen.drawImage(this.background, 0, 0, width, height);
    this.paint(pen, held, "write");
    this.paint(pen, moving, "ink");
  }
}

const globalMaps = recording.globals
  .map((_, array) => [...inflows.values()].flat().filter(each => each.array === array))
  .filter(own => own.length)
  .slice(0, MOST_MAPS)
  .map(own => new GlobalMap(own[0].array, own));

/** @param {number[]} list Of steps. */
function inflowsOf(list) {
  return list.flatMap(at => inflows.get(at) ?? []);
}

/** @param {number} now */
function showGlobals(now) {
  if (!byId("globals").clientHeight) return;
  const writers = grids.flatMap(grid => grid.touches.map((_, cell) => sequence.writerOf(grid, cell, now)));
  const held = inflowsOf(writers), moving = inflowsOf(sequence.lanesAt(now));
  for (const map of globalMaps) map.draw(held, moving);
}

/**
 * The index in global memory that a cell's value comes from, or "".
 * @param {Grid} grid
 * @param {number} cell
 * @param {number} writer
 */
function originOf(grid, cell, writer) {
  const inflow = inflows.get(writer)?.[0];
  if (!inflow) return "";
  const within = inflow.isCopy ? Math.max(0, grid.offsetOf(cell) - steps[writer].offset) : 0;
  return String(Math.floor((inflow.offset + within) / recording.globals[inflow.array].elementSize));
}
