// What sonde wrote into the page. Times are nanoseconds unless a name ends in _s; -1 is no index.

/**
 * @typedef {{name: string, full_name: string, object: string, file: number, line: number}} Func
 * @typedef {{name: string, metric: string, perturbed: boolean, samples: number, own: number[]}} Series
 * @typedef {string | number | boolean | string[] | null} Cell
 * @typedef {{key: ?string, title: ?string, type: string, source: string}} Column
 * @typedef {{depth: number, cells: Cell[], func?: number}} Row
 * @typedef {{view: string, legend: ?string, left_out: number,
 *   tree_column: ?number, columns: Column[], rows: Row[]}} Grid
 * @typedef {{bin_ns: number, bins: number, left_out: number,
 *   rows: {label: string, bins: number[]}[]}} Heat
 * @typedef {{text: string, function: ?string, file: string, line: number}} Finding
 * @typedef {Record<string, number> & {command: string[], host: string, findings: Finding[],
 *   notes: {text: string}[], dropped: Record<string, number>}} Summary
 *
 * @typedef {object} Data
 * @property {{summary: Summary}} run
 * @property {{summary: Summary}} [before] only in a comparison, whose series are after and before
 * @property {Func[]} functions
 * @property {number[]} parents of the call tree's nodes; a parent comes before its children
 * @property {number[]} callees the function of each node
 * @property {Series[]} series `own` is by node, and lacks the nodes that later series added
 * @property {number[][][]} lines by series: function, file, line, self, total, instructions
 * @property {{path: string, edited: boolean, text: (?string)[]}[]} files
 * @property {Record<string, Heat>} heat
 * @property {Grid[]} tables
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** The series that the reader chose last. */
export const chosen = { series: 0 };

/** A view's table, if it has rows.
 * @param {string} view */
export function gridOf(view) {
  return data.tables.find((grid) => grid.view === view && grid.rows.length);
}

/** @param {Grid} grid @param {Row} row @param {string} key */
export function cellOf(grid, row, key) {
  return row.cells[grid.columns.findIndex((column) => column.key === key)] ?? null;
}

/** @type {Map<Cell, number[]>} */
const byName = new Map();
data.functions.forEach(({ name }, func) => {
  if (!byName.get(name)?.push(func)) byName.set(name, [func]);
});

/**
 * The function of that name which best fits what else is known of it, or -1.
 * @param {Cell} name @param {(key: string) => Cell} known
 */
export function findFunction(name, known) {
  let best = -1, bestFit = -1;
  for (const func of byName.get(name) ?? []) {
    const { full_name, object, file, line } = data.functions[func];
    const below = Number(known("line")) - line;
    const fit = 4 * Number(full_name === known("full_name")) + 4 * Number(object === known("object")) +
      2 * Number(data.files[file]?.path === known("file")) + (below >= 0 ? 1 / (1 + below) : 0);
    if (fit > bestFit) [best, bestFit] = [func, fit];
  }
  return best;
}
