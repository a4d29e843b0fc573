/* A row for each warp, with time running to the right. Only the cursor moves, so the rest is drawn
 * once for each size of the window. */

class Timeline {
  canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
  left = 0;
  top = 0;
  width = 0;
  rowHeight = 0;

  get height() {
    return this.top + warpCount * this.rowHeight + 4;
  }

  /** @param {number} frame */
  xOf(frame) {
    return this.left + frame * this.width / Math.max(1, sequence.frames.length);
  }

  /** @param {MouseEvent} event */
  frameUnder(event) {
    const x = event.clientX - this.canvas.getBoundingClientRect().left;
    return Math.floor((x - this.left) / this.width * sequence.frames.length);
  }

  layOut() {
    const unit = rem();
    this.left = 4.2 * unit;
    this.top = 0.7 * unit;
    this.width = this.canvas.clientWidth - this.left - 0.7 * unit;
    this.rowHeight = Math.max(2, Math.floor(Math.min(1.2 * unit, (pane < 0 ? 4.5 : 2.5) * unit / warpCount)));
    this.canvas.style.height = `${this.height}px`;
    const pen = freshPen(this.canvas, this.canvas.clientWidth, this.height);
    this.drawRows(pen, unit);
    this.drawWaits(pen);
    this.drawAccesses(pen);
    this.drawMarks(pen, unit);
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} unit */
  drawRows(pen, unit) {
    const every = 2 ** Math.max(0, Math.ceil(Math.log2(0.8 * unit / this.rowHeight)));
    pen.fillStyle = colours.panel;
    pen.fillRect(this.left, this.top, this.width, warpCount * this.rowHeight);
    pen.fillStyle = colours.faint;
    pen.font = `${0.7 * unit}px ${MONO}`;
    for (let warp = 0; warp < warpCount; warp += every)
      pen.fillText(`warp ${warp}`, 0.7 * unit, this.top + (warp + 0.5) * this.rowHeight);
  }

  /** @param {Step} step */
  yOf(step) {
    return this.top + warpOf(step.thread) * this.rowHeight;
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawWaits(pen) {
    pen.fillStyle = colours.rule;
    for (const at of stepsWhere(step => step.kind === ARRIVAL)) {
      const start = sequence.frameOf[at], end = sequence.barriers[countUpTo(sequence.barriers, start)] ?? sequence.frames.length;
      pen.fillRect(this.xOf(start), this.yOf(steps[at]) + Math.floor(this.rowHeight / 2),
        this.xOf(end) - this.xOf(start), 1);
    }
  }

  /**
   * Writes take the upper half of a row and reads the lower; faults take it all, and come last.
   * @param {CanvasRenderingContext2D} pen
   */
  drawAccesses(pen) {
    const full = this.rowHeight - (this.rowHeight > 4 ? 1 : 0), half = full / 2;
    const width = Math.max(1, this.xOf(1) - this.xOf(0));
    /** @type {[(step: Step, at: number) => unknown, string, number, number][]} */
    const layers = [
      [step => step.kind === READ, "read-mark", half, half],
      [step => step.kind === WRITE || step.kind === ATOMIC, "write-mark", 0, half],
      [step => step.flags & CLASHES, "clash", half / 2, half],
      [step => step.flags & UNWRITTEN, "ink", 0, full],
      [step => step.flags & UNWRITTEN, "uninit", full / 5, 3 * full / 5],
      [(_, at) => sequence.rivals.has(at), "race", 0, full],
    ];
    for (const [test, colour, offset, height] of layers) {
      const drawn = new Set();
      pen.fillStyle = colours[colour];
      for (const at of stepsWhere(test)) {
        const x = Math.floor(this.xOf(sequence.frameOf[at])), y = this.yOf(steps[at]), pixel = x * 1e4 + y;
        if (!drawn.has(pixel)) pen.fillRect(x, y + offset, Math.ceil(width), height);
        drawn.add(pixel);
      }
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} unit */
  drawMarks(pen, unit) {
    const crowded = barriers.length > this.width / 6;
    pen.fillStyle = colours.faint;
    for (const at of sequence.barriers)
      pen.fillRect(Math.floor(this.xOf(at + 0.5)), this.top - 4, 1, crowded ? 4 : this.height);
    pen.fillStyle = colours.race;
    for (const at of sequence.framesOf(sequence.moments.filter(moment => moment >= 0))) {
      const x = this.xOf(at + 0.5);
      pen.beginPath();
      pen.moveTo(x - 0.45 * unit, 0);
      pen.lineTo(x + 0.45 * unit, 0);
      pen.lineTo(x, this.top);
      pen.fill();
    }
  }

  /** @param {number} now */
  show(now) {
    byId("future").style.transform = `translateX(${Math.round(this.xOf(now + 0.5)) - 1}px)`;
  }
}
