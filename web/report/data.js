// The types of what host/page puts in the file, and its op rows as objects.

/**
 * @typedef {number | null} Figure null where it is unknown
 * @typedef {string | [rest: string]} FromName a whole text, or what follows the op's name in it
 * @typedef {[firstCycle: number, spans: number, place: number]} PackedRow
 * @typedef {{device: number, x: number, y: number, isDispatcher: boolean, risc: number, zones: PackedRow[],
 *            points: PackedRow, marks: PackedRow, hart?: string, name?: string}} PackedLane
 * @typedef {{x: number, y: number, count: number, first: number[]}} Holder
 * @typedef {{rows: number, columns: number, rowStep: number, columnStep: number, page: number[],
 *            shard: number[] | null, holders: Holder[], owners: number[]}} PageMap
 * @typedef {{shape: number[], dtype: string, layout: string, scheme: string, memory: string, map?: PageMap,
 *            problem?: string}} Tensor
 * @typedef {[x: number, y: number, cycles: Figure, riscs: [risc: number, cycles: Figure][]]} CoreFigures
 * @typedef {[risc: number, depth: number, site: number, isSum: number, untimed: number, isExact: number,
 *            ...figures: Figure[]]} ZoneLine
 * @typedef {{tensor: string, name?: string, id?: number, row?: Figure}} Edge
 * @typedef {{callers: string[], inputs: Edge[], inputCount: number, readers: Edge[],
 *            readerCount: number}} GraphPlace
 * @typedef {{advice: string[], arguments: [string, string][], inputs?: [string, number][],
 *            outputs?: [string, number][], graph?: GraphPlace, cores?: CoreFigures[],
 *            zones?: ZoneLine[], spread?: [minNs: Figure, meanNs: Figure, maxNs: number],
 *            measures?: Measure[]}} Note
 * @typedef {[kind: number, name: string, count: number, value: number, referenceCycles: number]} Measure
 *   Its kind is 0 for a counter, 1 for a NoC event, and 2 for a figure of an ops CSV.
 * @typedef {{isError: boolean, count: number, messages: string[]}} FindingKind
 * @typedef {{hasMarkers: boolean, idsChecked: boolean, idCheck: string, idCheckIsWhole: boolean,
 *   launches: number, markers: number, lost: number,
 *            mayHideLoss: boolean, audited: Figure, results: number,
 *            findings: Record<string, FindingKind>, halts: string}} Verdict
 * @typedef {[kind: number, id: Figure, device: Figure, cores: Figure, ns: Figure, gapNs: Figure,
 *            dram: Figure, flops: Figure, beginCycle: Figure, cycles: Figure, replay: number, launch: number,
 *            mergedNs?: Figure]} PackedOp
 * @typedef {[parent: number, func: number, line: Figure, isInlined: number, ...causesAndCycles: number[]]} CodeNode
 *   Nodes are numbered from 1, and 0 is the root.
 * @typedef {{hasCycles: boolean, causes: [key: string, words: string][],
 *            groups: {op: string, track: string, nodes: CodeNode[]}[],
 *            functions: [name: string, line: Figure, isLibrary: boolean][],
 *            lines: [file: number, line: number, text: string | null][], files: string[], notes: string[]}} Code
 * @typedef {[x: number, y: number, index: number, pages: number, cyclesAndPages: number[]]} PackedBuffer
 * @typedef {{waits: number[][], path: number[], buffers: PackedBuffer[]}} Drawing
 *   Each run has five numbers a wait: the gap before it, its cycles, its label, the run that woke it (-1 if unknown,
 *   and -2 if it never ended) and the cycles since that signal. A segment has its cycles, its run and its label.
 * @typedef {{row: number, device: number, cycles: number, beginCycle: number, texts: string[],
 *            runs: [x: number, y: number, risc: number, workCycles: number, waitCycles: number][],
 *            traffic: [x: Figure, y: number, part: number, label: number, bytes: number, busyCycles: number,
 *                      queuedCycles: number][], drawing?: Drawing}} OpWaits
 */

/**
 * @typedef {object} Profile
 * @property {string} file
 * @property {string} chip
 * @property {number} clockMhz
 * @property {[number, number]} grid 0 by 0 if unknown
 * @property {boolean} hasTimeline
 * @property {Verdict} verdict
 * @property {{headline: string, points: [text: string, rowNumber: number][]}[]} advice
 * @property {Code | null} code cycles by function and line
 * @property {{ops: OpWaits[], labels: string[]} | null} waits
 * @property {boolean} opensWhole whether the window starts at the start, whatever the signposts
 * @property {number} rowCount more than there are ops, if some were left out
 * @property {Record<number, string>} trackNames of RISCs, levels of interrupt and tasks
 * @property {Record<string, string> | null} hartNames by "(x,y)"; null for a chip of tiles
 * @property {boolean} hasSchedule whether zones have running times
 * @property {[name: string, file: string, line: number, role: string][]} sites
 * @property {number} siteCount more than there are sites, if some were left out
 * @property {string[]} cuts a sentence for each thing that was cut to keep the file small
 * @property {[type: number, name: string, label: FromName, bound: string, findings: string, byMemory: FromName,
 *             category: string][]} kinds
 * @property {PackedOp[]} ops
 * @property {Record<number, Note | undefined>} notes
 * @property {Tensor[]} tensors
 * @property {number[]} [rowNumbers] each op's row in its CSV, if they are not in that order
 * @property {string[]} spans each packed row, in base64
 * @property {{grainCycles: number, tooDeep: number, lanes: PackedLane[],
 *             deviceStartNs: Record<number, number | undefined>}} timeline
 */

/**
 * @typedef {object} Op
 * @property {number} row its place among the page's ops
 * @property {number} rowNumber in the ops CSV, where the header is 1
 * @property {"device" | "host" | "signpost"} type
 * @property {string} name
 * @property {string} label
 * @property {string} bound
 * @property {string} findings
 * @property {string} byMemory its name and where its first input lives
 * @property {string} category
 * @property {Figure} id
 * @property {Figure} device
 * @property {Figure} cores
 * @property {Figure} ns on the device
 * @property {Figure} hostNs
 * @property {Figure} gapNs
 * @property {Figure} dram
 * @property {Figure} flops
 * @property {Figure} beginNs of its firmware, on the timeline
 * @property {Figure} endNs
 * @property {number} replay
 * @property {Op[]} peers its launch's rows on all devices, itself included
 * @property {Figure | undefined} mergedNs defined for the row that stands for several peers
 */


/**
 * @param {Profile} profile
 * @param {number} device
 * @param {number} cycle counted from the device's first marker
 * @returns {number}
 */
export function timelineNs(profile, device, cycle) {
  return (profile.timeline.deviceStartNs[device] ?? 0) + (cycle * 1000) / profile.clockMhz;
}

/**
 * Gives each site that was left out an entry, since spans and zones still name it.
 * @param {Profile} profile
 */
export function fillSites({ sites, siteCount }) {
  /** @type {Profile["sites"][number]} */
  const unnamed = ["(name left out)", "", 0, "user"];
  while (sites.length < siteCount) sites.push(unnamed);
}

/**
 * @param {Profile} profile
 * @returns {Op[]}
 */
export function unpackOps(profile) {
  /** @type {Op["type"][]} */
  const types = ["device", "host", "signpost"];
  /** @type {Op[][]} */
  const launches = [];
  /** @type {(name: string, text: FromName) => string} */
  const spelled = (name, text) => (typeof text === "string" ? text : name + text[0]);
  return profile.ops.map((packed, row) => {
    const [kind, id, device, cores, ns, gapNs, dram, flops, begin, cycles, replay, launch, mergedNs] = packed;
    const [typeNumber, name, label, bound, findings, byMemory, category] = profile.kinds[kind];
    const type = types[typeNumber];
    /** @type {Op} */
    const op = {
      row, type, name, bound, findings, category, id, device, cores, gapNs, dram, flops, replay, mergedNs,
      label: spelled(name, label),
      byMemory: spelled(name, byMemory),
      rowNumber: profile.rowNumbers?.[row] ?? row + 2,
      ns: type === "host" ? null : ns,
      hostNs: type === "host" ? ns : null,
      beginNs: begin === null ? null : timelineNs(profile, device ?? 0, begin),
      endNs: begin === null || cycles === null ? null : timelineNs(profile, device ?? 0, begin + cycles),
      peers: (launches[launch] ??= []),
    };
    op.peers.push(op);
    return op;
  });
}
