// Tracing a vessel on each of two angiograms, with their profiles on the same axes where their units agree.

import { ask } from "./server.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [36, 505, 26, 178];
const traces = new Map();

function shape(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
  element.textContent = text;
  return element;
}

function ticks(most) {
  const decade = 10 ** Math.floor(Math.log10(most / 6));
  const step = [1, 2, 5, 10].map((each) => each * decade).find((each) => each >= most / 6);
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, index) => Number((index * step).toFixed(3)));
}

function plot(panel, { unit, points, distances, diameters, lesions }) {
  const peers = [...traces.values()].filter((each) => each.unit === unit);
  const longest = Math.max(...peers.map((each) => each.distances.at(-1)));
  const widest = 1.1 * Math.max(...peers.flatMap((each) => each.diameters));
  const x = (distance) => LEFT + ((RIGHT - LEFT) * distance) / longest;
  const y = (diameter) => BOTTOM - ((BOTTOM - TOP) * diameter) / widest;
  panel.querySelector(".profile").replaceChildren(
    ...ticks(widest).flatMap((each) => [
      shape("path", { class: "axis", d: `M${LEFT} ${y(each)}H${RIGHT}` }),
      shape("text", { x: LEFT - 16, y: y(each) + 4 }, each),
    ]),
    ...ticks(longest).map((each) => shape("text", { x: x(each), y: BOTTOM + 17 }, each)),
    shape("text", { x: 48, y: 13 }, `Diameter, ${unit}`),
    shape("text", { x: 270, y: 215 }, `Distance along the vessel, ${unit}`),
    shape("polyline", { class: "curve", points: distances.map((each, at) => [x(each), y(diameters[at])]).join(" ") }),
    ...lesions.map((lesion) => {
      const away = points.map(([column, row]) => Math.hypot(column - lesion.x, row - lesion.y));
      const at = away.indexOf(Math.min(...away));
      return shape("text", { class: "lesion", x: x(distances[at]), y: y(diameters[at]) + 16 }, `${Math.round(lesion.stenosis_pct)}%`);
    }),
  );
}

function mark(panel, ends, points = []) {
  panel.querySelector(".ends").setAttribute("d", ends.map((each) => `M${each}h0`).join(""));
  for (const line of panel.querySelectorAll(".frame polyline")) line.setAttribute("points", points.join(" "));
}

async function trace(panel, [[x1, y1], [x2, y2]]) {
  const said = panel.querySelector(".said");
  try {
    const found = await (await ask(`${panel.dataset.url}?${new URLSearchParams({ x1, y1, x2, y2 })}`)).json();
    const { unit, points, distances, diameters, tortuosity } = found;
    const widths = [Math.min, Math.max].map((pick) => pick(...diameters).toFixed(1)).join(" to ");
    said.textContent = `${Math.round(distances.at(-1))} ${unit} long, ${widths} ${unit} wide, tortuosity ${tortuosity}.`;
    mark(panel, [points[0], points.at(-1)], points);
    traces.set(panel, found);
  } catch (error) {
    said.textContent = error.message;
    mark(panel, []);
    traces.delete(panel);
    panel.querySelector(".profile").replaceChildren();
  }
  traces.forEach((each, own) => plot(own, each));
}

for (const panel of document.querySelectorAll(".tracer")) {
  const [frame, named] = [panel.querySelector("svg.frame"), panel.querySelector("select")];
  let start = null;
  frame.addEventListener("click", (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(frame.getScreenCTM().inverse());
    const point = [x, y].map(Math.round);
    named.value = "";
    if (start) trace(panel, [start, point]);
    else {
      mark(panel, [point]);
      panel.querySelector(".said").textContent = "Now click the other end.";
    }
    start = start ? null : point;
  });
  named.addEventListener("change", () => {
    start = null;
    trace(panel, JSON.parse(named.value));
  });
  if (named.value) trace(panel, JSON.parse(named.value));
}
