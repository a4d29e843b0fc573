/* The recording, as emu/observe/replay/replay_json.c writes it, and what follows from it.
 *
 * Nothing is replayed step by step. Each cell lists the steps that touch it, so its state at any
 * step is a binary search away, and scrubbing costs the same however long the recording is. */

/**
 * @typedef {object} Declaration A shared array.
 * @property {string} name
 * @property {boolean} dynamic
 * @property {number} offset In the block's segment.
 * @property {number} size
 * @property {number} elementSize
 * @property {number[]} extents
 * @property {string} scalarKind "i", "u", "f" or "b"; "" if its elements mix several types.
 * @property {number} scalarSize
 *
 * @typedef {object} Finding
 * @property {string} kind
 * @property {boolean} error
 * @property {?string} message
 * @property {?string} cause
 * @property {boolean} follows It comes from the same mistake as another finding.
 * @property {?string} help
 * @property {?string} variable
 * @property {boolean} thread Whether it is about the thread that ran at its step.
 * @property {number[]} lines
 * @property {number} step
 *
 * @typedef {object} Local A scalar variable.
 * @property {string} name
 * @property {number} file
 * @property {number} firstLine
 * @property {number} lastLine
 * @property {string} kind As a Declaration's `scalarKind`.
 * @property {number} size
 * @property {boolean} isCounter
 * @property {boolean} isSetOnce
 *
 * @typedef {object} Inflow What a step writes comes from these bytes of a global array.
 * @property {number} step
 * @property {number} array
 * @property {number} offset
 * @property {number} size
 * @property {number} isCopy 1 if it writes exactly those bytes.
 *
 * @typedef {object} Recording
 * @property {number} format
 * @property {string} kernel
 * @property {number} launch
 * @property {number[]} block
 * @property {number[]} blockDim
 * @property {string} schedule
 * @property {?number} seed
 * @property {boolean} ended
 * @property {number} leftOut Steps beyond the limit.
 * @property {Declaration[]} arrays The declared ones, and then those carved from them.
 * @property {{name: string, text: ?string}[]} files
 * @property {number[][]} lines Each a file and a line in it. Elsewhere a line is an index into this.
 * @property {Finding[]} findings
 * @property {number[]} events The fields of one Step after another, up to `instruction`.
 * @property {string} values What each write left, in hexadecimal.
 * @property {Local[]} locals
 * @property {number[]} assignments For each: the Local, the step from which it holds, the thread, and
 *   the value's lower and upper half. The lower is -1 if the value is unknown.
 * @property {{name: ?string, size: number, elementSize: number, columns: number}[]} globals `columns`
 *   is 0 unless the array is declared with two dimensions.
 * @property {number[]} inflows The fields of one Inflow after another.
 *
 * @typedef {object} Step
 * @property {number} kind
 * @property {number} thread
 * @property {number} line Or -1.
 * @property {number} offset
 * @property {number} size
 * @property {number} flags
 * @property {number} wavefronts Of its request; 0 if it is in none.
 * @property {number} conflicts How many of those wavefronts come from conflicts.
 * @property {number} width The bytes that each lane of its request moves.
 * @property {number} request The same for all lanes of a request.
 * @property {number} instruction The same for lanes that a GPU would run together, or 0. It rises
 *   along each warp's program.
 * @property {number} value Where its bytes start in `values`.
 */

const READ = 0, WRITE = 1, ATOMIC = 2, ARRIVAL = 3, BARRIER = 4, FINDING = 5;
const FLOATING = 1, WHOLE_COPY = 2, RACES = 4, CLASHES = 8, INITIALISES = 16, IN_WORST_GROUP = 32;
/** Worked out here: a read of bytes that nothing has written. */
const UNWRITTEN = 64;
const FIELDS = 11, ASSIGNMENT_FIELDS = 5, INFLOW_FIELDS = 5, WARP_SIZE = 32, BANKS = 32;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Whatever comes from the recording goes into the page through this, as text nodes.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @type {Recording} */
const recording = JSON.parse(byId("recording").textContent ?? "");
const values = Uint8Array.from({length: recording.values.length / 2},
  (_, at) => parseInt(recording.values.slice(2 * at, 2 * at + 2), 16));
const threadCount = recording.blockDim.reduce((a, b) => a * b), warpCount = Math.ceil(threadCount / WARP_SIZE);

/** @param {Step} step */
function isAccess(step) {
  return step.kind <= ATOMIC;
}

function readSteps() {
  const written = new Uint8Array(Math.max(0, ...recording.arrays.map(a => a.offset + a.size)));
  /** @type {Step[]} */
  const all = [];
  for (let at = 0, value = 0; at < recording.events.length; at += FIELDS) {
    const [kind, thread, line, offset, size, flags, wavefronts, conflicts, width, request, instruction] =
      recording.events.slice(at, at + FIELDS);
    const step = {kind, thread, line, offset, size, flags, wavefronts, conflicts, width, request, instruction, value};
    for (let byte = offset; byte < offset + size; byte++) {
      if (kind !== WRITE && !written[byte]) step.flags |= UNWRITTEN;
      if (flags & INITIALISES) written[byte] = 1;
    }
    if (kind !== READ) value += size;
    all.push(step);
  }
  return all;
}

const steps = readSteps();

/** @param {(step: Step, at: number) => unknown} test */
function stepsWhere(test) {
  /** @type {number[]} */
  const found = [];
  steps.forEach((step, at) => test(step, at) && found.push(at));
  return found;
}

const barriers = stepsWhere(step => step.kind === BARRIER);

/**
 * The steps of each request.
 * @type {Map<number, number[]>}
 */
const requests = new Map();
steps.forEach((step, at) => {
  if (step.wavefronts && !requests.get(step.request)?.push(at)) requests.set(step.request, [at]);
});

/**
 * By step.
 * @type {Map<number, Inflow[]>}
 */
const inflows = new Map();
for (let at = 0; at < recording.inflows.length; at += INFLOW_FIELDS) {
  const [step, array, offset, size, isCopy] = recording.inflows.slice(at, at + INFLOW_FIELDS);
  inflows.set(step, [...inflows.get(step) ?? [], {step, array, offset, size, isCopy}]);
}

/** The last step of each request that has a conflict. */
const conflicts = [...requests.values()]
  .filter(lanes => lanes.some(at => steps[at].flags & CLASHES))
  .map(lanes => lanes[lanes.length - 1])
  .sort((a, b) => a - b);

/**
 * How many entries of a sorted list are at most `limit`.
 * @param {number[]} list
 * @param {number} limit
 */
function countUpTo(list, limit) {
  let low = 0, high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Where a finding is best seen; -1 if that was left out. An uninitialised value is found when it is
 * used, but seen when it is read.
 * @param {Finding} finding
 */
function momentOf(finding) {
  if (finding.step >= steps.length) return -1;
  for (let at = finding.step; finding.kind === "shared-uninit" && at >= 0; at--) {
    if (steps[at].flags & UNWRITTEN && steps[at].line === finding.lines[0] &&
        steps[at].thread === steps[finding.step].thread) return at;
  }
  return finding.step;
}

const moments = recording.findings.map(momentOf);

/** @param {number} rank */
function threadName(rank) {
  const [x, y, z] = recording.blockDim;
  const index = [rank % x, Math.floor(rank / x) % y, Math.floor(rank / x / y)];
  return y * z === 1 ? `thread ${rank}` : `thread (${index.slice(0, z > 1 ? 3 : 2)})`;
}

/** @param {number} line */
function lineName(line) {
  if (line < 0) return "an unknown line";
  const [file, number] = recording.lines[line];
  return recording.files.length > 1 ? `${recording.files[file].name}:${number}` : `line ${number}`;
}
