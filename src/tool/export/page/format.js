// Numbers as text.

/** @param {number} ns */
export function duration(ns) {
  const size = Math.abs(ns);
  if (!ns) return "0 s";
  if (size >= 999.5e6) return `${(ns / 1e9).toFixed(2)} s`;
  if (size >= 999.5e3) return `${(ns / 1e6).toPrecision(3)} ms`;
  return size >= 999.5 ? `${(ns / 1e3).toPrecision(3)} µs` : `${Math.round(ns)} ns`;
}

/** @param {number} ns */
export const change = (ns) => (ns > 0 ? "+" : "") + duration(ns);

/** @param {number} part @param {number} all */
export const percent = (part, all) => `${(all ? 100 * part / all : 0).toFixed(1)}%`;

/** @param {number} value */
export const count = (value) => value.toLocaleString("en");

/** @param {number} value */
export const real = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @param {import("./data.js").Cell} cell @param {string} type */
export function cellText(cell, type) {
  if (typeof cell !== "number") return String(cell ?? "");
  switch (type) {
    case "seconds": return cell.toFixed(3);
    case "duration": return duration(cell * 1e9);
    case "percent": return percent(cell, 100);
    case "real": return real(cell);
    case "count": return count(cell);
    default: return String(cell);
  }
}
