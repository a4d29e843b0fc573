/* The current step, and the keys and controls that move it. */

const state = {
  now: 0,
  /**
   * The cell that was clicked.
   * @type {?Cell}
   */
  chosen: null,
  format: "",
  /** The interval that plays, or 0. */
  player: 0,
};

const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
const keysDialog = /** @type {HTMLDialogElement} */ (byId("keys"));
const arrayView = new ArrayView(), timeline = new Timeline();
const sourceView = new SourceView(candidates => visit(candidates, 1));
const findingSteps = moments.filter(at => at >= 0).sort((a, b) => a - b);

function drawArrays() {
  arrayView.draw(state.now, state.chosen, state.format);
}

function render() {
  const {now, chosen, format} = state;
  scrubber.value = String(now);
  showNow(now, format);
  markFindings(now);
  showBanks(now);
  showHistory(chosen ?? cellOf(steps[now]), now, format, jump);
  sourceView.show(now);
  timeline.show(now);
  drawArrays();
}

/** @type {Jump} */
function jump(step) {
  state.now = Math.max(0, Math.min(steps.length - 1, step));
  const cell = cellOf(steps[state.now]);
  if (cell && !state.chosen) arrayView.reveal(cell);
  render();
}

/** @param {number[]} list Sorted. @param {number} direction @returns {number | undefined} */
function neighbour(list, direction) {
  return list[direction > 0 ? countUpTo(list, state.now) : countUpTo(list, state.now - 1) - 1];
}

/**
 * Goes to the next of some steps, round and round.
 * @param {number[]} list
 * @param {number} direction
 */
function visit(list, direction) {
  if (list.length) jump(neighbour(list, direction) ?? list[direction > 0 ? 0 : list.length - 1]);
}

/** @param {number} direction */
function toBarrier(direction) {
  jump(neighbour(barriers, direction) ?? direction * Infinity);
}

/** A whole recording takes about half a minute, unless that would be too slow to watch. */
function togglePlay() {
  const stride = Math.ceil(steps.length / 900), delay = Math.max(33, Math.min(400, 3e4 / steps.length));
  const advance = () => {
    jump(state.now + stride);
    if (state.now >= steps.length - 1) togglePlay();
  };
  clearInterval(state.player);
  state.player = state.player ? 0 : window.setInterval(advance, delay);
  if (state.player && state.now >= steps.length - 1) jump(0);
  byId("play").textContent = state.player ? "Pause" : "Play";
}

function layOut() {
  timeline.layOut();
  arrayView.layOut();
  jump(state.now);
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

/** @param {?Cell} cell */
function choose(cell) {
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
  "f": shift => visit(findingSteps, shift ? -1 : 1),
  "c": shift => visit(conflicts, shift ? -1 : 1),
  "Enter": () => choose(cellOf(steps[state.now])),
  "Escape": () => choose(null),
  "+": () => zoomBy(1.25),
  "=": () => zoomBy(1.25),
  "-": () => zoomBy(0.8),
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
  });
  byId("next-conflict").toggleAttribute("disabled", !conflicts.length);
  scrubber.max = String(Math.max(0, steps.length - 1));
  scrubber.oninput = () => jump(Number(scrubber.value));
  arrayView.scroller.onscroll = drawArrays;
  arrayView.scroller.onclick = event => choose(arrayView.cellUnder(event));
  timeline.canvas.onpointerdown = timeline.canvas.onpointermove = event => {
    if (event.buttons === 1) jump(timeline.stepUnder(event));
  };
  document.addEventListener("keydown", onKey);
  window.addEventListener("resize", layOut);
}

/** The step that the address names, as in "#step=12"; else the first error's, or another finding's. */
function firstStep() {
  const named = /^#step=(\d+)$/.exec(location.hash);
  const error = moments.find((at, i) => at >= 0 && recording.findings[i].error);
  return named ? Number(named[1]) - 1 : error ?? findingSteps[0] ?? 0;
}

showHeader();
listFindings(jump);
connectControls();
window.addEventListener("hashchange", () => jump(firstStep()));
state.now = firstStep();
layOut();
