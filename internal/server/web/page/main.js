// Asks the server for its figures again and again, and shows them. The job that is shown is named after the # of the address.

import { draw } from "./chart.js";
import { bars, byID, html, note, show, table } from "./dom.js";
import { Rates, count, counted, shorten, size, span } from "./figures.js";
import { graph } from "./graph.js";

/** @typedef {import("./types.js").Detail} Detail */

const rates = new Rates();
const viewName = /** @type {HTMLSelectElement} */ (byID("view-name"));
const measure = /** @type {HTMLSelectElement} */ (byID("measure"));

/** @type {(path: string, query: Record<string, string>) => Promise<any>} */
async function ask(path, query) {
  // Unlike the document's own address, this one never has a password in it, which fetch would refuse.
  const address = new URL(`${path}?${new URLSearchParams(query)}`, location.origin + location.pathname);
  const response = await fetch(address, { signal: AbortSignal.timeout(20000) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @type {(state: string) => HTMLElement} */
const stateOf = (state) => html("span", { class: state }, state);

/** @type {(jobs: import("./types.js").Summary[], chosen: string | undefined) => HTMLElement} */
function jobTable(jobs, chosen) {
  if (jobs.length === 0) return note("There are none yet. CREATE JOB and CREATE MATERIALIZED VIEW make them.");
  const headings = ["job", "state", "in/s", "out/s", "rows in", "backlog", "watermark delay", "late", "bad", "state size", "checkpoint age"];
  return table(headings, 2, jobs.map((job) => [
    html("a", { href: `#${new URLSearchParams({ job: job.Name })}`, ...(job.Name === chosen && { "aria-current": "true" }) }, shorten(job.Name, 40)),
    stateOf(job.State),
    rates.of(`in ${job.Name}`, job.At, job.RowsIn),
    rates.of(`out ${job.Name}`, job.At, job.RowsOut),
    count(job.RowsIn),
    Object.entries(job.Backlog).filter(([, n]) => n > 0).map(([unit, n]) => counted(n, unit)).join(", ") || "0",
    span(job.WatermarkDelay), count(job.Late), count(job.Bad), size(job.StateBytes), span(job.CheckpointAge),
  ]));
}

/** @type {(job: Detail) => Element[]} */
function splitTable(job) {
  const rows = job.Splits.map((s) => [shorten(s.Stream, 24), shorten(s.Name, 32), stateOf(s.State), s.Watermark || "–", span(s.WatermarkDelay), counted(s.Backlog, s.Unit)]);
  const more = job.MoreSplits > 0 ? [note(`and ${count(job.MoreSplits)} more, which are further ahead`)] : [];
  return [table(["stream", "split", "state", "watermark", "delay", "backlog"], 4, rows), ...more];
}

/** @type {(job: Detail) => Element[]} */
function skew(job) {
  const parts = job.Operators.flatMap(({ Name, Partitions, HotKeys, Inputs }) => {
    if (!Partitions) return [];
    const total = Partitions.reduce((a, b) => a + b) || 1;
    const heading = html("p", {}, html("b", {}, Name), ` after ${Inputs[0].Grouping}`, HotKeys && `; hot keys: ${HotKeys}`);
    return [heading, bars(Partitions.map((value, i) => ({ label: `${i}`, value, text: `${count(value)} (${Math.round((100 * value) / total)}%)` })))];
  });
  return parts.length > 0 ? parts : [note("No operator shares its rows out among partitions.")];
}

/** @type {(job: Detail) => void} */
function showJob(job) {
  byID("job-name").textContent = job.Name;
  show(byID("findings"), job.Findings.length > 0 ? html("ul", {}, ...job.Findings.map((text) => html("li", {}, text))) : note("None."));
  show(byID("graph"), graph(job.Operators, (i) => rates.of(`${i} ${job.Name}`, job.At, job.Operators[i].RowsOut)));
  show(byID("splits"), ...splitTable(job));
  show(byID("skew"), ...skew(job));
}

/** @type {(select: HTMLSelectElement, names: string[], chosen: string) => void} */
function offer(select, names, chosen) {
  show(select, ...names.map((name) => html("option", { value: name }, name)));
  if (names.includes(chosen) && select.value !== chosen) select.value = chosen;
}

let shownJob = "";

/** @type {() => Promise<void>} */
async function refreshStatus() {
  const connection = byID("connection");
  try {
    /** @type {import("./types.js").Status} */
    const status = await ask("page/status", { job: new URLSearchParams(location.hash.slice(1)).get("job") ?? "" });
    rates.next();
    show(byID("jobs"), jobTable(status.Jobs, status.Detail?.Name));
    byID("job").hidden = !status.Detail;
    byID("view").hidden = status.Views.length === 0;
    if (status.Detail) showJob(status.Detail);
    // The chart follows the choice of a job, if that is a view.
    const [viewBefore, name] = [viewName.value, status.Detail?.Name ?? ""];
    offer(viewName, status.Views, name !== shownJob && status.Views.includes(name) ? name : viewBefore);
    shownJob = name;
    if (viewName.value !== viewBefore) await refreshChart();
    [connection.className, connection.textContent] = ["running", "live"];
  } catch (error) {
    [connection.className, connection.textContent] = ["failed", `The server does not answer, so these figures are old. ${error}`];
  }
}

/** @type {() => Promise<void>} */
async function refreshChart() {
  const [place, name, wanted] = [byID("chart"), viewName.value, measure.value];
  if (name === "") return;
  try {
    /** @type {import("./types.js").Chart} */
    const chart = await ask("page/view", { name, measure: wanted });
    if (name !== viewName.value || wanted !== measure.value) return;
    offer(measure, chart.Measures, chart.Measure);
    show(place, ...draw(chart, place.clientWidth));
  } catch (error) {
    show(place, html("p", { class: "failed" }, String(error)));
  }
}

/**
 * Repeats a refresh while the page is seen, and more seldom if it is slow.
 * @type {(refresh: () => Promise<void>, pause: number) => Promise<void>}
 */
async function repeat(refresh, pause) {
  const start = performance.now();
  if (!document.hidden) await refresh();
  setTimeout(() => repeat(refresh, pause), Math.max(pause, 5 * (performance.now() - start)));
}

addEventListener("hashchange", refreshStatus);
viewName.addEventListener("change", refreshChart);
measure.addEventListener("change", refreshChart);
repeat(refreshStatus, 1000);
repeat(refreshChart, 2000);
