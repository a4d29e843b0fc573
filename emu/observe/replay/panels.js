/* The parts of the page that are text. Whatever comes from the recording goes in as text nodes. */

/** @typedef {(step: number) => void} Jump */

const HISTORY_AROUND = 20;
const VERBS = ["reads", "writes", "atomically updates"];

/**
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

/** @param {HTMLElement} box @param {HTMLElement} child */
function scrollIntoBox(box, child) {
  const above = child.offsetTop - box.scrollTop, margin = 1.5 * child.offsetHeight;
  if (above < margin || above > box.clientHeight - margin)
    box.scrollTop = child.offsetTop - box.clientHeight / 2;
}

/**
 * Sets the colour of a step for one element. Setting it for the page would restyle every line.
 * @param {HTMLElement} target
 * @param {number} now
 */
function tint(target, now) {
  target.style.setProperty("--tint", ["#dceffb", "#fbe7bd", "#fbe7bd"][steps[now]?.kind] ?? colours.unwritten);
}

class SourceView {
  /**
   * By line.
   * @type {HTMLElement[]}
   */
  rows = [];

  /** @param {(candidates: number[]) => void} visit Goes to the next of these steps. */
  constructor(visit) {
    const files = recording.files.map(file => this.addFile(file));
    this.rows = recording.lines.map(([file, number]) => files[file][number - 1] ?? this.addRow(number, ""));
    const worst = recording.lines.map(() => 0);
    for (const at of conflicts) worst[steps[at].line] = Math.max(worst[steps[at].line], steps[at].wavefronts);
    this.rows.forEach((row, line) => {
      row.classList.add("used");
      row.classList.toggle("faulty", recording.findings.some(each => each.lines.includes(line)));
      row.onclick = () => visit(stepsWhere(step => step.line === line));
      if (worst[line]) row.append(element("span", "badge", `${worst[line]} wavefronts`));
    });
  }

  /** @param {Recording["files"][0]} file */
  addFile({name, text}) {
    byId("source").append(element("h2", "", text === null ? `${name} (could not be read)` : name));
    return text?.trimEnd().split(/\r\n|\r|\n/).map((code, at) => this.addRow(at + 1, code)) ?? [];
  }

  /** @param {number} number @param {string} code */
  addRow(number, code) {
    const row = element("div", "line", element("span", "number", String(number)), element("span", "code", code));
    return byId("source").appendChild(row);
  }

  /** @param {number} now */
  show(now) {
    const current = steps[now]?.line;
    const rivals = [steps[rivalOf(now)]?.line, ...recording.findings[moments.indexOf(now)]?.lines ?? []];
    this.rows.forEach((row, line) => {
      row.classList.toggle("current", line === current);
      row.classList.toggle("rival", line !== current && rivals.includes(line));
    });
    if (!this.rows[current]) return;
    tint(this.rows[current], now);
    scrollIntoBox(byId("source"), this.rows[current]);
  }
}

/** @param {Jump} jump */
function listFindings(jump) {
  recording.findings.forEach((finding, at) => {
    const lines = [...new Set(finding.lines)].map(lineName).join(", ");
    const variable = finding.variable && !finding.message?.includes("'") ? `'${finding.variable}', ` : "";
    const level = finding.follows ? "consequence: " : finding.error ? "error: " : "warning: ";
    const remarks = finding.follows ? [] : [["cause", finding.cause], ["help", finding.help]];
    const button = element("button", "", element("b", "", level),
      `${finding.message ?? finding.kind} (${variable}${lines})`,
      moments[at] < 0 ? ", after the steps that were kept" : "",
      ...remarks.filter(([, text]) => text).map(([label, text]) => element("small", "", `${label}: ${text}`)));
    button.toggleAttribute("disabled", moments[at] < 0);
    button.onclick = () => jump(moments[at]);
    byId("findings").append(button);
  });
}

/** @param {number} now */
function markFindings(now) {
  const buttons = [...byId("findings").querySelectorAll("button")];
  buttons.forEach((button, at) => button.classList.toggle("current", moments[at] === now));
  buttons[moments.indexOf(now)]?.scrollIntoView({block: "nearest"});
}

/** @param {number} at @param {Cell} place @param {string} format */
function accessedValues(at, {grid, cell}, format) {
  const count = Math.min(Math.ceil(steps[at].size / grid.unit), grid.count - cell);
  const texts = Array.from({length: count}, (_, i) => grid.textAt(cell + i, at, format, 7))
    .filter(text => text !== "\u2190");
  return texts.length > 1 ? `{${texts.join(", ")}}` : texts.join("");
}

/** @param {number} now @param {string} format @returns {(Node | string)[]} */
function describeAccess(now, format) {
  const step = steps[now], place = cellOf(step), rival = steps[rivalOf(now)];
  if (!place) return [`${threadName(step.thread)} ${VERBS[step.kind]} shared memory.`];
  const name = place.grid.nameOf(place.cell, step.size), isBlank = step.flags & UNWRITTEN && !(step.flags & INITIALISES);
  const value = isBlank ? "" : ` ${step.kind === ATOMIC ? "to" : "="} ${accessedValues(now, place, format)}`;
  let fault = !isBlank ? "" : step.kind === READ && !place.grid.writes[place.cell].some(at => at < now)
    ? " Nothing has written it. " : " It was never given a first value. ";
  if (rival) {
    fault += ` Race: ${threadName(rival.thread)} ${rival.kind === READ ? "read" : "wrote"} it at ` +
      `${lineName(rival.line)}, and nothing orders the two.`;
  }
  const cost = step.flags & CLASHES && !fault ? ` Bank conflict: its warp takes ${step.wavefronts} wavefronts.` : "";
  return [`${threadName(step.thread)} ${VERBS[step.kind]} ${name}${value}.`, element("b", "", fault),
    element("b", "clash", cost)];
}

/** @param {number} now @param {string} format @returns {(Node | string)[]} */
function describe(now, format) {
  const step = steps[now];
  if (!step) return ["This block touches no shared memory and meets no barrier."];
  if (isAccess(step)) return describeAccess(now, format);
  if (step.kind === ARRIVAL) return [`warp ${Math.floor(step.thread / WARP_SIZE)} waits at the barrier.`];
  if (step.kind === BARRIER) return ["the barrier opens. What was written before it, every thread may now read."];
  const finding = recording.findings.find(each => each.step === now);
  return [finding?.thread ? `${threadName(step.thread)}: ` : "", element("b", "", `${finding?.message}.`)];
}

/** @param {number} now @param {string} format */
function showNow(now, format) {
  const step = steps[now], line = step && step.line >= 0 ? `${lineName(step.line)}: ` : "";
  const lead = line.replace(/^line/, "Line");
  byId("now").replaceChildren(element("span", "", lead, ...describe(now, format)));
  tint(byId("now"), now);
  byId("position").textContent =
    `step ${Math.min(now + 1, steps.length).toLocaleString("en")} of ${steps.length.toLocaleString("en")}, ` +
    `barrier ${countUpTo(barriers, now)} of ${barriers.length}`;
}

/** @param {?Cell} place @param {number} now @param {string} format @param {Jump} jump */
function showHistory(place, now, format, jump) {
  const box = byId("history");
  if (!place) return box.replaceChildren(element("p", "", "Click a cell to see who wrote and read it."));
  tint(box, now);
  const {grid, cell} = place, touches = grid.touches[cell], done = countUpTo(touches, now);
  const first = Math.max(0, done - HISTORY_AROUND), shown = touches.slice(first, done + HISTORY_AROUND);
  const rows = shown.map(at => {
    const step = steps[at], when = at === now ? "current" : at > now ? "future" : "";
    const row = element("button", `${when} ${step.flags & RACES ? "races" : ""}`,
      `${lineName(step.line)}: ${threadName(step.thread)} ${VERBS[step.kind]} ${grid.textAt(cell, at, format, 7)}`,
      step.flags & RACES ? " (race)" : "");
    row.onclick = () => jump(at);
    return row;
  });
  const writes = grid.writes[cell].length, hidden = touches.length - shown.length;
  box.replaceChildren(
    element("h2", "", `${grid.nameOf(cell)}: ${counted(writes, "write")}, ${counted(touches.length - writes, "read")}`),
    ...rows, element("p", "", hidden ? `and ${hidden} more, further from this step` : ""));
  if (rows.length) scrollIntoBox(box, rows[Math.max(0, done - first - 1)]);
}

/**
 * How many different words a request asks of each bank.
 * @param {number[]} lanes
 */
function wordsByBank(lanes) {
  const words = Array.from({length: BANKS}, () => new Set());
  for (const {offset, size} of lanes.map(at => steps[at]))
    for (let word = offset >> 2; word <= (offset + size - 1) >> 2; word++) words[word % BANKS].add(word);
  return words.map(set => set.size);
}

/** @param {number} now */
function showBanks(now) {
  const step = steps[now], lanes = step?.wavefronts ? requests.get(step.request) : undefined;
  const excuse = step?.kind === READ || step?.kind === WRITE
    ? "A GPU's compiler saves this access, by keeping the value in a register." : "Loads and stores show their banks here.";
  if (!lanes) return byId("banks").replaceChildren(element("p", "", excuse));
  const clashes = lanes.some(at => steps[at].flags & CLASHES);
  const counts = wordsByBank(lanes), tallest = Math.max(4, ...counts);
  const bars = counts.map(count => {
    const bar = element("div", clashes && count > 1 ? "clash" : "", element("span", "", count > 1 ? String(count) : ""));
    bar.style.height = `${70 * count / tallest}%`;
    return bar;
  });
  byId("banks").replaceChildren(
    element("h2", "", `Warp ${Math.floor(step.thread / WARP_SIZE)}: ${counted(step.wavefronts, "wavefront")}` +
      (clashes ? "" : ", no conflict")),
    element("div", "strip", ...bars),
    element("div", "scale", ...["bank 0", `words for ${counted(lanes.length, "lane")}`, "31"]
      .map(text => element("span", "", text))));
}

function showHeader() {
  const {kernel, launch, block, blockDim, schedule, seed, leftOut, ended} = recording;
  document.title = `${kernel} - cuemu replay`;
  byId("kernel").textContent = byId("kernel").title = kernel;
  byId("where").textContent = `launch ${launch}, block (${block}), ` +
    `${counted(blockDim.reduce((a, b) => a * b), "thread")}, ${schedule} schedule` +
    (seed === null ? "" : `, seed ${seed}`);
  byId("notice").hidden = ended && !leftOut;
  byId("notice").textContent = (ended ? "" : "The block did not run to its end. ") + (leftOut
    ? `This page keeps the first ${counted(steps.length, "step")} and leaves out ` +
      `${leftOut.toLocaleString("en")} more; --trace-limit raises the limit.` : "");
}
