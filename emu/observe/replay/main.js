/* The current frame, and the keys and controls that move it. */

const state = {
  now: 0,
  /** The lane whose variables and cell are shown, in a frame that has it. */
  lane: 0,
  /**
   * The cell that was clicked.
   * @type {?Cell}
   */
  chosen: null,
  shown: "values",
  format: "",
  /** The interval that plays, or 0. */
  player: 0,
  /** Whether the other replay of a pair follows this one. */
  leads: true,
};

const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
const keysDialog = /** @type {HTMLDialogElement} */ (byId("keys"));
const arrayView = new ArrayView(), timeline = new Timeline();
const sourceView = new SourceView(candidates => visit(sequence.framesOf(candidates), 1));

/** The step of the lane in focus, or -1. */
function focusedStep() {
  const lanes = sequence.lanesAt(state.now);
  return lanes.find(at => steps[at].thread % WARP_SIZE === state.lane) ?? lanes[0] ?? -1;
}

/** A warp that waits has only one step for all its lanes. */
function focusedThread() {
  const step = steps[focusedStep()];
  if (step?.kind !== ARRIVAL && step?.kind !== BARRIER) return step?.thread ?? 0;
  return Math.min(threadCount - 1, warpOf(step.thread) * WARP_SIZE + state.lane);
}

function drawArrays() {
  arrayView.draw(state.now, focusedStep(), state.chosen, state);
}

function render() {
  const {now, chosen, format} = state, focus = focusedStep();
  scrubber.value = String(now);
  showNow(now, focus, format);
  markFindings(now);
  showLocals(focusedThread(), focus);
  showBanks(focus, state.shown === "banks");
  showHistory(chosen ?? cellOf(steps[focus]), now, format, goTo);
  sourceView.show(now, focus);
  timeline.show(now);
  showGlobals(now);
  drawArrays();
}

/** @param {number} frame */
function moveTo(frame) {
  state.now = Math.max(0, Math.min(sequence.frames.length - 1, frame));
  const cell = cellOf(steps[focusedStep()]);
  if (cell && !state.chosen) arrayView.reveal(cell);
  render();
}

/**
 * Moves, and takes the other replay of a pair along.
 * @param {number} frame
 */
function jump(frame) {
  moveTo(frame);
  if (state.leads && steps.length) partner?.postMessage(whereabouts(focusedThread(), focusedStep(), state.shown), "*");
}

/** @type {GoTo} */
function goTo(step) {
  state.lane = steps[step].thread % WARP_SIZE;
  jump(sequence.frameOf[step]);
}

/** @param {number[]} list Sorted. @param {number} direction @returns {number | undefined} */
function neighbour(list, direction) {
  return list[direction > 0 ? countUpTo(list, state.now) : countUpTo(list, state.now - 1) - 1];
}

/**
 * Goes to the next of some frames, round and round.
 * @param {number[]} list
 * @param {number} direction
 */
function visit(list, direction) {
  if (list.length) jump(neighbour(list, direction) ?? list[direction > 0 ? 0 : list.length - 1]);
}

/** @param {number} direction */
function toBarrier(direction) {
  jump(neighbour(sequence.barriers, direction) ?? direction * Infinity);
}

/** @param {number} direction */
function toFinding(direction) {
  visit(sequence.framesOf(sequence.moments.filter(at => at >= 0)), direction);
  const finding = sequence.findingAt(state.now);
  if (finding >= 0) goTo(sequence.moments[finding]);
}

/** @param {number} direction */
function toLane(direction) {
  const lanes = sequence.lanesAt(state.now), next = lanes.indexOf(focusedStep()) + direction;
  const thread = lanes.length > 1 ? steps[lanes[(next + lanes.length) % lanes.length]].thread : state.lane + WARP_SIZE + direction;
  state.lane = thread % WARP_SIZE;
  jump(state.now);
}

/** A whole recording takes about half a minute, unless that would be too slow to watch. */
function togglePlay() {
  const count = sequence.frames.length, stride = Math.ceil(count / 900), delay = Math.max(33, Math.min(400, 3e4 / count));
  const advance = () => {
    jump(state.now + stride);
    if (state.now >= sequence.frames.length - 1) togglePlay();
  };
  clearInterval(state.player);
  state.player = state.player ? 0 : window.setInterval(advance, delay);
  if (state.player && state.now >= count - 1) jump(0);
  byId("play").textContent = state.player ? "Pause" : "Play";
}

function showSwitches() {
  const pressed = {"t": !sequence.byWarp, "b": state.shown === "banks", "g": state.shown === "origins", "l": state.leads};
  for (const [key, isOn] of Object.entries(pressed))
    document.querySelector(`[data-key="${key}"]`)?.setAttribute("aria-pressed", String(isOn));
  byId("legend").dataset.shown = state.shown;
}

function layOut() {
  showSwitches();
  byId("globals").hidden = !globalMaps.length || state.shown === "banks";
  scrubber.max = String(Math.max(0, sequence.frames.length - 1));
  timeline.layOut();
  for (const map of globalMaps) map.layOut();
  arrayView.layOut(state.shown);
  moveTo(state.now);
}

function toggleByWarp() {
  const focus = focusedStep();
  sequence = new Sequence(!sequence.byWarp);
  layOut();
  if (focus >= 0) goTo(focus);
}

/** @param {string} shown */
function toggleShown(shown) {
  state.shown = state.shown === shown ? "values" : shown;
  layOut();
  jump(state.now);
}

function toggleLeading() {
  state.leads = !state.leads;
  showSwitches();
  jump(state.now);
}

/** @param {Whereabouts} data */
function follow(data) {
  const looksTheSame = data.byWarp === sequence.byWarp && data.shown === state.shown;
  if (data.byWarp !== sequence.byWarp) sequence = new Sequence(data.byWarp);
  state.shown = data.shown;
  state.lane = data.thread % WARP_SIZE;
  if (!looksTheSame) layOut();
  moveTo(frameLike(data));
}

/** @param {number} factor */
function zoomBy(factor) {
  arrayView.zoom = Math.max(0.5, Math.min(4, arrayView.zoom * factor));
  layOut();
}

function toggleWide() {
  document.querySelector("main")?.classList.toggle("wide");
  layOut();
}

/**
 * The two replays of a pair load in either order, and greet each other. Both then open at the left
 * one's finding, or else at the right one's.
 * @param {MessageEvent<Whereabouts | Greeting>} message
 */
function onMessage({source, data}) {
  if (!source || source !== partner) return;
  if ("thread" in data) return follow(data);
  if (!data.isAnswer) greet(true);
  byId("findings").hidden = !data.hasFindings && !recording.findings.length;
  layOut();
  if (pane === 0 ? recording.findings.length : !data.hasFindings && recording.findings.length) jump(state.now);
}

/** @param {?Cell} cell */
function choose(cell) {
  const own = sequence.lanesAt(state.now).find(at => cell?.grid.touches[cell.cell].includes(at));
  if (own !== undefined && !cell?.grid.touches[cell.cell].includes(focusedStep())) state.lane = steps[own].thread % WARP_SIZE;
  state.chosen = cell;
  byId("left").classList.toggle("chosen", cell !== null);
  render();
}

/** @type {Record<string, (shift: boolean) => void>} */
const actions = {
  "ArrowLeft": shift => jump(state.now - (shift ? WARP_SIZE : 1)),
  "ArrowRight": shift => jump(state.now + (shift ? WARP_SIZE : 1)),
  "ArrowUp": () => toBarrier(-1),
  "ArrowDown": () => toBarrier(1),
  "PageUp": () => toBarrier(-1),
  "PageDown": () => toBarrier(1),
  "Home": () => jump(0),
  "End": () => jump(Infinity),
  " ": togglePlay,
  "f": shift => toFinding(shift ? -1 : 1),
  "c": shift => visit(sequence.conflicts, shift ? -1 : 1),
  "Enter": () => choose(cellOf(steps[focusedStep()])),
  "Escape": () => choose(null),
  "+": () => zoomBy(1.25),
  "=": () => zoomBy(1.25),
  "-": () => zoomBy(0.8),
  "[": () => toLane(-1),
  "]": () => toLane(1),
  "t": toggleByWarp,
  "b": () => toggleShown("banks"),
  "g": () => toggleShown("origins"),
  "l": toggleLeading,
  "w": toggleWide,
  "?": () => keysDialog.showModal(),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const isOthers = keysDialog.open || event.target instanceof HTMLSelectElement ||
    (event.target instanceof HTMLButtonElement && event.key === "Enter");
  if (!action || isOthers || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event.shiftKey);
}

function connectControls() {
  const format = /** @type {HTMLSelectElement} */ (byId("format"));
  format.onchange = () => {
    state.format = format.value;
    format.blur();
    render();
  };
  for (const button of document.querySelectorAll("button[data-key]"))
    button.addEventListener("click", () => actions[button.getAttribute("data-key") ?? ""](false));
  // A clicked button must not keep the focus, or Enter would press it again.
  document.addEventListener("mousedown", event => {
    if (event.target instanceof Element && event.target.closest("button")) event.preventDefault();
    window.focus();
  });
  byId("next-conflict").toggleAttribute("disabled", !conflicts.length);
  byId("origins").toggleAttribute("disabled", !inflows.size);
  scrubber.oninput = () => jump(Number(scrubber.value));
  arrayView.scroller.onscroll = drawArrays;
  arrayView.scroller.onclick = event => choose(arrayView.cellUnder(event));
  timeline.canvas.onpointerdown = timeline.canvas.onpointermove = event => {
    if (event.buttons === 1) jump(timeline.frameUnder(event));
  };
  document.addEventListener("keydown", onKey);
  window.addEventListener("resize", layOut);
  window.addEventListener("message", onMessage);
}

/** Goes to the frame that the address names, as in "#step=12"; else to the first error, or another finding. */
function goToStart() {
  const named = /^#step=(\d+)$/.exec(location.hash), kept = sequence.moments.filter(at => at >= 0);
  const moment = sequence.moments.find((at, i) => at >= 0 && recording.findings[i].error && !recording.findings[i].follows) ?? kept[0];
  if (!named && moment !== undefined) state.lane = steps[moment].thread % WARP_SIZE;
  moveTo(named ? Number(named[1]) - 1 : sequence.frameOf[moment] ?? 0);
}

document.documentElement.classList.toggle("pane", pane >= 0);
showHeader();
listFindings(goTo);
connectControls();
window.addEventListener("hashchange", goToStart);
layOut();
goToStart();
greet(false);
if (pane === 0) window.focus();
