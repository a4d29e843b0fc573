/* The sentence that says what happens in a frame. */

const VERBS = ["reads", "writes", "atomically updates"];

/** @param {number} at @param {Cell} place @param {string} format */
function accessedValues(at, {grid, cell}, format) {
  const count = Math.min(Math.ceil(steps[at].size / grid.unit), grid.count - cell);
  const texts = Array.from({length: count}, (_, i) => grid.textAt(cell + i, at, format, 7))
    .filter(text => text !== "\u2190");
  return texts.length > 1 ? `{${texts.join(", ")}}` : texts.join("");
}

/**
 * Such as "a[0] to a[15] and a[48] to a[63]".
 * @param {number[]} indices
 * @param {(index: number) => string} nameOf
 */
function listElements(indices, nameOf) {
  const runs = runsOf(indices);
  if (runs.length > 2)
    return `${new Set(indices).size} elements between ${nameOf(runs[0][0])} and ${nameOf(runs[runs.length - 1][1])}`;
  return runs.map(([first, last]) => nameOf(first) + (last > first ? ` to ${nameOf(last)}` : "")).join(" and ");
}

/** @param {number[]} lanes */
function describeCells(lanes) {
  const places = lanes.flatMap(at => cellOf(steps[at]) ?? []), size = steps[lanes[0]].size;
  return [...new Set(places.map(place => place.grid))].map(grid => {
    const each = Math.ceil(size / grid.unit), cells = places.filter(place => place.grid === grid).map(place => place.cell);
    if (grid.parts > 1 && each === grid.parts)
      return listElements(cells.map(cell => Math.floor(cell / each)), index => grid.nameOf(index * each, size));
    return listElements(cells.flatMap(cell => Array.from({length: each}, (_, i) => cell + i)), cell => grid.nameOf(cell));
  }).join(" and ") || "shared memory";
}

/** @param {number[]} lanes */
function describeInflow(lanes) {
  const all = inflowsOf(lanes);
  if (!all.length) return "";
  const parts = [...new Set(all.map(each => each.array))].map(array =>
    listElements(all.filter(each => each.array === array).flatMap(elementsOf), index => globalElement(array, index)));
  const fed = lanes.filter(at => inflows.has(at)).length;
  return `, ${fed < lanes.length ? `in ${counted(fed, "lane")} ` : ""}` +
    `${all.every(each => each.isCopy) ? "copied from" : "after reading"} ${parts.join(" and ")}`;
}

/** @param {number} at */
function isBlank(at) {
  return Boolean(steps[at].flags & UNWRITTEN) && !(steps[at].flags & INITIALISES);
}

/** @param {number} at @param {string} it What to call its cell. */
function describeBlank(at, it) {
  const place = cellOf(steps[at]), writes = place?.grid.writes[place.cell] ?? [];
  if (steps[at].kind !== READ || writes[0] < at) return ` ${it === "it" ? "It" : it} was never given a first value.`;
  return writes.some(write => sequence.frameOf[write] < sequence.frameOf[at])
    ? ` When this read ran, nothing had written ${it} yet.` : ` Nothing has written ${it}.`;
}

/** @param {number} at @param {string} it What to call its cell. */
function describeRace(at, it) {
  const rival = steps[sequence.rivals.get(at) ?? -1];
  return rival ? ` Race: ${threadName(rival.thread)} ${rival.kind === READ ? "read" : "wrote"} ${it} at ` +
    `${lineName(rival.line)}, and nothing orders the two.` : "";
}

/**
 * What is wrong with the lane in focus, or else with the first that has a fault.
 * @param {number[]} lanes
 * @param {number} focus
 */
function describeFault(lanes, focus) {
  const at = [focus, ...lanes].find(lane => isBlank(lane) || sequence.rivals.has(lane)) ?? -1;
  const place = cellOf(steps[at]);
  if (!place) return "";
  const it = lanes.length > 1 ? place.grid.nameOf(place.cell, steps[at].size) : "it";
  return isBlank(at) ? describeBlank(at, it) + describeRace(at, "it") : describeRace(at, it);
}

/** @param {number} at @param {string} format */
function describeOneLane(at, format) {
  const step = steps[at], place = cellOf(step), start = `${threadName(step.thread)} ${VERBS[step.kind]}`;
  if (!place) return `${start} shared memory`;
  const value = isBlank(at) ? "" : ` ${step.kind === ATOMIC ? "to" : "="} ${accessedValues(at, place, format)}`;
  return `${start} ${place.grid.nameOf(place.cell, step.size)}${value}`;
}

/** @param {number[]} lanes */
function describeLanes(lanes) {
  const {thread, kind} = steps[lanes[0]], some = lanes.length < WARP_SIZE ? ` (${lanes.length} lanes)` : "";
  return `warp ${warpOf(thread)}${some} ${VERBS[kind]} ${describeCells(lanes)}`;
}

/** @param {number[]} lanes @param {number} focus @param {string} format @returns {(Node | string)[]} */
function describeAccess(lanes, focus, format) {
  const what = lanes.length > 1 ? describeLanes(lanes) : describeOneLane(focus, format);
  const fault = describeFault(lanes, focus), clashes = lanes.some(at => steps[at].flags & CLASHES);
  const cost = clashes && !fault ? ` Bank conflict: the warp takes ${steps[focus].wavefronts} wavefronts.` : "";
  return [`${what}${fault ? "" : describeInflow(lanes)}.`, element("b", "", fault), element("b", "clash", cost)];
}

/** @param {number[]} lanes @param {number} focus @param {string} format @returns {(Node | string)[]} */
function describe(lanes, focus, format) {
  const step = steps[focus];
  if (!step) return ["This block touches no shared memory and meets no barrier."];
  if (isAccess(step)) return describeAccess(lanes, focus, format);
  if (step.kind === ARRIVAL) return [`warp ${warpOf(step.thread)} waits at the barrier.`];
  if (step.kind === BARRIER) return ["the barrier opens. What was written before it, every thread may now read."];
  const finding = recording.findings.find(each => each.step === focus);
  return [finding?.thread ? `${threadName(step.thread)}: ` : "", element("b", "", `${finding?.message}.`)];
}

/** @param {number} now @param {number} focus @param {string} format */
function showNow(now, focus, format) {
  const step = steps[focus], line = step && step.line >= 0 ? `${lineName(step.line)}: ` : "";
  const {frames, barriers: opened} = sequence;
  byId("now").replaceChildren(element("span", "", line.replace(/^line/, "Line"), ...describe(sequence.lanesAt(now), focus, format)));
  tint(byId("now"), focus);
  byId("position").textContent =
    `step ${Math.min(now + 1, frames.length).toLocaleString("en")} of ${frames.length.toLocaleString("en")}, ` +
    `barrier ${countUpTo(opened, now)} of ${opened.length}`;
}
