// Draws a view: lines over time if it has a time, and else bars.

import { bars, html, note, svg } from "./dom.js";
import { count, roughly } from "./figures.js";

/** @typedef {import("./types.js").Chart} Chart */
/** @typedef {import("./types.js").Point} Point */

const colours = 6;
const height = 260;
const margin = { left: 52, right: 12, top: 14, bottom: 26 };

/** @type {(chart: Chart, width: number) => Element[]} */
export function draw(chart, width) {
  if (chart.Points.length === 0) return [note("The view has no rows yet.")];
  if (chart.Time === "") {
    return [bars(chart.Points.map((p) => ({ label: p.Label || chart.Measure, value: p.Value, text: count(p.Value) }))), note("The greatest values.")];
  }
  /** @type {(points: Point[]) => number} */
  const weight = (points) => points.reduce((sum, p) => sum + Math.abs(p.Value), 0);
  const all = [...Map.groupBy(chart.Points.toReversed(), (p) => p.Label).values()];
  const series = all.sort((a, b) => weight(b) - weight(a)).slice(0, colours).sort((a, b) => a[0].Label.localeCompare(b[0].Label));
  const legend = html("p", { class: "legend" }, ...series.map((points, i) => html("span", { class: `s${i}` }, `● ${points[0].Label || chart.Measure}`)));
  const rest = all.length > series.length ? ` Only the ${series.length} greatest of ${all.length} series are drawn.` : "";
  return [lines(series, width), legend, note(`The latest rows, by ${chart.Time}.${rest}`)];
}

/**
 * Returns round numbers that span a range, and zero.
 * @type {(values: number[]) => number[]}
 */
function ticksOf(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (high - low || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, i) => (first + i) * step);
}

/** @type {(series: Point[][], width: number) => SVGElement} */
function lines(series, width) {
  const points = series.flat().sort((a, b) => a.At - b.At);
  const [first, last] = [points[0], points[points.length - 1]];
  const ticks = ticksOf(points.map((p) => p.Value));
  const [low, high] = [ticks[0], ticks[ticks.length - 1]];
  /** @type {(p: Point) => number} */
  const x = (p) => margin.left + ((width - margin.left - margin.right) * (p.At - first.At)) / (last.At - first.At || 1);
  /** @type {(value: number) => number} */
  const y = (value) => margin.top + ((height - margin.top - margin.bottom) * (high - value)) / (high - low);
  return svg("svg", { width, height, role: "img", "aria-label": "a line chart of the view" },
    ...ticks.flatMap((tick) => [
      svg("line", { class: "grid", x1: margin.left, x2: width - margin.right, y1: y(tick), y2: y(tick) }),
      svg("text", { class: "quiet", x: margin.left - 6, y: y(tick) + 4, "text-anchor": "end" }, roughly(tick)),
    ]),
    svg("text", { class: "quiet", x: margin.left, y: height - 6 }, first.Clock),
    svg("text", { class: "quiet", x: width - margin.right, y: height - 6, "text-anchor": "end" }, last.At > first.At ? last.Clock : ""),
    ...series.map((own, i) => svg("g", { class: `s${i}` },
      svg("polyline", { class: "series", points: own.map((p) => `${x(p)},${y(p.Value)}`).join(" ") }),
      ...own.map((p) => svg("circle", { class: "dot", cx: x(p), cy: y(p.Value), r: 2.5 }, svg("title", {}, `${p.Label} ${p.Clock}: ${count(p.Value)}`))),
    )),
  );
}
