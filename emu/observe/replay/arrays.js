/* Drawing the grids. One canvas lies under a scrolling box, which holds the outlines. A cell is
 * drawn only if it is in view, and has changed. */

/** @param {string} name Of a variable in page.css. */
function style(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

const colours = Object.fromEntries(
  ["ink", "faint", "rule", "panel", "write", "write-mark", "read", "read-mark", "uninit", "race",
    "clash", "unwritten"].map(name => [name, style(name)]));
const MONO = style("mono");

function rem() {
  return parseFloat(getComputedStyle(document.documentElement).fontSize);
}

/**
 * Clears a canvas, and gives it as many pixels as the screen has there.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function freshPen(canvas, width, height) {
  canvas.width = Math.max(1, width * devicePixelRatio);
  canvas.height = Math.max(1, height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  return pen;
}

/**
 * What has happened to a cell between two frames.
 * @param {ReturnType<Sequence["history"]>} history
 * @param {number} after
 * @param {number} now
 */
function activity({touches, frames}, after, now) {
  const seen = {read: false, written: false, flags: 0};
  for (let i = countUpTo(frames, now); i-- > 0 && frames[i] > after;) {
    const step = steps[touches[i]];
    seen.read ||= step.kind !== WRITE;
    seen.written ||= step.kind !== READ;
    seen.flags |= sequence.flagsOf(touches[i]);
  }
  return seen;
}

/**
 * @typedef {object} Look
 * @property {string} shown What the cells show: "values", "banks" or "origins".
 * @property {string} format Of values; see Grid.textAt.
 */

/** @param {Grid} grid @param {number} cell @param {number} writer @param {Look} look @param {number} digits */
function cellText(grid, cell, writer, {shown, format}, digits) {
  if (shown === "banks") return String(bankOf(grid.offsetOf(cell)));
  return shown === "origins" && writer >= 0 ? originOf(grid, cell, writer) : grid.textAt(cell, writer, format, digits);
}

/**
 * @typedef {object} Placement
 * @property {Grid} grid
 * @property {number} start Where its heading starts.
 * @property {number} left Its first cell's corner.
 * @property {number} top
 * @property {number} width Of a cell.
 * @property {number} height
 * @property {number} letters That most values need.
 * @property {Map<number, number>} drawn A code for what each cell on the canvas shows.
 */

const SMALLEST_FONT = 7, LETTER_WIDTH = 0.62;

class ArrayView {
  canvas = /** @type {HTMLCanvasElement} */ (byId("cells"));
  scroller = byId("scroller");
  zoom = 1;
  rem = rem();
  /** @type {Placement[]} */
  placements = [];
  pen = freshPen(this.canvas, 1, 1);
  /** The scrolling and the format that the canvas was drawn with. */
  drawnWith = "";
  /**
   * The characters that most cells of each grid need.
   * @type {number[]}
   */
  lengths = [];

  /**
   * Places the grids in bands of `across`. The room is the size that a cell could have, up to the
   * size beyond which more would not help.
   * @param {number} across
   */
  arrange(across) {
    const unit = this.rem, box = byId("memory"), heading = 2.5 * unit;
    const span = (box.clientWidth - unit) / across;
    const bands = Array.from({length: Math.ceil(grids.length / across)},
      (_, band) => grids.slice(band * across, (band + 1) * across));
    const rows = bands.map(band => Math.max(...band.map(grid => grid.rows)));
    const share = (box.clientHeight - heading * bands.length - unit / 2) / rows.reduce((a, b) => a + b, 0);
    // What has to scroll anyway may as well be legible.
    const height = Math.floor(this.zoom * (share < 0.55 * unit ? unit : Math.min(3 * unit, share)));
    let bottom = 0, room = Math.min(share, 1.5 * unit);
    const placements = bands.flatMap((band, at) => {
      const top = Math.round(bottom + heading);
      let start = 0;
      bottom = top + rows[at] * height;
      return band.map(grid => {
        const margin = (1 + 0.45 * Math.max(3, grid.rowLabel(grid.rows - 1).length)) * unit;
        const fit = (span - margin) / grid.columns, left = Math.round(start + margin);
        const width = Math.floor(this.zoom * Math.min(5.5 * unit, Math.max(0.55 * unit, fit)));
        const letters = Math.max(2, Math.min(6, this.lengths[grids.indexOf(grid)]));
        room = Math.min(room, fit / (0.55 * letters));
        start = Math.max(start + span, left + grid.columns * width);
        return {grid, start: left - margin, left, top, width, height, letters, drawn: new Map()};
      });
    });
    return {placements, bottom, room};
  }

  /** @param {string} shown */
  layOut(shown) {
    const longestIndex = Math.max(1, ...globalMaps.map(map => String(map.length - 1).length));
    this.lengths = grids.map(grid => shown === "banks" ? 2 : shown === "origins" ? longestIndex : grid.typicalLength());
    this.rem = rem();
    const {placements, bottom} = [1, 2, 3].map(across => this.arrange(across))
      .reduce((best, other) => other.room > best.room ? other : best);
    const right = Math.max(0, ...placements.map(each => each.left + each.grid.columns * each.width));
    this.placements = placements;
    this.drawnWith = "";
    Object.assign(byId("extent").style, {width: `${right + 4}px`, height: `${bottom + 4}px`});
  }

  /** @param {Placement} place @param {number} cell */
  corner(place, cell) {
    return [place.left + cell % place.grid.columns * place.width,
      place.top + Math.floor(cell / place.grid.columns) * place.height];
  }

  /** @param {MouseEvent} event @returns {?Cell} */
  cellUnder(event) {
    const box = this.scroller.getBoundingClientRect();
    const x = event.clientX - box.left + this.scroller.scrollLeft;
    const y = event.clientY - box.top + this.scroller.scrollTop;
    for (const {grid, left, top, width, height} of this.placements) {
      const column = Math.floor((x - left) / width), row = Math.floor((y - top) / height);
      const cell = row * grid.columns + column;
      if (column >= 0 && column < grid.columns && row >= 0 && cell < grid.count) return {grid, cell};
    }
    return null;
  }

  /** @param {Cell} target */
  reveal({grid, cell}) {
    const place = this.placements[grids.indexOf(grid)], box = this.scroller;
    const [x, y] = this.corner(place, cell);
    const lowest = y + 1.2 * place.height - box.clientHeight, highest = y - 2.5 * this.rem;
    box.scrollTop = Math.min(highest, Math.max(lowest, box.scrollTop));
    if (x < box.scrollLeft || x + place.width > box.scrollLeft + box.clientWidth)
      box.scrollLeft = x - box.clientWidth / 2;
  }

  /** @param {number} now @param {number} focus @param {?Cell} chosen @param {Look} look */
  draw(now, focus, chosen, look) {
    const view = `${this.scroller.scrollLeft} ${this.scroller.scrollTop} ${look.shown} ${look.format}`;
    if (view !== this.drawnWith) this.drawLabels();
    this.drawnWith = view;
    for (const place of this.placements) this.drawGrid(place, now, look);
    const lanes = sequence.lanesAt(now).map(at => steps[at]);
    byId("extent").replaceChildren(
      ...lanes.flatMap(lane => this.outlines(cellOf(lane), "lane", lane.size)),
      ...requestOf(focus).flatMap(lane => lane.flags & CLASHES ? this.outlines(cellOf(lane), "clash") : []),
      ...this.outlines(cellOf(steps[focus]), "current", steps[focus]?.size), ...this.outlines(chosen, "chosen"));
  }

  /** Starts afresh, with no cell drawn. */
  drawLabels() {
    const pen = this.pen = freshPen(this.canvas, this.canvas.clientWidth, this.canvas.clientHeight);
    pen.translate(-this.scroller.scrollLeft, -this.scroller.scrollTop);
    pen.font = `${this.rem}px ${MONO}`;
    if (!grids.length) pen.fillText("This kernel has no shared memory; --trace-kernel chooses another.", this.rem, 2 * this.rem);
    for (const place of this.placements) {
      const {grid, left, top, height} = place, {firstRow, endRow} = this.inView(place);
      const every = Math.ceil(0.75 * this.rem / height);
      place.drawn.clear();
      this.drawHeading(pen, place);
      pen.textAlign = "right";
      for (let row = firstRow - firstRow % every; row < endRow; row += every)
        pen.fillText(grid.rowLabel(row), left - 5, top + (row + 0.5) * height);
    }
  }

  /** @param {Placement} place */
  inView({grid, left, top, width, height}) {
    const box = this.scroller;
    return {
      firstRow: Math.max(0, Math.floor((box.scrollTop - top) / height)),
      endRow: Math.min(grid.rows, (box.scrollTop + box.clientHeight - top) / height),
      firstColumn: Math.max(0, Math.floor((box.scrollLeft - left) / width)),
      endColumn: Math.min(grid.columns, (box.scrollLeft + box.clientWidth - left) / width),
    };
  }

  /** @param {?Cell} target @param {string} className @param {number} [bytes] */
  outlines(target, className, bytes = 1) {
    if (!target) return [];
    const place = this.placements[grids.indexOf(target.grid)];
    return Array.from({length: Math.ceil(bytes / target.grid.unit)}, (_, i) => {
      const [x, y] = this.corner(place, target.cell + i), box = element("div", className);
      box.style.cssText = `left: ${x}px; top: ${y}px; width: ${place.width - 1}px; height: ${place.height - 1}px`;
      return box;
    });
  }

  /** @param {CanvasRenderingContext2D} pen @param {Placement} place */
  drawHeading(pen, {grid, start, left, top, width}) {
    const {array} = grid, shape = grid.extents.map(extent => `[${extent}]`).join("");
    const names = recording.arrays.filter(a => a.offset === array.offset).slice(1);
    const aliases = names.map(a => `, also ${a.name}`).join("");
    pen.textAlign = "left";
    pen.fillStyle = colours.ink;
    pen.font = `bold ${this.rem}px ${MONO}`;
    pen.fillText(`${array.dynamic ? "extern " : ""}${array.name}${shape}${aliases}`,
      start + this.rem / 2, top - 1.55 * this.rem);
    pen.textAlign = "center";
    pen.fillStyle = colours.faint;
    pen.font = `${0.7 * this.rem}px ${MONO}`;
    const every = grid.parts * Math.ceil(1.5 * this.rem / (width * grid.parts));
    for (let column = 0; grid.columns > 1 && column < grid.columns; column += every) {
      const label = grid.isStorage ? column * grid.unit : column / grid.parts;
      pen.fillText(String(label), left + (column + 0.5) * width, top - 0.45 * this.rem);
    }
  }

  /**
   * Cells too small for their values show only colours and marks.
   * @param {Placement} place
   * @param {number} now
   * @param {Look} look
   */
  drawGrid(place, now, look) {
    const {grid, width, height, letters, drawn} = place, after = sequence.barrierBefore(now);
    const {firstRow, endRow, firstColumn, endColumn} = this.inView(place);
    const size = Math.floor(Math.min(0.8 * height, (width - 4) / (LETTER_WIDTH * letters), 1.3 * this.rem * this.zoom));
    const digits = Math.max(3, Math.min(6, Math.floor(width / (LETTER_WIDTH * size)) - 2));
    this.pen.font = `${Math.max(SMALLEST_FONT, size)}px ${MONO}`;
    this.pen.textAlign = "center";
    for (let row = firstRow; row < endRow; row++) {
      for (let cell = row * grid.columns + firstColumn; cell < Math.min(grid.count, row * grid.columns + endColumn); cell++) {
        const seen = activity(sequence.historyOf(grid, cell), after, now), writer = sequence.writerOf(grid, cell, now);
        const code = 512 * writer + 4 * seen.flags + 2 * Number(seen.written) + Number(seen.read);
        if (drawn.get(cell) === code) continue;
        drawn.set(cell, code);
        const text = cellText(grid, cell, writer, look, digits);
        const fill = look.shown === "banks" ? bankColour(bankOf(grid.offsetOf(cell))) : "";
        this.drawCell(place, cell, size >= SMALLEST_FONT || text === "?" ? text : "", seen, fill);
      }
    }
  }

  /**
   * @param {Placement} place
   * @param {number} cell
   * @param {string} text
   * @param {ReturnType<typeof activity>} seen
   * @param {string} fill A colour in place of its state's, or "".
   */
  drawCell(place, cell, text, seen, fill) {
    const pen = this.pen;
    const [x, y] = this.corner(place, cell), width = place.width - 1, height = place.height - 1;
    const races = seen.flags & RACES, unwritten = seen.flags & UNWRITTEN;
    const bar = Math.max(1, Math.round(height / 10));
    pen.fillStyle = fill || colours[races ? "race" : unwritten ? "uninit" : seen.written ? "write"
      : seen.read ? "read" : text === "?" ? "unwritten" : "panel"];
    pen.clearRect(x, y, place.width, place.height);
    pen.fillRect(x, y, width, height);
    pen.fillStyle = colours["write-mark"];
    if (seen.written) pen.fillRect(x, y, width, bar);
    pen.fillStyle = colours["read-mark"];
    if (seen.read) pen.fillRect(x, y + height - bar, width, bar);
    if (unwritten) {
      pen.strokeStyle = colours.ink;
      pen.lineWidth = bar;
      pen.strokeRect(x + bar / 2, y + bar / 2, width - bar, height - bar);
    }
    if (seen.flags & CLASHES && !fill) {
      const side = Math.min(width, height) / 2;
      pen.fillStyle = colours.clash;
      pen.beginPath();
      pen.moveTo(x + width - side, y);
      pen.lineTo(x + width, y);
      pen.lineTo(x + width, y + side);
      pen.fill();
    }
    pen.fillStyle = colours.faint;
    if (place.grid.parts > 1 && cell % place.grid.parts === 0) pen.fillRect(x, y, 1, height);
    pen.fillStyle = races && !fill ? "white" : text === "?" && !unwritten ? colours.faint : colours.ink;
    pen.fillText(races ? `${text}!` : text, x + width / 2, y + height / 2 + 1, width - 3);
  }
}
