// The page's frame: its heading, theme and tabs. The address's fragment says what is shown.
import { data, gridOf } from "./data.js";
import { button, el, fill } from "./dom.js";
import { flamePage } from "./flame.js";
import { functionPage } from "./function.js";
import { heatCard, trafficCard } from "./heat.js";
import { comparisonCards, overviewPage } from "./overview.js";
import { rooflineCard } from "./roofline.js";
import { tableCard } from "./table.js";

/** @typedef {{id: string, title: string, has: unknown, build: () => import("./dom.js").Child[]}} Tab */

/**
 * A tab that is there if one of its views has rows.
 * @param {string} title @param {Record<string, string>} views their titles
 * @param {() => import("./dom.js").Child[]} charts @returns {Tab}
 */
function tablesTab(title, views, charts = () => []) {
  return {
    id: title.toLowerCase(), title, has: Object.keys(views).some(gridOf),
    build: () => [...charts(), ...Object.entries(views).map(([view, name]) => tableCard(name, gridOf(view)))],
  };
}

/** @returns {Tab[]} */
function listTabs() {
  const { before, run } = data;
  if (before)
    return [{ id: "flame", title: "Differential flame graph", has: true,
      build: () => [...comparisonCards(before.summary, run.summary), flamePage()] }];
  return [
    { id: "overview", title: "Overview", has: true, build: overviewPage },
    { id: "flame", title: "Flame graph", has: data.parents.length, build: () => [flamePage()] },
    tablesTab("Functions", { functions: "Functions", objects: "Programs and libraries" }),
    tablesTab("Lines", { lines: "Lines" }),
    tablesTab("Loops", { loops: "Loops" }),
    tablesTab("Waits", { waits: "Waits", io: "Input and output" }),
    tablesTab("Regions", { regions: "Regions" }),
    tablesTab("Threads", { threads: "Threads", processes: "Processes" }, () => [heatCard("Threads over time", data.heat.threads)]),
    tablesTab("MPI", { ranks: "Ranks", mpi: "MPI calls", traffic: "Traffic by pair" },
      () => [heatCard("Ranks over time", data.heat.ranks), trafficCard()]),
    tablesTab("Roofline", { roofline: "Hot loops", roofs: "Roofs" }, () => [rooflineCard()]),
    tablesTab("Heap", { heap: "Allocations" }),
    tablesTab("Counters", { counters: "Counters" }),
  ].filter(({ has }) => has);
}

const tabs = listTabs(), main = el("main", { tabindex: -1 });
const links = tabs.map(({ id, title }) => el("a", { href: `#${id}` }, title));
/** Tabs keep their zoom, search and order.
 * @type {Map<Tab, HTMLElement>} */
const built = new Map();

function route() {
  const [id, number] = location.hash.slice(1).split("/");
  const isFunction = id === "function" && Number(number) in data.functions;
  const tab = tabs.find((other) => other.id === id) ?? tabs[0];
  if (!isFunction && !built.has(tab)) built.set(tab, fill(el("div"), {}, tab.build()));
  fill(main, {}, [isFunction ? functionPage(Number(number), true) : built.get(tab)]);
  dispatchEvent(new Event("pageshown"));
  links.forEach((link, i) => link.setAttribute("aria-current", !isFunction && tabs[i] === tab ? "page" : "false"));
  if (isFunction) main.focus();
  scrollTo(0, 0);
}

const command = [data.before, data.run].flatMap((run) => run ? [run.summary.command.join(" ")] : []).join("  →  ");
const { classList } = document.documentElement, prefersDark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => classList.toggle("dark", prefersDark.matches);
prefersDark.onchange = followSystem;
followSystem();
document.title = `${command} · sonde`;
document.body.append(el("header", {},
  el("div", { class: "row" }, el("span", { class: "brand" }, "sonde"), el("h1", { title: command }, command),
    el("span", { class: "faint" }, `${data.run.summary.host} · ${new Date(data.run.summary.start_unix_s * 1000).toLocaleString()}`),
    button("Light / dark", () => classList.toggle("dark"))),
  el("nav", {}, ...links)), main);
addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  main.querySelector("input")?.focus();
  event.preventDefault();
});
route();
