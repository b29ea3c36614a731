// Draws a job's operators, with the rows flowing down.

import { note, svg } from "./dom.js";
import { count, counted, shorten } from "./figures.js";

/** @typedef {import("./types.js").Operator} Operator */

const box = { width: 236, height: 42 };
const pitch = { x: 252, y: 68 };

/**
 * Each source has a lane, and a later operator lies between those that feed it.
 * @type {(operators: Operator[]) => {x: number, y: number}[]}
 */
function layOut(operators) {
  /** @type {{x: number, y: number}[]} */
  const places = [];
  let lanes = 0;
  for (const { Inputs } of operators) {
    const feeders = Inputs.map((input) => places[input.From]);
    const place = feeders.length === 0
      ? { x: 1 + pitch.x * lanes++, y: 1 }
      : { x: feeders.reduce((sum, p) => sum + p.x, 0) / feeders.length, y: Math.max(...feeders.map((p) => p.y)) + pitch.y };
    while (places.some((other) => other.y === place.y && Math.abs(other.x - place.x) < box.width)) place.y += pitch.y;
    places.push(place);
  }
  return places;
}

/** @type {(from: {x: number, y: number}, to: {x: number, y: number}, grouping: string) => SVGElement[]} */
function edge(from, to, grouping) {
  const [x1, y1, x2] = [from.x + box.width / 2, from.y + box.height, to.x + box.width / 2];
  const end = x2 + Math.sign(x1 - x2) * Math.min(Math.abs(x1 - x2), box.width / 3);
  const turn = Math.max(y1, to.y - (pitch.y - box.height));
  const bend = (turn + to.y) / 2;
  return [
    svg("path", { class: grouping ? "edge exchange" : "edge", d: `M${x1} ${y1}V${turn}C${x1} ${bend} ${end} ${bend} ${end} ${to.y}` }),
    svg("text", { class: "quiet", x: x1 + (x1 < x2 ? -8 : 8), y: y1 + 16, "text-anchor": x1 < x2 ? "end" : "start" }, shorten(grouping, 20)),
  ];
}

/** @type {(operators: Operator[], rateOf: (index: number) => string) => Element} */
export function graph(operators, rateOf) {
  if (operators.length === 0) return note("The job has no plan.");
  const places = layOut(operators);
  const edges = operators.flatMap((o, i) => o.Inputs.flatMap((input) => edge(places[input.From], places[i], input.Grouping)));
  const nodes = operators.map((o, i) => svg("g", { class: o.StateRows === null ? "node" : "node keeps", transform: `translate(${places[i].x} ${places[i].y})` },
    svg("title", {}, o.Detail),
    svg("rect", { ...box, rx: 6 }),
    svg("text", { class: "name", x: 10, y: 17 }, shorten(o.Name, 22)),
    svg("text", { class: "rate", x: box.width - 10, y: 17, "text-anchor": "end" }, `${rateOf(i)}/s`),
    svg("text", { class: "quiet", x: 10, y: 34 }, `${count(o.RowsOut)} out` + (o.StateRows === null ? "" : `, keeps ${counted(o.StateRows, "row")}`)),
  ));
  const width = Math.max(...places.map((p) => p.x)) + box.width + 40;
  const height = Math.max(...places.map((p) => p.y)) + box.height + 2;
  return svg("svg", { width, height, role: "img", "aria-label": "the job's operators" }, ...edges, ...nodes);
}
