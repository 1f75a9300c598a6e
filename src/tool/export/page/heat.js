// The heat maps of threads and ranks, and the traffic matrix.
import { cellOf, data, gridOf } from "./data.js";
import { ARROWS, card, choice, el, fill, remark, styled, swatch } from "./dom.js";
import { count, duration, real } from "./format.js";

const MOST_MATRIX_SIDE = 32;

/** @param {number} share */
const shade = (share) => `rgb(232 104 34 / ${share > 0 ? 0.05 + 0.95 * Math.min(share, 1) : 0})`;

/**
 * Shaded cells, which the pointer and the arrow keys read out.
 * @param {string[]} labels @param {number} columns @param {number} rowHeight
 * @param {(row: number, column: number) => number} share
 * @param {(row: number, column: number) => string} describe @param {HTMLElement} axis
 */
function cellMap(labels, columns, rowHeight, share, describe, axis) {
  const canvas = el("canvas", { width: columns, height: labels.length, tabindex: 0, role: "application", "aria-label": "Heat map" });
  const status = el("p", { class: "status", "aria-live": "polite" }, "Point at a cell, or use the arrow keys.");
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  let row = 0, column = 0;
  /** @param {number} x @param {number} y */
  const moveTo = (x, y) => {
    column = Math.max(0, Math.min(columns - 1, Math.floor(x)));
    row = Math.max(0, Math.min(labels.length - 1, Math.floor(y)));
    status.textContent = describe(row, column);
  };
  for (let y = 0; y < labels.length; y++) {
    for (let x = 0; x < columns; x++) {
      pen.fillStyle = shade(share(y, x));
      pen.fillRect(x, y, 1, 1);
    }
  }
  canvas.onmousemove = (event) => moveTo(event.offsetX / canvas.clientWidth * columns, event.offsetY / rowHeight);
  canvas.onkeydown = (event) => {
    const step = ARROWS[event.key];
    if (!step || event.altKey) return;
    moveTo(column + step[0], row + step[1]);
    event.preventDefault();
  };
  styled(canvas, { height: `${labels.length * rowHeight}px`, background: "var(--page)" });
  const names = labels.map((label) => styled(el("div", {}, label), { lineHeight: `${rowHeight}px` }));
  return el("div", {}, status, el("div", { class: "scroll map" },
    fill(el("div"), { class: "labels" }, names), canvas, el("div"), axis));
}

/** @param {string} title @param {import("./data.js").Heat | undefined} heat */
export function heatCard(title, heat) {
  if (!heat || heat.rows.length < 2 || !heat.rows.some(({ bins }) => bins.length)) return null;
  const { rows, bins, bin_ns } = heat;
  /** @param {number} row @param {number} bin */
  const cpus = (row, bin) => (rows[row].bins[bin] ?? 0) / bin_ns;
  const most = heat === data.heat.threads ? 1 : Math.max(1, ...rows.map((row) => Math.max(...row.bins) / bin_ns));
  const axis = el("div", { class: "axis faint" },
    ...[0, 0.25, 0.5, 0.75, 1].map((part) => el("span", {}, duration(part * bins * bin_ns))));
  return card(title,
    cellMap(rows.map(({ label }) => label), bins, rows.length > 16 ? 15 : 24, (row, bin) => cpus(row, bin) / most,
      (row, bin) => `${rows[row].label}, ${duration(bin * bin_ns)} to ${duration((bin + 1) * bin_ns)}: ` +
        `${cpus(row, bin).toFixed(2)} CPUs at work`, axis),
    remark(swatch(shade(1), `${real(most)} CPU at work. `), "Sampled CPU time, without that inside MPI or OpenMP's waits.",
      heat.left_out > 0 && ` The ${count(heat.left_out)} least busy are left out.`));
}

/** @param {import("./data.js").Grid} grid @param {string} key @param {string} unit */
function trafficMatrix(grid, key, unit) {
  const pairs = grid.rows.map((row) => ["sender", "receiver", key].map((name) => Number(cellOf(grid, row, name))));
  const ranks = pairs.reduce((most, [from, to]) => Math.max(most, from + 1, to + 1), data.run.summary.ranks ?? 0);
  const width = Math.ceil(ranks / MOST_MATRIX_SIDE), side = Math.ceil(ranks / width);
  const sums = new Float64Array(side * side);
  for (const [from, to, value] of pairs) sums[Math.floor(from / width) * side + Math.floor(to / width)] += value;
  const most = Math.max(...sums), firsts = Array.from({ length: side }, (_, i) => i * width);
  const labels = firsts.map((first) => width > 1 ? `${first}–${Math.min(first + width, ranks) - 1}` : String(first));
  const rowHeight = Math.min(48, Math.floor(480 / side));
  const axis = el("div", { class: "axis cells faint" }, ...firsts.map((first) => el("span", {}, String(first))));
  return el("div", {}, styled(cellMap(labels, side, rowHeight, (from, to) => sums[from * side + to] / most,
    (from, to) => `From ${labels[from]} to ${labels[to]}: ${count(sums[from * side + to])} ${unit}`, axis),
  { maxWidth: `${Math.max(360, side * 36)}px` }),
  remark(swatch(shade(1), `${count(most)} ${unit}. `), "Rows send and columns receive."));
}

export function trafficCard() {
  const grid = gridOf("traffic"), matrix = el("div", { id: "traffic" });
  if (!grid) return null;
  /** @param {number} index */
  const draw = (index) => matrix.replaceChildren(
    index ? trafficMatrix(grid, "messages", "messages") : trafficMatrix(grid, "message_bytes", "bytes"));
  draw(0);
  return card("Traffic", choice(["Bytes", "Messages"], 0, draw), matrix);
}
