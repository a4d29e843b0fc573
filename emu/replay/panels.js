/* The parts of the page that are text. Whatever comes from the recording goes in as text nodes. */

/** @typedef {(step: number) => void} Jump */

const HISTORY_AROUND = 50;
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

class SourceView {
  /** By line. @type {HTMLElement[]} */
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
    return text?.split(/\r\n|\r|\n/).map((code, at) => this.addRow(at + 1, code)) ?? [];
  }

  /** @param {number} number @param {string} code */
  addRow(number, code) {
    const row = element("div", "line", element("span", "number", String(number)), element("span", "code", code));
    return byId("source").appendChild(row);
  }

  /** @param {number} now */
  show(now) {
    const current = steps[now]?.line, rival = steps[rivalOf(now)]?.line;
    this.rows.forEach((row, line) => {
      row.classList.toggle("current", line === current);
      row.classList.toggle("rival", line === rival);
    });
    if (this.rows[current]) scrollIntoBox(byId("source"), this.rows[current]);
  }
}

/** @param {Jump} jump */
function listFindings(jump) {
  recording.findings.forEach((finding, at) => {
    const lines = [...new Set(finding.lines)].map(lineName).join(", ");
    const button = element("button", "", element("b", "", finding.error ? "error: " : "warning: "),
      `${finding.message ?? finding.kind} (${lines})`,
      moments[at] < 0 ? ", after the steps that were kept" : "", element("small", "", finding.help ?? ""));
    button.toggleAttribute("disabled", moments[at] < 0);
    button.onclick = () => jump(moments[at]);
    byId("findings").append(button);
  });
}

/** @param {number} now */
function markFindings(now) {
  [...byId("findings").children].forEach((button, at) => button.classList.toggle("current", moments[at] === now));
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
  const name = place.grid.nameOf(place.cell, step.size), isBlank = step.kind === READ && step.flags & UNWRITTEN;
  const value = isBlank ? "" : ` ${step.kind === ATOMIC ? "to" : "="} ${accessedValues(now, place, format)}`;
  let fault = step.flags & UNWRITTEN ? " Nothing has written it. " : "";
  if (rival) {
    fault += ` Race: ${threadName(rival.thread)} ${rival.kind === READ ? "read" : "wrote"} it at ` +
      `${lineName(rival.line)}, and nothing orders the two.`;
  }
  return [`${threadName(step.thread)} ${VERBS[step.kind]} ${name}${value}.`, element("b", "", fault)];
}

/** @param {number} now @param {string} format @returns {(Node | string)[]} */
function describe(now, format) {
  const step = steps[now];
  if (!step) return ["This block touches no shared memory and meets no barrier."];
  if (isAccess(step)) return describeAccess(now, format);
  if (step.kind === ARRIVAL) return [`warp ${Math.floor(step.thread / WARP_SIZE)} waits at the barrier.`];
  if (step.kind === BARRIER) return ["the barrier opens. What was written before it, every thread may now read."];
  const finding = recording.findings.find(each => each.step === now);
  return [`while ${threadName(step.thread)} runs, `, element("b", "", `${finding?.message}.`)];
}

/** @param {number} now @param {string} format */
function showNow(now, format) {
  const step = steps[now], line = step && step.line >= 0 ? `${lineName(step.line)}: ` : "";
  const lead = line.replace(/^line/, "Line");
  byId("now").replaceChildren(element("span", "", lead, ...describe(now, format)));
  const tint = ["#dceffb", "#fbe7bd", "#fbe7bd"][step?.kind] ?? colours.unwritten;
  document.body.style.setProperty("--tint", tint);
  byId("position").textContent =
    `step ${Math.min(now + 1, steps.length).toLocaleString("en")} of ${steps.length.toLocaleString("en")}, ` +
    `barrier ${countUpTo(barriers, now)} of ${barriers.length}`;
}

/** @param {?Cell} place @param {number} now @param {string} format @param {Jump} jump */
function showHistory(place, now, format, jump) {
  const box = byId("history");
  if (!place) return box.replaceChildren(element("p", "", "Click a cell to see who wrote and read it."));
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

/** How many different words a request asks of each bank. @param {number[]} lanes */
function wordsByBank(lanes) {
  const words = Array.from({length: BANKS}, () => new Set());
  for (const {offset, size} of lanes.map(at => steps[at]))
    for (let word = offset >> 2; word <= (offset + size - 1) >> 2; word++) words[word % BANKS].add(word);
  return words.map(set => set.size);
}

/** @param {number} now */
function showBanks(now) {
  const step = steps[now], lanes = step?.wavefronts ? requests.get(step.request) : undefined;
  if (!lanes) return byId("banks").replaceChildren(element("p", "", "Loads and stores show their banks here."));
  const clashes = lanes.some(at => steps[at].flags & CLASHES);
  const counts = wordsByBank(lanes), tallest = Math.max(4, ...counts);
  const bars = counts.map(count => {
    const bar = element("div", clashes && count > 1 ? "clash" : "", element("span", "", count > 1 ? String(count) : ""));
    bar.style.height = `${70 * count / tallest}%`;
    return bar;
  });
  byId("banks").replaceChildren(
    element("h2", "", `Warp ${Math.floor(step.thread / WARP_SIZE)}: ${counted(step.wavefronts, "wavefront")}, ` +
      (clashes ? "bank conflict" : "no conflict")),
    element("div", "strip", ...bars),
    element("div", "scale", ...["bank 0", `words that ${counted(lanes.length, "lane")} ask for`, "31"]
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
