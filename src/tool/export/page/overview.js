// The first page: findings, the split of wall time, and what limits the numbers.
import { data, findFunction, gridOf } from "./data.js";
import { card, el, functionLink, remark, styled, swatch } from "./dom.js";
import { change, count, duration, percent } from "./format.js";
import { tableCard } from "./table.js";

/** @typedef {import("./data.js").Summary} Summary */

/** @param {string[][]} figures each a label and a value */
const figuresCard = (figures) => el("section", { class: "figures" },
  ...figures.map(([label, value]) => el("div", {}, el("b", {}, value), el("span", { class: "faint" }, label))));

/** @param {number} number @param {string} one @param {string} many */
const counted = (number, one, many) => [number === 1 ? one : many, count(number)];

/** @param {import("./data.js").Finding} finding */
function findingLine(finding) {
  const func = findFunction(finding.function, (key) => key === "file" || key === "line" ? finding[key] : null);
  return el("div", { class: "finding" }, el("p", {}, finding.text),
    func >= 0 && remark("Callers and source: ", functionLink(func)));
}

/** @param {Summary} run */
function wallSplitCard(run) {
  if (!run.thread_wall_s) return null;
  // As on the first screen, idle threads are set apart: a library's sleeping helpers would dwarf the rest.
  const all = run.thread_wall_s - run.idle_s;
  const parts = [
    { name: "User code", seconds: run.user_wall_s, colour: "#e8742c" },
    { name: "Kernel", seconds: run.kernel_wall_s, colour: "#e9b93a" },
    { name: "Spinning", seconds: run.spinning_s, colour: "#c2508f" },
    { name: "Blocked", seconds: run.blocked_s - run.idle_s, colour: "#3f86dc" },
    { name: "Waiting for a CPU", seconds: run.queued_s, colour: "#2fa593" },
  ].filter(({ seconds }) => seconds >= all / 2000);
  return card("Where the wall time went",
    el("div", { class: "split" }, ...parts.map(({ name, seconds, colour }) =>
      styled(el("div", { title: name }), { background: colour, flex: String(1000 * seconds / all) }))),
    el("div", { class: "row" }, ...parts.map(({ name, seconds, colour }) =>
      swatch(colour, `${name} ${percent(seconds, all)} (${duration(seconds * 1e9)})`))),
    remark(`Of ${duration(all * 1e9)}, the lives of all threads together` +
      (run.idle_s > all / 100 ? `, less ${duration(run.idle_s * 1e9)} in which they were idle.` : ".")));
}

/** @param {string} title @param {Summary} run */
function notesCard(title, run) {
  const notes = [...run.notes.map(({ text }) => text),
    ...Object.entries(run.dropped).map(([cause, lost]) => `Dropped: ${count(lost)} (${cause.replaceAll("_", " ")}).`),
    ...run.exit_status ? [`The program exited with status ${run.exit_status}.`] : [],
    ...run.signal ? [`The program was ended by signal ${run.signal}.`] : []];
  return notes.length > 0 && card(title, ...notes.map((note) => el("p", {}, note)));
}

export function overviewPage() {
  const run = data.run.summary;
  return [
    figuresCard([["wall time", duration(run.wall_s * 1e9)], ["CPU time", duration(run.cpu_s * 1e9)],
      ["of it explained", percent(run.attributed_cpu_s, run.cpu_s)], counted(run.samples, "sample", "samples"),
      counted(run.threads, "thread", "threads"),
      run.ranks ? counted(run.ranks, "rank", "ranks") : counted(run.processes, "process", "processes"),
      ...run.parallel_efficiency ? [["parallel efficiency", percent(run.parallel_efficiency, 1)]] : []]),
    card("Findings", ...run.findings.map(findingLine), !run.findings.length && remark(data.series[0].perturbed
      ? "None: the program ran translated, so its times are perturbed."
      : "None of the faults that sonde looks for stands out.")),
    wallSplitCard(run), notesCard("Notes", run), tableCard("Hottest functions", gridOf("functions"), 8),
  ];
}

/** @param {Summary} before @param {Summary} after */
export function comparisonCards(before, after) {
  const figures = [["wall time", "wall_s"], ["CPU time", "cpu_s"]].map(([label, key]) =>
    [`${label}, ${change((after[key] - before[key]) * 1e9)}`, `${duration(before[key] * 1e9)} → ${duration(after[key] * 1e9)}`]);
  return [figuresCard(figures), notesCard("Notes on the run before", before), notesCard("Notes on the run after", after)];
}
