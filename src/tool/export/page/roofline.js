// The roofline chart: loops and roofs for one thread, on logarithmic axes.
import { cellOf, findFunction, gridOf } from "./data.js";
import { card, fill, remark } from "./dom.js";
import { real } from "./format.js";

const PLOT = { left: 64, right: 880, top: 16, bottom: 420 };

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Whole powers of ten around the values.
 * @param {number[]} values @param {number} from @param {number} to */
function logAxis(values, from, to) {
  const low = Math.floor(Math.log10(Math.min(...values) / 1.5)), high = Math.ceil(Math.log10(Math.max(...values) * 1.5));
  return {
    ticks: Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i)),
    /** @param {number} value */
    at: (value) => from + (to - from) * (Math.log10(value) - low) / (high - low),
  };
}

/** The best of each kind for one thread.
 * @param {import("./data.js").Grid} grid @param {string} key */
function bestRoofs(grid, key) {
  /** @type {Map<string, number>} */
  const best = new Map();
  for (const row of grid.rows) {
    const kind = String(cellOf(grid, row, "kind")), rate = Number(cellOf(grid, row, key));
    if (cellOf(grid, row, "threads") === 1 && rate > (best.get(kind) ?? 0)) best.set(kind, rate);
  }
  return best;
}

/** @param {import("./data.js").Grid} grid */
function plottedLoops(grid) {
  return grid.rows.map((row) => {
    /** @param {string} key */
    const known = (key) => cellOf(grid, row, key);
    return {
      label: `${known("name")}:${known("line")}`, func: findFunction(known("name"), known),
      intensity: Number(known("flops")) / Number(known("accessed_bytes")), share: Number(known("self_percent")),
      rate: Number(known("gflop_per_s")) / Math.max(1, Number(known("threads"))),
    };
  }).filter(({ rate, intensity }) => rate > 0 && intensity > 0);
}

export function rooflineCard() {
  const roofs = gridOf("roofs"), grid = gridOf("roofline");
  if (!roofs || !grid) return null;
  const peaks = bestRoofs(roofs, "gflop_per_s"), bandwidths = bestRoofs(roofs, "gbyte_per_s"), loops = plottedLoops(grid);
  if (!peaks.size || !bandwidths.size) return null;
  const { left, right, top, bottom } = PLOT, peak = Math.max(...peaks.values()), widest = Math.max(...bandwidths.values());
  const x = logAxis([...loops.map((loop) => loop.intensity).filter(Number.isFinite), peak / widest / 4,
    ...[...bandwidths.values()].map((rate) => peak / rate)], left, right);
  const least = x.ticks[0];
  const y = logAxis([...loops.map((loop) => loop.rate), peak, least * Math.min(...bandwidths.values())], bottom, top);
  return card("Roofline", svg("svg", { viewBox: "0 0 900 464", "aria-label": "Roofline chart" },
    ...x.ticks.flatMap((tick) => [svg("path", { class: "grid", d: `M${x.at(tick)} ${top}V${bottom}` }),
      svg("text", { x: x.at(tick), y: bottom + 16, "text-anchor": "middle" }, real(tick))]),
    ...y.ticks.flatMap((tick) => [svg("path", { class: "grid", d: `M${left} ${y.at(tick)}H${right}` }),
      svg("text", { x: left - 6, y: y.at(tick) + 4, "text-anchor": "end" }, real(tick))]),
    svg("text", { x: (left + right) / 2, y: bottom + 38, "text-anchor": "middle" }, "FLOPs per byte loaded or stored"),
    svg("text", { transform: `translate(12 ${bottom / 2}) rotate(-90)`, "text-anchor": "middle" }, "GFLOP/s per thread"),
    ...[...peaks].flatMap(([kind, rate]) => [
      svg("path", { class: "roof", d: `M${x.at(Math.max(least, rate / widest))} ${y.at(rate)}H${right}` }),
      svg("text", { x: right - 4, y: y.at(rate) - 5, "text-anchor": "end" }, `${kind} ${real(rate)} GFLOP/s`)]),
    ...[...bandwidths].flatMap(([kind, rate]) => {
      const from = y.at(least * rate), knee = x.at(peak / rate);
      const slope = Math.atan2(y.at(peak) - from, knee - left) * 180 / Math.PI;
      return [svg("path", { class: "roof", d: `M${left} ${from}L${knee} ${y.at(peak)}` }),
        svg("text", { x: 8, y: -4, transform: `translate(${left} ${from}) rotate(${slope})` }, `${kind} ${real(rate)} GB/s`)];
    }),
    ...loops.map(({ label, func, intensity, rate, share }) => {
      const cx = Math.min(right, x.at(intensity)), cy = y.at(rate), r = 4 + Math.sqrt(share), flips = cx > right - 150;
      return svg("a", { href: `#function/${func}` }, svg("title", {}, `${label}: ${real(rate)} GFLOP/s`),
        svg("circle", { cx, cy, r }),
        svg("text", { x: cx + (flips ? -r - 4 : r + 4), y: cy + 4, "text-anchor": flips ? "end" : "start" }, label));
    })),
  remark("A larger dot took more time. A loop without loads or stores is at the right edge; one without a rate is only in the table."));
}
