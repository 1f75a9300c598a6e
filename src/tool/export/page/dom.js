// Builds elements. Text only ever becomes text nodes, never markup.
import { chosen, data } from "./data.js";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {Element} E
 * @param {E} element @param {Record<string, string | number>} attributes @param {Child[]} children
 */
export function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Record<string, string | number>} attributes @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {HTMLElement} E
 * @param {E} element @param {Partial<CSSStyleDeclaration>} style
 */
export function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

/** @param {string} title @param {Child[]} children */
export const card = (title, ...children) => el("section", {}, el("h2", {}, title), ...children);

/** @param {Child[]} children */
export const remark = (...children) => el("p", { class: "faint" }, ...children);

/** @param {string} colour @param {string} text */
export const swatch = (colour, text) =>
  el("span", {}, styled(el("span", { class: "swatch" }), { background: colour }), text);

/** @param {string} label @param {() => void} act @param {Record<string, string>} attributes */
export function button(label, act, attributes = {}) {
  const element = el("button", attributes, label);
  element.onclick = act;
  return element;
}

/** Buttons of which one is pressed.
 * @param {string[]} labels @param {number} first @param {(index: number) => void} choose */
export function choice(labels, first, choose) {
  const buttons = labels.map((label, index) => button(label, () => {
    buttons.forEach((other, i) => other.setAttribute("aria-pressed", String(i === index)));
    choose(index);
  }, { "aria-pressed": String(index === first) }));
  return el("span", { class: "choice", role: "group" }, ...buttons);
}

/** @param {() => void} redraw */
export function seriesChoice(redraw) {
  return data.series.length > 1 && choice(data.series.map(({ name }) => name), chosen.series, (index) => {
    chosen.series = index;
    redraw();
  });
}

/** @param {string} label @param {(text: string) => void} search gets lower-case text */
export function searchBox(label, search) {
  const input = el("input", { type: "search", placeholder: `${label}  ( / )`, "aria-label": label });
  input.oninput = () => search(input.value.toLowerCase());
  return input;
}

/** @param {number} func */
export function functionLink(func) {
  const { name, full_name } = data.functions[func];
  return el("a", { href: `#function/${func}`, title: full_name }, name);
}

/** Columns and rows that each arrow key moves.
 * @type {Record<string, number[] | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
