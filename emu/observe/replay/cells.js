/* Shared arrays as grids of cells, and what a cell holds at a given step. */

class Grid {
  /** @param {Declaration} array */
  constructor(array) {
    this.array = array;
    const own = stepsWhere(step => isAccess(step) && this.holds(step.offset));
    const narrowest = own.reduce((size, at) => Math.min(size, steps[at].size & -steps[at].size), 16);
    /**
     * An array of bytes that is only ever used in wider pieces is storage for other types. So is an
     * array in plain C, whose type is unknown.
     */
    this.isStorage = own.length > 0 && (array.scalarSize === 1 && narrowest > 1 || !array.elementSize);
    const mixed = Math.min(4, narrowest, array.elementSize & -array.elementSize || 1);
    const declared = Math.min(array.scalarSize, Math.max(4, narrowest));
    /** Bytes in a cell. */
    this.unit = this.isStorage ? (narrowest === 16 ? 4 : narrowest) : declared || mixed;
    this.count = Math.floor(array.size / this.unit);
    /** Cells in an element. */
    this.parts = this.isStorage ? 1 : Math.max(1, array.elementSize / this.unit);
    this.extents = array.extents;
    this.columns = this.chooseColumns();
    this.rows = Math.ceil(this.count / this.columns);
    /**
     * The steps that touch each cell, and those that write it.
     * @type {number[][]}
     */
    this.touches = Array.from({length: this.count}, () => []);
    /** @type {number[][]} */
    this.writes = Array.from({length: this.count}, () => []);
    for (const at of own) this.enter(at);
  }

  /** @param {number} offset */
  holds(offset) {
    return offset >= this.array.offset && offset < this.array.offset + this.array.size;
  }

  chooseColumns() {
    if (this.extents.length > 1 && !this.isStorage)
      return Math.max(1, this.extents[this.extents.length - 1] * this.parts);
    const across = this.count > 256 ? 32 : 16;
    return Math.max(1, Math.min(this.count, Math.floor(across / this.parts) * this.parts || across));
  }

  /** The characters that nine values in ten fit into, judged by a sample. */
  typicalLength() {
    const stride = Math.ceil(this.count / 256);
    const lengths = this.writes.flatMap((writes, cell) => cell % stride || !writes.length ? []
      : [writes[0], writes[writes.length - 1]].map(at => this.textAt(cell, at, "", 3).length));
    return lengths.sort((a, b) => a - b)[Math.floor(0.9 * lengths.length)] ?? 1;
  }

  /** @param {number} offset */
  cellAt(offset) {
    return Math.floor((offset - this.array.offset) / this.unit);
  }

  /** @param {number} cell */
  offsetOf(cell) {
    return this.array.offset + cell * this.unit;
  }

  /** @param {number} at */
  enter(at) {
    const step = steps[at];
    const last = Math.min(this.count - 1, this.cellAt(step.offset + step.size - 1));
    for (let cell = this.cellAt(step.offset); cell <= last; cell++) {
      this.touches[cell].push(at);
      if (step.kind !== READ) this.writes[cell].push(at);
    }
  }

  /**
   * Such as ["[2]", "[3]"].
   * @param {number} cell
   */
  subscripts(cell) {
    if (this.isStorage) return [`+${cell * this.unit}`];
    let rest = Math.floor(cell / this.parts);
    return [...this.extents].reverse().map(extent => {
      const index = rest % extent;
      rest = Math.floor(rest / extent);
      return `[${index}]`;
    }).reverse();
  }

  /** @param {number} row */
  rowLabel(row) {
    const subscripts = this.subscripts(Math.max(0, row) * this.columns);
    return subscripts.slice(0, subscripts.length > 1 ? -1 : 1).join("");
  }

  /** @param {number} cell @param {number} [size] Of an access that starts there. */
  nameOf(cell, size = this.unit) {
    const name = this.array.name + this.subscripts(cell).join("");
    const isPart = this.parts > 1 && size < this.array.elementSize;
    return isPart ? `${name} at byte ${cell % this.parts * this.unit}` : name;
  }

  /**
   * The bytes of a cell after step `now`, with -1 for those never written.
   * @param {number} cell
   * @param {number} now
   */
  bytesAt(cell, now) {
    const start = this.offsetOf(cell), writes = this.writes[cell];
    const bytes = Array(this.unit).fill(-1);
    for (let i = countUpTo(writes, now); i-- > 0 && bytes.includes(-1);) {
      const step = steps[writes[i]];
      for (let byte = 0; byte < this.unit; byte++) {
        const within = start + byte - step.offset;
        if (bytes[byte] < 0 && within >= 0 && within < step.size)
          bytes[byte] = values[step.value + within];
      }
    }
    return bytes;
  }

  /**
   * The type that a write gave its cell. A copy of a struct does not tell, but other accesses may.
   * @param {number} cell
   * @param {Step} write
   */
  kindOf(cell, write) {
    const declared = this.isStorage ? "" : this.array.scalarKind;
    if (write.flags & FLOATING) return "f";
    // Signs are not recorded, and bytes seldom have one.
    if (write.size === 1) return "u";
    if (write.kind === WRITE && !(write.flags & WHOLE_COPY))
      return write.size === 2 && this.unit === 2 ? declared || "i" : "i";
    if (declared) return declared;
    const typed = this.touches[cell].find(at => steps[at].kind !== ATOMIC && !(steps[at].flags & WHOLE_COPY));
    return typed === undefined ? "x" : steps[typed].flags & FLOATING ? "f" : "i";
  }

  /**
   * What a cell shows after step `now`.
   * @param {number} cell
   * @param {number} now
   * @param {string} format A kind of scalar, or "" for the one that was written.
   * @param {number} digits
   */
  textAt(cell, now, format, digits) {
    const write = steps[this.writes[cell][countUpTo(this.writes[cell], now) - 1]];
    if (!write || !(write.flags & INITIALISES)) return "?";
    const kind = format || this.kindOf(cell, write);
    if (write.size > this.unit && write.size <= 8 && !(write.flags & WHOLE_COPY)) {
      const whole = [...values.subarray(write.value, write.value + write.size)];
      return cell === this.cellAt(write.offset) ? formatScalar(whole, kind, digits) : "\u2190";
    }
    const bytes = this.bytesAt(cell, now);
    const isPiece = write.flags & WHOLE_COPY && this.unit < this.array.scalarSize;
    return formatScalar(bytes, bytes.includes(-1) || (isPiece && !format) ? "x" : kind, digits);
  }
}

/** @param {number} bits */
function halfValue(bits) {
  const exponent = bits >> 10 & 31, fraction = (bits & 1023) / 1024, sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

const scratch = new DataView(new ArrayBuffer(8));

/** @param {number[]} bytes @param {string} kind @param {number} digits */
function formatScalar(bytes, kind, digits) {
  if (kind === "x")
    return "x" + bytes.map(b => b < 0 ? "??" : b.toString(16).padStart(2, "0")).reverse().join("");
  scratch.setFloat64(0, 0);
  bytes.forEach((byte, at) => scratch.setUint8(at + (kind === "b" ? 2 : 0), byte));
  if (kind === "i" || kind === "u" || bytes.length === 1) {
    const bits = scratch.getBigUint64(0, true);
    return String(kind === "u" ? bits : BigInt.asIntN(8 * bytes.length, bits));
  }
  const number = bytes.length === 8 ? scratch.getFloat64(0, true)
    : bytes.length === 4 || kind === "b" ? scratch.getFloat32(0, true)
    : halfValue(scratch.getUint16(0, true));
  if (Math.abs(number) >= 10 ** digits && Math.abs(number) < 1e6) return number.toFixed(0);
  const rounded = Number(number.toPrecision(digits));
  const isPlain = !rounded || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e7);
  return isPlain ? String(rounded) : rounded.toExponential().replace("+", "");
}

/**
 * Of the names that start at one address, as all `extern __shared__` arrays do, only the first gets
 * a grid.
 */
const grids = recording.arrays
  .filter(array => recording.arrays.find(other => other.offset === array.offset) === array)
  .sort((a, b) => a.offset - b.offset)
  .map(array => new Grid(array));

/** @typedef {{grid: Grid, cell: number}} Cell */

/** @param {Step | undefined} step @returns {?Cell} */
function cellOf(step) {
  const grid = step && isAccess(step) && grids.find(each => each.holds(step.offset));
  return grid && grid.cellAt(step.offset) < grid.count ? {grid, cell: grid.cellAt(step.offset)} : null;
}

/**
 * For each step that the checks found to race, the earlier access that it races with, or -1.
 * @type {Map<number, number>}
 */
const races = new Map(stepsWhere(step => step.flags & RACES).map(at => [at, -1]));

/** @param {number[]} touches Of one cell. */
function findRivals(touches) {
  /**
   * For each kind of access, the last one, and the last by another thread than that.
   * @type {number[][]}
   */
  const latest = [[], [], []];
  for (const at of touches) {
    const {kind, thread} = steps[at], isOthers = (/** @type {number} */ other) => steps[other].thread !== thread;
    if (races.has(at)) {
      const rivals = latest.filter((_, other) => other !== kind || kind === WRITE).flat().filter(isOthers);
      races.set(at, Math.max(races.get(at) ?? -1, ...rivals));
    }
    latest[kind] = [at, ...latest[kind].filter(isOthers).slice(0, 1)];
  }
}

if (races.size) grids.forEach(grid => grid.touches.forEach(findRivals));
