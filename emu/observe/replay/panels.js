/* The source, the findings, a cell's history and the header. */

/** @typedef {(step: number) => void} GoTo */

const HISTORY_AROUND = 20;

/** @param {HTMLElement} box @param {HTMLElement} child */
function scrollIntoBox(box, child) {
  const above = child.offsetTop - box.scrollTop, margin = 1.5 * child.offsetHeight;
  if (above < margin || above > box.clientHeight - margin)
    box.scrollTop = child.offsetTop - box.clientHeight / 2;
}

/**
 * Sets the colour of a step for one element. Setting it for the page would restyle every line.
 * @param {HTMLElement} target
 * @param {number} at
 */
function tint(target, at) {
  target.style.setProperty("--tint", ["#dceffb", "#fbe7bd", "#fbe7bd"][steps[at]?.kind] ?? colours.unwritten);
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
    /** @type {number[]} */
    const worst = [];
    for (const at of conflicts)
      if (!(steps[worst[steps[at].line]]?.wavefronts >= steps[at].wavefronts)) worst[steps[at].line] = at;
    this.rows.forEach((row, line) => {
      row.classList.add("used");
      row.classList.toggle("faulty", recording.findings.some(each => each.lines.includes(line)));
      row.onclick = () => visit(stepsWhere(step => step.line === line));
      if (line in worst) row.append(this.badge(worst[line], visit));
    });
  }

  /** @param {number} at A step of its line's worst request. @param {(candidates: number[]) => void} visit */
  badge(at, visit) {
    const badge = element("span", "badge", `up to ${steps[at].wavefronts} wavefronts`);
    badge.title = explainWavefronts(requestOf(at));
    badge.onclick = event => {
      event.stopPropagation();
      visit([at]);
    };
    return badge;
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

  /** @param {number} now @param {number} focus */
  show(now, focus) {
    const current = steps[focus]?.line;
    const rivals = [...sequence.lanesAt(now).map(at => steps[sequence.rivals.get(at) ?? -1]?.line),
      ...recording.findings[sequence.findingAt(now)]?.lines ?? []];
    this.rows.forEach((row, line) => {
      row.classList.toggle("current", line === current);
      row.classList.toggle("rival", line !== current && rivals.includes(line));
    });
    if (!this.rows[current]) return;
    tint(this.rows[current], focus);
    const box = byId("source"), top = this.rows[current].offsetTop, rivalTop = box.querySelector(".rival")?.getBoundingClientRect().top;
    const distance = (rivalTop ?? Infinity) - this.rows[current].getBoundingClientRect().top;
    if (Math.abs(distance) < 0.7 * box.clientHeight) box.scrollTop = top + (distance - box.clientHeight) / 2;
    else scrollIntoBox(box, this.rows[current]);
  }
}

/** @param {GoTo} goTo */
function listFindings(goTo) {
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
    button.onclick = () => goTo(sequence.moments[at]);
    byId("findings").append(button);
  });
}

/** @param {number} now */
function markFindings(now) {
  const buttons = [...byId("findings").querySelectorAll("button")];
  buttons.forEach((button, at) => button.classList.toggle("current", sequence.frameOf[sequence.moments[at]] === now));
  const current = buttons[sequence.findingAt(now)];
  if (current) byId("findings").scrollTop = current.offsetTop;
}

/** @param {?Cell} place @param {number} now @param {string} format @param {GoTo} goTo */
function showHistory(place, now, format, goTo) {
  const box = byId("history");
  if (!place) return box.replaceChildren(element("p", "", "Click a cell to see who wrote and read it."));
  tint(box, sequence.lanesAt(now)[0]);
  const {grid, cell} = place, {touches, frames} = sequence.historyOf(grid, cell), done = countUpTo(frames, now);
  const first = Math.max(0, done - HISTORY_AROUND), shown = touches.slice(first, done + HISTORY_AROUND);
  const rows = shown.map(at => {
    const step = steps[at], frame = sequence.frameOf[at], isRace = sequence.rivals.has(at);
    const when = frame === now ? "current" : frame > now ? "future" : "";
    const row = element("button", `${when} ${isRace ? "races" : ""}`,
      `${lineName(step.line)}: ${threadName(step.thread)} ${VERBS[step.kind]} ${grid.textAt(cell, at, format, 7)}`,
      isRace ? " (race)" : "");
    row.onclick = () => goTo(at);
    return row;
  });
  const writes = grid.writes[cell].length, hidden = touches.length - shown.length;
  box.replaceChildren(
    element("h2", "", `${grid.nameOf(cell)}: ${counted(writes, "write")}, ${counted(touches.length - writes, "read")}`),
    ...rows, element("p", "", hidden ? `and ${hidden} more, further from this step` : ""));
  if (rows.length) scrollIntoBox(box, rows[Math.max(0, done - first - 1)]);
}

function showHeader() {
  const {kernel, launch, block, schedule, seed, leftOut, ended} = recording;
  document.title = `${kernel} - cuemu replay`;
  byId("kernel").textContent = byId("kernel").title = kernel;
  byId("where").textContent = `launch ${launch}, block (${block}), ` +
    `${counted(threadCount, "thread")}, ${schedule} schedule` +
    (seed === null ? "" : `, seed ${seed}`);
  byId("notice").hidden = ended && !leftOut;
  byId("notice").textContent = (ended ? "" : "The block did not run to its end. ") + (leftOut
    ? `This page keeps the first ${counted(steps.length, "step")} of single threads and leaves out ` +
      `${leftOut.toLocaleString("en")} more; --trace-limit raises the limit.` : "");
}
