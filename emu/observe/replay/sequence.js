/* The order in which the page shows the steps, in frames.
 *
 * By thread, each step is a frame, in the order in which cuemu ran them. By warp, the lanes' steps
 * of one instruction make one frame, as a GPU would run them. Either way, what a step read or wrote
 * is what it did in the run. */

/** @param {number} thread */
function warpOf(thread) {
  return Math.floor(thread / WARP_SIZE);
}

/**
 * An instruction comes when its first lane ran it, but never before the warp's previous one.
 * @returns {{time: number, rank: number, lanes: number[]}[]} By the instruction's number.
 */
function instructions() {
  /** @type {ReturnType<typeof instructions>} */
  const all = [];
  steps.forEach(({instruction}, at) => {
    if (instruction) (all[instruction] ??= {time: at, rank: instruction, lanes: []}).lanes.push(at);
  });
  const reached = Array(warpCount).fill(0);
  all.forEach(each => {
    const warp = warpOf(steps[each.lanes[0]].thread);
    each.time = reached[warp] = Math.max(reached[warp], each.time);
    each.lanes.sort((a, b) => steps[a].thread - steps[b].thread);
  });
  return all;
}

/** Any other step comes when it ran, but never before its thread's previous instruction. */
function framesByWarp() {
  const numbered = instructions(), frames = numbered.filter(() => true);
  /** @type {number[]} */
  const previous = [];
  steps.forEach(({instruction, thread}, at) => {
    const after = numbered[previous[thread]];
    if (instruction) previous[thread] = instruction;
    else if (after?.time > at) frames.push({time: after.time, rank: after.rank + 0.5, lanes: [at]});
    else frames.push({time: at, rank: 0, lanes: [at]});
  });
  return frames.sort((a, b) => a.time - b.time || a.rank - b.rank).map(each => each.lanes);
}

class Sequence {
  /** @param {boolean} byWarp */
  constructor(byWarp) {
    this.byWarp = byWarp;
    /** The steps of each frame. */
    this.frames = byWarp ? framesByWarp() : steps.map((_, at) => [at]);
    this.frameOf = new Uint32Array(steps.length);
    this.frames.forEach((lanes, frame) => lanes.forEach(at => this.frameOf[at] = frame));
    this.barriers = this.framesOf(barriers);
    this.conflicts = this.framesOf(conflicts);
    /**
     * For the step of each race that is shown later, the other one or -1.
     * @type {Map<number, number>}
     */
    this.rivals = new Map();
    for (const [at, rival] of races) this.rivals.set(...this.laterFirst(at, rival));
    /** The step at which each finding is best seen, or -1. */
    this.moments = moments.map(at => this.laterFirst(at, races.get(at) ?? -1)[0]);
    this.cells = new Map(grids.map(grid => [grid, grid.touches.map(touches => this.history(touches))]));
  }

  /** @param {number} at @param {number} other Or -1. @returns {[number, number]} */
  laterFirst(at, other) {
    return other >= 0 && this.frameOf[other] > this.frameOf[at] ? [other, at] : [at, other];
  }

  /**
   * Sorted, and each once.
   * @param {number[]} list Of steps.
   */
  framesOf(list) {
    return [...new Set(list.map(at => this.frameOf[at]))].sort((a, b) => a - b);
  }

  /**
   * A cell's steps in this order. After each, the cell holds what the one in `writes` left. That is
   * the last to have run, so a barrier always sees the values that it saw in the run.
   * @param {number[]} ran
   */
  history(ran) {
    const touches = this.byWarp ? [...ran].sort((a, b) => this.frameOf[a] - this.frameOf[b]) : ran;
    let last = -1;
    const writes = touches.map(at => last = steps[at].kind === READ ? last : Math.max(last, at));
    return {touches, writes, frames: touches.map(at => this.frameOf[at])};
  }

  /** @param {Grid} grid @param {number} cell */
  historyOf(grid, cell) {
    return /** @type {ReturnType<Sequence["history"]>[]} */ (this.cells.get(grid))[cell];
  }

  /**
   * The step whose value a cell holds after a frame, or -1.
   * @param {Grid} grid
   * @param {number} cell
   * @param {number} now
   */
  writerOf(grid, cell, now) {
    const {writes, frames} = this.historyOf(grid, cell);
    return writes[countUpTo(frames, now) - 1] ?? -1;
  }

  /** @param {number} at */
  flagsOf(at) {
    return steps[at].flags & ~RACES | (this.rivals.has(at) ? RACES : 0);
  }

  /**
   * The last barrier before a frame, or -1. A barrier belongs to the epoch that it ends.
   * @param {number} now
   */
  barrierBefore(now) {
    return this.barriers[countUpTo(this.barriers, now - 1) - 1] ?? -1;
  }

  /** @param {number} now @returns {number[]} */
  lanesAt(now) {
    return this.frames[now] ?? [];
  }

  /**
   * The index of the finding that is best seen at a frame, or -1.
   * @param {number} now
   */
  findingAt(now) {
    return this.moments.findIndex(at => at >= 0 && this.frameOf[at] === now);
  }
}

/** Under a random schedule, the order of the threads is what there is to see. */
let sequence = new Sequence(recording.schedule !== "random");
