/* Drawing the grids. One canvas lies under a scrolling box, and only the cells in view are drawn. */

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
 * What has happened to a cell between two steps.
 * @param {number[]} touches
 * @param {number} after
 * @param {number} now
 */
function activity(touches, after, now) {
  const seen = {read: false, written: false, flags: 0};
  for (let i = countUpTo(touches, now); i-- > 0 && touches[i] > after;) {
    const step = steps[touches[i]];
    seen.read ||= step.kind !== WRITE;
    seen.written ||= step.kind !== READ;
    seen.flags |= step.flags;
  }
  return seen;
}

/** @typedef {{grid: Grid, start: number, left: number, top: number, width: number, height: number}} Placement */

class ArrayView {
  canvas = /** @type {HTMLCanvasElement} */ (byId("cells"));
  scroller = byId("scroller");
  zoom = 1;
  rem = rem();
  /** Each with where its heading starts, its first cell's corner, and a cell's size.
   * @type {Placement[]} */
  placements = [];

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
    const height = Math.floor(this.zoom * Math.min(2.2 * unit, Math.max(0.85 * unit, share)));
    let bottom = 0, room = Math.min(share, 1.5 * unit);
    const placements = bands.flatMap((band, at) => {
      const top = Math.round(bottom + heading);
      let start = 0;
      bottom = top + rows[at] * height;
      return band.map(grid => {
        const margin = (1 + 0.45 * Math.max(3, grid.rowLabel(grid.rows - 1).length)) * unit;
        const fit = (span - margin) / grid.columns, left = Math.round(start + margin);
        const width = Math.floor(this.zoom * Math.min(4.5 * unit, Math.max(1.2 * unit, fit)));
        room = Math.min(room, fit / 1.3);
        start = Math.max(start + span, left + grid.columns * width);
        return {grid, start: left - margin, left, top, width, height};
      });
    });
    return {placements, bottom, room};
  }

  layOut() {
    this.rem = rem();
    const {placements, bottom} = [1, 2, 3].map(across => this.arrange(across))
      .reduce((best, other) => other.room > best.room ? other : best);
    const right = Math.max(0, ...placements.map(each => each.left + each.grid.columns * each.width));
    this.placements = placements;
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
    const lowest = y + 1.5 * place.height - box.clientHeight, highest = y - 2.5 * this.rem;
    box.scrollTop = Math.min(highest, Math.max(lowest, box.scrollTop));
    if (x < box.scrollLeft || x + place.width > box.scrollLeft + box.clientWidth)
      box.scrollLeft = x - box.clientWidth / 2;
  }

  /** @param {number} now @param {?Cell} chosen @param {string} format */
  draw(now, chosen, format) {
    const box = byId("memory"), pen = freshPen(this.canvas, box.clientWidth, box.clientHeight);
    pen.translate(-this.scroller.scrollLeft, -this.scroller.scrollTop);
    for (const place of this.placements) this.drawGrid(pen, place, now, format);
    const step = steps[now];
    for (const at of step?.wavefronts ? requests.get(step.request) ?? [] : [])
      if (steps[at].flags & CLASHES) this.outline(pen, cellOf(steps[at]), colours.clash, 2);
    this.outline(pen, cellOf(step), colours.ink, 3, step?.size);
    pen.setLineDash([4, 3]);
    this.outline(pen, chosen, colours.ink, 2);
    if (grids.length) return;
    pen.font = `${this.rem}px ${MONO}`;
    pen.fillText("This kernel has no shared memory.", this.rem, 2 * this.rem);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {?Cell} target
   * @param {string} colour
   * @param {number} thickness
   * @param {number} [bytes]
   */
  outline(pen, target, colour, thickness, bytes = 1) {
    if (!target) return;
    const place = this.placements[grids.indexOf(target.grid)];
    pen.strokeStyle = colour;
    pen.lineWidth = thickness;
    for (let i = 0; i * target.grid.unit < bytes; i++) {
      const [x, y] = this.corner(place, target.cell + i);
      pen.strokeRect(x - 1, y - 1, place.width + 1, place.height + 1);
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {Placement} place */
  drawHeading(pen, {grid, start, left, top, width}) {
    const {array} = grid, shape = grid.extents.map(extent => `[${extent}]`).join("");
    const names = array.dynamic ? recording.arrays.filter(a => a.dynamic).slice(1) : [];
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
   * @param {CanvasRenderingContext2D} pen
   * @param {Placement} place
   * @param {number} now
   * @param {string} format
   */
  drawGrid(pen, place, now, format) {
    const {grid, left, top, width, height} = place, box = this.scroller;
    const firstRow = Math.max(0, Math.floor((box.scrollTop - top) / height));
    const endRow = Math.min(grid.rows, (box.scrollTop + box.clientHeight - top) / height);
    const firstColumn = Math.max(0, Math.floor((box.scrollLeft - left) / width));
    const endColumn = Math.min(grid.columns, (box.scrollLeft + box.clientWidth - left) / width);
    const after = barrierBefore(now), digits = Math.max(2, Math.min(5, Math.floor(width / 11)));
    this.drawHeading(pen, place);
    for (let row = firstRow; row < endRow; row++) {
      pen.font = `${0.7 * this.rem}px ${MONO}`;
      pen.textAlign = "right";
      pen.fillStyle = colours.faint;
      pen.fillText(grid.rowLabel(row), left - 5, top + (row + 0.5) * height);
      pen.font = `${Math.floor(Math.min(0.75 * height, 0.45 * width, this.rem * this.zoom))}px ${MONO}`;
      pen.textAlign = "center";
      for (let column = firstColumn; column < endColumn; column++) {
        const cell = row * grid.columns + column;
        if (cell >= grid.count) break;
        this.drawCell(pen, place, cell, grid.textAt(cell, now, format, digits),
          activity(grid.touches[cell], after, now));
      }
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Placement} place
   * @param {number} cell
   * @param {string} text
   * @param {ReturnType<typeof activity>} seen
   */
  drawCell(pen, place, cell, text, seen) {
    const [x, y] = this.corner(place, cell), width = place.width - 1, height = place.height - 1;
    const races = seen.flags & RACES, unwritten = seen.flags & UNWRITTEN;
    const bar = Math.max(1, Math.round(height / 10));
    pen.fillStyle = colours[races ? "race" : unwritten ? "uninit" : seen.written ? "write"
      : seen.read ? "read" : text === "?" ? "unwritten" : "panel"];
    pen.fillRect(x, y, width, height);
    pen.fillStyle = colours["write-mark"];
    if (seen.written) pen.fillRect(x, y, width, bar);
    pen.fillStyle = colours["read-mark"];
    if (seen.read) pen.fillRect(x, y + height - bar, width, bar);
    if (unwritten) {
      pen.strokeStyle = colours.ink;
      pen.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
    }
    if (seen.flags & CLASHES) {
      const side = Math.min(width, height) / 2;
      pen.fillStyle = colours.clash;
      pen.beginPath();
      pen.moveTo(x + width - side, y);
      pen.lineTo(x + width, y);
      pen.lineTo(x + width, y + side);
      pen.fill();
    }
    pen.fillStyle = races ? "white" : text === "?" && !unwritten ? colours.faint : colours.ink;
    pen.fillText(races ? `${text}!` : text, x + width / 2, y + height / 2 + 1, width - 2);
  }
}
