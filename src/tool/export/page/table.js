// Sortable tables, flat or as a tree.
import { cellOf, findFunction } from "./data.js";
import { button, el, fill, functionLink, remark, searchBox } from "./dom.js";
import { cellText, count } from "./format.js";

/** @typedef {import("./data.js").Grid} Grid @typedef {import("./data.js").Row} Row */

const PAGE_ROWS = 200;

/** @param {import("./data.js").Column} column */
const isMeasure = ({ type }) => type !== "text" && type !== "id";

/** The function that a cell names, or -1.
 * @param {Grid} grid @param {Row} row @param {number} index */
function functionIn(grid, row, index) {
  const { key, title } = grid.columns[index];
  if (title !== "Function" && title !== "Hottest function" && key !== "caller") return -1;
  return row.func ?? findFunction(row.cells[index], (other) => cellOf(grid, row, other));
}

/** @param {Grid} grid @param {Row} row @param {number} index */
function tableCell(grid, row, index) {
  const { type } = grid.columns[index], value = row.cells[index];
  const func = functionIn(grid, row, index), text = cellText(value, type);
  const cell = el("td", type === "text" ? { title: text } : { class: "number" },
    func >= 0 ? functionLink(func) : text);
  if (type === "percent")
    cell.style.background = `linear-gradient(90deg, rgb(var(--hot) / .28) ${Number(value)}%, transparent 0)`;
  return cell;
}

/** Sorts among siblings, and leaves out what lies under closed rows.
 * @param {Row[]} rows @param {(a: Row, b: Row) => number} compare @param {Set<Row>} closed */
function arrange(rows, compare, closed) {
  /** @type {Map<Row | undefined, Row[]>} */
  const children = new Map();
  /** @type {Row[]} */
  const path = [], arranged = [];
  for (const row of rows) {
    path[row.depth] = row;
    if (!children.get(path[row.depth - 1])?.push(row)) children.set(path[row.depth - 1], [row]);
  }
  /** @param {Row} [row] */
  const under = (row) => (children.get(row) ?? []).sort(compare).reverse();
  for (let pending = under(), row; (row = pending.pop());) {
    arranged.push(row);
    if (!closed.has(row)) for (const child of under(row)) pending.push(child);
  }
  return { arranged, children };
}

class SortableTable {
  /** @param {Grid} grid @param {number} limit the rows shown at first */
  constructor(grid, limit) {
    this.grid = grid;
    this.limit = limit;
    this.filter = "";
    /** @type {Set<Row>} */
    this.closed = new Set();
    /** -1 keeps the view's own order. */
    this.sorted = -1;
    this.falling = true;
    this.shown = [...grid.columns.keys()].filter((index) =>
      grid.columns[index].title && grid.rows.some(({ cells }) => (cells[index] ?? "") !== ""));
    const named = this.shown.findIndex((index) => grid.columns[index].title === "Function");
    if (named > 0) this.shown.unshift(...this.shown.splice(named, 1));
    this.heads = this.shown.map((index) => {
      const { type, title, source } = grid.columns[index];
      return el("th", { scope: "col", class: type === "text" ? "" : "number", title: `Source: ${source}` },
        button(title ?? "", () => this.sortBy(index)));
    });
    this.body = el("tbody");
    this.more = button("Show more", () => { this.limit += PAGE_ROWS; this.draw(); });
    this.element = el("div", {}, el("div", { class: "scroll" },
      el("table", {}, el("thead", {}, el("tr", {}, ...this.heads)), this.body)), this.more);
    this.draw();
  }

  /** @param {number} index */
  sortBy(index) {
    this.falling = index === this.sorted ? !this.falling : isMeasure(this.grid.columns[index]);
    this.sorted = index;
    this.heads.forEach((head) => head.removeAttribute("aria-sort"));
    this.heads[this.shown.indexOf(index)].setAttribute("aria-sort", this.falling ? "descending" : "ascending");
    this.draw();
  }

  /** Blank cells come last.
   * @param {Row} first @param {Row} second */
  compare(first, second) {
    const a = first.cells[this.sorted] ?? null, b = second.cells[this.sorted] ?? null;
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "string" ? a.localeCompare(String(b)) : Number(a) - Number(b);
    return this.falling ? -order : order;
  }

  /** @param {Row} row @param {number} position @param {boolean} hasChildren */
  line(row, position, hasChildren) {
    const cells = this.shown.map((index) => tableCell(this.grid, row, index));
    const label = cells[this.shown.indexOf(this.grid.tree_column ?? -1)], isOpen = !this.closed.has(row);
    if (label) label.style.paddingLeft = `${26 + 18 * Math.min(row.depth, 20)}px`;
    if (label && hasChildren) {
      label.prepend(button(isOpen ? "▾" : "▸", () => {
        if (!this.closed.delete(row)) this.closed.add(row);
        this.draw();
        this.body.rows[position].querySelector("button")?.focus();
      }, { "aria-expanded": String(isOpen), "aria-label": "Inner rows" }));
    }
    return el("tr", {}, ...cells);
  }

  draw() {
    const { arranged, children } = arrange(this.grid.rows, (a, b) => this.compare(a, b), this.closed);
    const rows = arranged.filter(({ cells }) => !this.filter ||
      this.shown.some((index) => String(cells[index] ?? "").toLowerCase().includes(this.filter)));
    fill(this.body, {}, rows.slice(0, this.limit).map((row, i) => this.line(row, i, children.has(row))));
    this.more.hidden = rows.length <= this.limit;
  }
}

/** @param {string} title @param {Grid | undefined} grid @param {number} limit */
export function tableCard(title, grid, limit = PAGE_ROWS) {
  if (!grid?.rows.length) return null;
  const table = new SortableTable(grid, limit);
  const sources = new Set(table.shown.map((index) => grid.columns[index]).filter(isMeasure)
    .map(({ source }) => source).filter(Boolean));
  const filter = limit === PAGE_ROWS && grid.rows.length > 12 && el("div", { class: "row" },
    searchBox("Filter rows", (text) => { table.filter = text; table.draw(); }));
  return el("section", { "data-view": grid.view }, el("h2", {}, title), filter, table.element,
    remark(grid.legend, sources.size > 0 && ` Sources: ${[...sources].join(", ")}.`,
      grid.left_out > 0 && ` ${count(grid.left_out)} more rows are only in 'sonde report --view ${grid.view}'.`));
}
