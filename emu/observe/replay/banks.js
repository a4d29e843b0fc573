/* What a warp's request asks of each bank, and why it takes as many wavefronts as it does. */

/** @param {number} offset */
function bankOf(offset) {
  return (offset >> 2) % BANKS;
}

/**
 * The hues go once round the circle, and neighbours differ in lightness.
 * @param {number} bank
 */
function bankColour(bank) {
  return `hsl(${bank * 360 / BANKS} 75% ${bank % 2 ? 84 : 72}%)`;
}

/**
 * How many different words some lanes ask of each bank. A merged access starts below its step.
 * @param {Step[]} lanes
 */
function wordsByBank(lanes) {
  const words = Array.from({length: BANKS}, () => new Set());
  for (const {offset, width} of lanes)
    for (let byte = 0; byte < width; byte += 4) {
      const address = offset - offset % width + byte;
      words[bankOf(address)].add(address >> 2);
    }
  return words.map(set => set.size);
}

/** @param {Step[]} lanes Of one request, by rising thread. */
function describeStride(lanes) {
  const strides = new Set(lanes.slice(1).map((lane, at) => lane.offset - lanes[at].offset));
  const words = Math.abs([...strides][0]) / 4;
  return strides.size === 1 && Number.isInteger(words) && words > 1 ? ` The lanes are ${words} words apart.` : "";
}

/** @param {Step[]} lanes Of one request, by rising thread. */
function explainWavefronts(lanes) {
  const {size, width, wavefronts, conflicts: extra, kind} = lanes[0], groups = wavefronts - extra;
  const merged = width > size ? `nvcc merges this access with its neighbours into ${width} bytes per lane. ` : "";
  const split = groups > 1 ? `${merged ? "So" : `At ${width} bytes per lane,`} the warp is served in ${groups} groups. ` : "";
  const counts = wordsByBank(lanes.filter(lane => lane.flags & IN_WORST_GROUP)), most = Math.max(...counts);
  if (extra) {
    return `${merged}${split}${groups > 1 ? "In the worst, bank" : "Bank"} ${counts.indexOf(most)} is asked for ` +
      `${most} different words, and serves one per wavefront.${describeStride(lanes)}`;
  }
  const share = new Set(lanes.map(lane => lane.offset >> 2)).size < lanes.length;
  return `${merged}${split}No bank is asked for two words${groups > 1 ? " by one group" : ""}.` +
    (share ? ` Lanes that ${kind === READ ? "read" : "write"} the same word share it.` : "");
}

/** @param {number} at @returns {Step[]} */
function requestOf(at) {
  const lanes = steps[at]?.wavefronts ? requests.get(steps[at].request) ?? [] : [];
  return lanes.map(lane => steps[lane]).sort((a, b) => a.thread - b.thread);
}

/** @param {Step[]} lanes @param {boolean} inColour */
function bankStrip(lanes, inColour) {
  const counts = wordsByBank(lanes.filter(lane => lane.flags & IN_WORST_GROUP)), tallest = Math.max(3, ...counts);
  return element("div", "strip", ...counts.map((count, bank) => {
    const bar = element("div", count > 1 ? "clash" : "");
    bar.style.height = `${100 * count / tallest}%`;
    bar.title = `Bank ${bank}: ${counted(count, "word")}`;
    if (inColour) bar.style.background = bankColour(bank);
    return bar;
  }));
}

/** @param {number} at @param {boolean} inColour */
function showBanks(at, inColour) {
  const step = steps[at], lanes = requestOf(at);
  const excuse = step?.kind === READ || step?.kind === WRITE
    ? "No wavefront: a GPU's compiler saves this access, by keeping the value in a register."
    : "Loads and stores show their banks here. A wavefront is one pass over the 32 banks.";
  if (!lanes.length) return byId("banks").replaceChildren(element("p", "", excuse));
  byId("banks").replaceChildren(
    element("h2", "", `Warp ${warpOf(step.thread)}: ${counted(step.wavefronts, "wavefront")}` +
      (step.conflicts ? "" : ", no conflict")),
    element("p", "why", explainWavefronts(lanes)), bankStrip(lanes, inColour),
    element("div", "scale", ...["bank 0", "words asked of each bank", "31"].map(text => element("span", "", text))));
}
