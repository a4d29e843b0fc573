/* The loop counters and the other variables of the thread in focus. */

/**
 * For each thread and each variable, the steps from which it has a new value, and where those values
 * stand in `recording.assignments`.
 * @type {Map<number, {steps: number[], places: number[]}>[]}
 */
const assignments = [];
for (let place = 0; place < recording.assignments.length; place += ASSIGNMENT_FIELDS) {
  const [local, step, thread] = recording.assignments.slice(place, place + 3);
  const own = assignments[thread] ??= new Map(), list = own.get(local) ?? {steps: [], places: []};
  own.set(local, list);
  list.steps.push(step);
  list.places.push(place);
}

/**
 * On its own line, a variable that is set once is still being computed.
 * @param {Local} local
 * @param {number} line
 */
function isVisible(local, line) {
  const [file, number] = recording.lines[line] ?? [];
  return file === local.file && number >= local.firstLine + Number(local.isSetOnce) && number <= local.lastLine;
}

/** @param {Local} local @param {number} place */
function localText({kind, size}, place) {
  const halves = recording.assignments.slice(place + 3, place + ASSIGNMENT_FIELDS);
  if (halves[0] < 0) return "(optimised out)";
  return formatScalar(Array.from({length: size}, (_, at) => halves[at >> 2] >>> 8 * (at & 3) & 255), kind, 6);
}

/**
 * Each name once, with the value that it was given last; loop counters first.
 * @param {number} thread
 * @param {number} at
 */
function localsAt(thread, at) {
  const known = [...assignments[thread] ?? []]
    .map(([number, list]) => ({local: recording.locals[number], place: list.places[countUpTo(list.steps, at) - 1]}))
    .filter(({local, place}) => place !== undefined && isVisible(local, steps[at].line))
    .sort((a, b) => a.local.firstLine - b.local.firstLine || a.place - b.place);
  return [...new Map(known.map(each => [each.local.name, each])).values()]
    .sort((a, b) => Number(b.local.isCounter) - Number(a.local.isCounter));
}

/** @param {number} thread @param {number} at Or -1. */
function showLocals(thread, at) {
  if (at < 0) return;
  const chips = localsAt(thread, at).map(({local, place}) =>
    element("span", local.isCounter ? "counter" : "", `${local.name} = ${localText(local, place)}`));
  const excuse = recording.locals.length ? "" : "No variables. (If you run cuemu-nvcc yourself, add --cuemu-locals.)";
  byId("locals").replaceChildren(element("b", "", threadName(thread)), ...chips, excuse);
}
