// The flame graph, with its root at the top.
import { childFrames, exceedsNoise, rootFrame, timesUnder } from "./calls.js";
import { chosen, data } from "./data.js";
import { ARROWS, button, choice, el, fill, remark, searchBox, seriesChoice, styled, swatch } from "./dom.js";
import { describeTimes, functionPage } from "./function.js";

/**
 * @typedef {import("./calls.js").Frame} Frame
 * @typedef {{frame: Frame, x: number, width: number, row: number}} Box
 */

const ROW_HEIGHT = 20, MOST_FLAME_ROWS = 300, SHOWN_ANCESTORS = 4;
const GREY = "#c5cbd3", MATCH = "#e29bf5", WAITING = "#9cc3ee";

/** @param {string} text */
const hashOf = (text) => [...text].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) >>> 0, 7);

/** @param {number} ratio from -1, all gone, to 1, all new */
const changeColour = (ratio) => `hsl(${ratio > 0 ? 6 : 212} 88% ${86 - 22 * Math.sqrt(Math.abs(ratio))}%)`;

/** @param {Frame} frame */
function frameColour({ func, times }) {
  if (data.before) return exceedsNoise(times) ? changeColour((times[0] - times[1]) / Math.max(...times)) : GREY;
  if (func < 0) return GREY;
  const { name, object } = data.functions[func];
  if (chosen.series > 0 && !times[0]) return WAITING;
  if (name.startsWith("[")) return GREY;
  return `hsl(${14 + hashOf(object) % 24 + hashOf(name) % 14} 88% ${66 + hashOf(name) % 11}%)`;
}

/** @param {Frame} frame */
const frameName = ({ func }) => data.functions[func]?.name ?? "all";

class Flame {
  constructor() {
    this.inverted = false;
    this.zoomed = this.current = this.root = rootFrame(false);
    /** By function, during a search.
     * @type {?boolean[]} */
    this.matches = null;
    /** @type {Box[]} */
    this.boxes = [];
    this.canvas = el("canvas", { tabindex: 0, role: "application", "aria-label": "Flame graph" });
    this.scroller = el("div", { class: "scroll flame" }, this.canvas);
    this.status = el("p", { class: "status", "aria-live": "polite" });
    this.found = el("span", { id: "found", "aria-live": "polite" });
    this.details = el("div");
    this.canvas.onmousemove = (event) => this.describe(this.frameAt(event) ?? this.current);
    this.canvas.onmouseleave = () => this.describe(this.current);
    this.canvas.onclick = (event) => this.zoom(this.frameAt(event) ?? this.zoomed);
    this.canvas.onkeydown = (event) => this.press(event);
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.scroller);
  }

  /** @param {MouseEvent} event */
  frameAt({ offsetX, offsetY }) {
    return this.boxes.find(({ x, width, row }) =>
      row === Math.floor(offsetY / ROW_HEIGHT) && x <= offsetX && offsetX < x + width)?.frame;
  }

  /** @param {Frame} frame */
  describe(frame) {
    fill(this.status, {}, [el("b", {}, describeTimes(frame.times)), ` ${frameName(frame)}`]);
  }

  /** @param {Frame} frame */
  zoom(frame) {
    while (frame.parent && !frame.times[chosen.series]) frame = frame.parent;
    this.zoomed = this.current = frame;
    fill(this.details, {}, [frame.func >= 0 && functionPage(frame.func, false)]);
    this.scroller.scrollTop = 0;
    this.draw();
  }

  /** @param {boolean} inverted */
  invert(inverted) {
    this.inverted = inverted;
    this.zoom(this.root = rootFrame(inverted));
  }

  /** @param {string} text */
  search(text) {
    this.matches = text ? data.functions.map(({ name }) => name.toLowerCase().includes(text)) : null;
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const step = ARROWS[event.key], at = this.boxes.find(({ frame }) => frame === this.current);
    if (event.key === "Enter") {
      this.zoom(this.current);
    } else if (event.key === "Escape") {
      this.zoom(this.root);
    } else if (step && at && !event.altKey) {
      const row = this.boxes.filter((box) => box.row === at.row + step[1]);
      const next = step[0] ? row[row.indexOf(at) + step[0]]
        : row.find(({ frame }) => frame === at.frame.parent || frame.parent === at.frame);
      this.current = (next ?? at).frame;
      this.draw();
      this.scroller.scrollTop = (next ?? at).row * ROW_HEIGHT - this.scroller.clientHeight / 2;
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {number} fullWidth */
  layOut(fullWidth) {
    /** @type {Frame[]} */
    const path = [];
    for (let /** @type {?Frame} */ frame = this.zoomed; frame && path.length <= SHOWN_ANCESTORS; frame = frame.parent)
      path.unshift(frame);
    const boxes = path.map((frame, row) => ({ frame, x: 0, width: fullWidth, row }));
    const scale = fullWidth / this.zoomed.times[chosen.series];
    for (let i = boxes.length - 1; i < boxes.length && boxes[i].row < MOST_FLAME_ROWS; i++) {
      let x = boxes[i].x;
      for (const frame of childFrames(boxes[i].frame, this.inverted)) {
        const width = frame.times[chosen.series] * scale;
        if (width >= 0.5) boxes.push({ frame, x, width, row: boxes[i].row + 1 });
        x += width;
      }
    }
    return boxes;
  }

  /** @param {CanvasRenderingContext2D} pen @param {Box} box */
  paint(pen, { frame, x, width, row }) {
    const y = row * ROW_HEIGHT, letters = Math.floor((width - 8) / pen.measureText("m").width);
    const name = frameName(frame);
    pen.fillStyle = !this.matches ? frameColour(frame) : this.matches[frame.func] ? MATCH : GREY;
    pen.fillRect(x, y, width > 3 ? width - 1 : width, ROW_HEIGHT - 1);
    if (frame === this.current) pen.strokeRect(x + 1, y + 1, width - 3, ROW_HEIGHT - 3);
    pen.fillStyle = "#161a20";
    if (letters > 2) pen.fillText(name.length > letters ? `${name.slice(0, letters - 1)}…` : name, x + 4, y + 14, width - 8);
  }

  draw() {
    const { canvas, matches } = this, width = this.scroller.clientWidth, pen = canvas.getContext("2d");
    if (!width || !pen) return;
    this.boxes = this.layOut(width);
    const height = (this.boxes[this.boxes.length - 1].row + 1) * ROW_HEIGHT;
    styled(canvas, { height: `${height}px` });
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "12px ui-monospace, monospace", lineWidth: 2, strokeStyle: "#161a20" });
    for (const box of this.boxes) this.paint(pen, box);
    this.describe(this.current);
    this.found.textContent = matches && `Matches: ${describeTimes(timesUnder((node) => matches[data.callees[node]]))}`;
  }
}

export function flamePage() {
  const flame = new Flame(), series = el("span");
  // A function's page can change the series too.
  addEventListener("pageshown", () => {
    if (!series.isConnected) return;
    fill(series, {}, [seriesChoice(() => flame.zoom(flame.zoomed))]);
    flame.zoom(flame.zoomed);
  });
  const key = data.before
    ? [swatch(changeColour(0.8), "slower"), swatch(changeColour(-0.8), "faster"), swatch(GREY, "within sampling noise"),
      "Widths are those of the chosen run: code that is gone shows only under Before."]
    : data.series.length > 1 ? [swatch(WAITING, "only waiting, in wall time summed over threads")] : [];
  return el("div", {}, el("section", {},
    el("div", { class: "row" }, series,
      choice(["Top down", "Inverted"], 0, (index) => flame.invert(index === 1)),
      searchBox("Search functions", (text) => flame.search(text)),
      button("Reset zoom", () => flame.zoom(flame.root)), flame.found),
    flame.status, flame.scroller,
    remark("Click a function to zoom, and to see its callers and source below. Keys: arrows move, Enter zooms, Escape resets.",
      data.series.some(({ perturbed }) => perturbed) && " These times are perturbed: the program ran translated."),
    el("div", { class: "row faint" }, ...key)), flame.details);
}
