/* Two replays side by side. Each is a page of its own in a frame of pair.html, and tells the other
 * where it has moved to. A repair adds barriers and so changes the numbers of the steps, but mostly
 * leaves each thread's accesses as they were. So a place is named by those. */

/**
 * @typedef {object} Whereabouts
 * @property {number} thread
 * @property {number} accesses That the thread has made.
 * @property {number} kind Of the step.
 * @property {boolean} byWarp
 * @property {string} shown
 *
 * @typedef {{hasFindings: boolean, isAnswer: boolean}} Greeting
 */

const PANES = ["cuemu-left", "cuemu-right"], pane = PANES.indexOf(window.name);
/** @type {?Window} */
const partner = pane < 0 ? null : window.parent.frames[1 - pane];

/**
 * The steps of each thread's accesses.
 * @type {number[][]}
 */
const accessesOf = [];
if (pane >= 0) steps.forEach((step, at) => isAccess(step) && (accessesOf[step.thread] ??= []).push(at));

/** @param {boolean} isAnswer */
function greet(isAnswer) {
  partner?.postMessage({hasFindings: recording.findings.length > 0, isAnswer}, "*");
}

/** @param {number} thread @param {number} at @param {string} shown @returns {Whereabouts} */
function whereabouts(thread, at, shown) {
  return {thread, accesses: countUpTo(accessesOf[thread] ?? [], at), kind: steps[at].kind, byWarp: sequence.byWarp, shown};
}

/**
 * The frame of the same access, or of the same wait for a barrier after it if there is one.
 * @param {Whereabouts} place
 */
function frameLike({thread, accesses, kind}) {
  const own = accessesOf[thread] ?? [], done = Math.min(accesses, own.length);
  const from = done ? sequence.frameOf[own[done - 1]] : 0;
  const until = done < own.length ? sequence.frameOf[own[done]] : sequence.frames.length;
  for (let frame = from; (kind === ARRIVAL || kind === BARRIER) && frame < until; frame++) {
    const step = steps[sequence.frames[frame][0]];
    if (step.kind === kind && (kind === BARRIER || warpOf(step.thread) === warpOf(thread))) return frame;
  }
  return from;
}
