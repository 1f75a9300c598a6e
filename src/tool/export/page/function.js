// One function: its callers, its callees and its source.
import { allTimes, callsOf, exceedsNoise } from "./calls.js";
import { chosen, data } from "./data.js";
import { card, el, fill, remark, seriesChoice, styled } from "./dom.js";
import { change, count, duration, percent } from "./format.js";
import { tableCard } from "./table.js";

const CONTEXT_LINES = 4;

/** @param {number[]} times */
export function describeTimes(times) {
  if (!data.before) return `${duration(times[chosen.series])} (${percent(times[chosen.series], allTimes[chosen.series])})`;
  return `${duration(times[1])} → ${duration(times[0])} (${change(times[0] - times[1])}` +
    `${exceedsNoise(times) ? "" : ", within noise"})`;
}

/** @param {string} title @param {Map<number, number[]>} calls */
function callsCard(title, calls) {
  const { series } = chosen;
  const heads = [["Function", "text"], ...data.before
    ? [["Before", "duration"], ["After", "duration"], ["Change", "duration"]]
    : [[data.series[series].name, "duration"], ["Of all", "percent"]]];
  const rows = [...calls].filter(([, times]) => data.before || times[series])
    .sort((a, b) => b[1][series] - a[1][series])
    .map(([func, times]) => ({ depth: 0, func, cells: [data.functions[func].name, ...data.before
      ? [times[1] / 1e9, times[0] / 1e9, (times[0] - times[1]) / 1e9]
      : [times[series] / 1e9, 100 * times[series] / allTimes[series]]] }));
  const { perturbed, metric } = data.series[series];
  const source = perturbed ? "perturbed" : metric === "cpu" ? "sampled" : "sampled, timed";
  const columns = heads.map(([head, type]) => ({ key: null, title: head, type, source }));
  const grid = { view: title.toLowerCase(), legend: null, left_out: 0, tree_column: null, columns, rows };
  return tableCard(title, grid, 8) ?? card(title, remark("None was seen."));
}

/** The lines to show: the stored ones near one that has a cost, or near the definition.
 * @param {number[]} marked @param {(?string)[]} text */
function linesAround(marked, text) {
  const lines = new Set(marked);
  for (const line of marked)
    for (let near = Math.max(1, line - CONTEXT_LINES); near <= Math.min(text.length, line + CONTEXT_LINES); near++)
      if (text[near - 1] !== null) lines.add(near);
  return [...lines].sort((a, b) => a - b);
}

/** @param {import("./data.js").Func} func @param {number} file @param {number[][]} costs */
function sourceCard(func, file, costs) {
  const { path, edited, text } = data.files[file], all = allTimes[chosen.series];
  const byLine = new Map(costs.map(([, , line, ...cost]) => [line, cost]));
  const isCounted = costs.some((cost) => cost[5]);
  /** @param {number} line */
  const heat = (line) => byLine.get(line)?.[isCounted ? 2 : 1] ?? 0;
  const most = [...byLine.keys()].reduce((max, line) => Math.max(max, heat(line)), 1);
  const lines = linesAround([...byLine.keys(), ...func.file === file && func.line ? [func.line] : []], text);
  const rows = lines.flatMap((line, i) => {
    const [self, total, instructions] = byLine.get(line) ?? [];
    const figures = [self ? percent(self, all) : "", total ? percent(total, all) : "",
      ...isCounted ? [instructions ? count(instructions) : ""] : []];
    const row = styled(el("tr", heat(line) === most ? { class: "hottest" } : {},
      ...figures.map((figure) => el("td", { class: "number" }, figure)),
      el("td", { class: "number faint" }, String(line)), el("td", {}, text[line - 1] ?? "")),
    { background: `rgb(var(--hot) / ${heat(line) && 0.06 + 0.3 * heat(line) / most})` });
    const gap = i > 0 && text.length > 0 && lines[i - 1] < line - 1;
    return gap ? [el("tr", {}, el("td", { colspan: figures.length + 1, class: "number faint" }, "⋮")), row] : [row];
  });
  const heads = ["Self", "Total", ...isCounted ? ["Instructions"] : [], "Line"];
  const box = el("div", { class: "scroll source", tabindex: 0 }, el("table", {},
    el("thead", {}, el("tr", {}, ...heads.map((head) => el("th", { class: "number" }, head)), el("th", {}, "Source"))),
    fill(el("tbody"), {}, rows)));
  requestAnimationFrame(() => {
    box.scrollTop = (rows.find((row) => row.className)?.offsetTop ?? 0) - box.clientHeight / 2;
  });
  return card(path, edited && remark("This file was edited after the build, so its lines may not match."),
    !text.length && remark("The result does not hold this file's text."), box);
}

/** @param {number} index */
function sourceCards(index) {
  const func = data.functions[index];
  const costs = (data.lines[chosen.series] ?? []).filter(([of, file, line]) => of === index && file >= 0 && line);
  const files = [...new Set([func.file, ...costs.map((cost) => cost[1])])].filter((file) => file >= 0);
  if (!files.length && !data.before) return [card("Source", remark("No source line is known: code needs debug info (-g) for that."))];
  return files.map((file) => sourceCard(func, file, costs.filter((cost) => cost[1] === file)));
}

/** @param {number} index @param {boolean} offersSeries */
export function functionPage(index, offersSeries) {
  const { full_name, object } = data.functions[index], { self, total, callers, callees } = callsOf(index);
  // A function that only waits has nothing to show by CPU time.
  if (offersSeries && !total[chosen.series] && total.some(Boolean)) chosen.series = total.findIndex(Boolean);
  const figures = el("span"), details = el("div");
  const draw = () => {
    figures.textContent = `Self ${describeTimes(self)} · Total ${describeTimes(total)}${object && ` · ${object}`}`;
    fill(details, {}, [el("div", { class: "pair" }, callsCard("Callers", callers), callsCard("Callees", callees)),
      ...sourceCards(index)]);
  };
  draw();
  return el("div", { id: "function" },
    card(full_name, el("div", { class: "row" }, offersSeries && seriesChoice(draw), figures)), details);
}
