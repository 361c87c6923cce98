// The volume rendering: its tissues, their outlines on the histogram, and asking the server for each new picture.

import { ask, say, sentence } from "./server.js";
import { movable, turnable } from "./turning.js";

const panel = document.querySelector("#volume");
const [image, list, figure, chart] = ["img", "ul", "figure", "svg"].map((each) => panel.querySelector(each));
const found = await (await ask(panel.dataset.tissues)).json();
const [address, view] = [image.src, { turn: found.turn, tilt: found.tilt }];
let tissues, wanted;

/** One picture at a time, and always the latest that was wanted. It is smaller, and so quicker, while it moves. */
function draw(isMoving) {
  const chosen = JSON.stringify(tissues.map(({ name, low_hu, high_hu, ...rest }) => rest));
  wanted = `${address}?${new URLSearchParams({ ...view, size: isMoving ? 280 : image.getAttribute("width"), tissues: chosen })}`;
  if (image.complete) image.src = wanted;
}
image.addEventListener("load", () => wanted && image.src !== wanted && (image.src = wanted));
image.addEventListener("error", () => say("The picture could not be drawn. Reload the page."));

function add(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS(chart.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function reshape(tissue) {
  const shapes = chart.querySelector(".shapes");
  const placed = (corners) => corners.map(([low, high]) => [100 * low, 100 - 100 * high]);
  figure.hidden = false;
  shapes.replaceChildren();
  for (const other of tissues) if (other !== tissue) add(shapes, "polygon", { class: "other", points: placed(other.polygon) });
  const outline = add(shapes, "polygon", { fill: tissue.colour, tabindex: 0, "aria-label": "The whole outline" });
  const handles = tissue.polygon.map((_, at) => add(shapes, "circle", { r: 2, tabindex: 0, "aria-label": `Corner ${at + 1}` }));
  const place = () => {
    outline.setAttribute("points", placed(tissue.polygon));
    placed(tissue.polygon).forEach(([x, y], at) => handles[at].setAttribute("transform", `translate(${x} ${y})`));
  };
  [outline, ...handles].forEach((element, at) =>
    movable(element, 6, (across, down, isMoving) => {
      const pixels = 100 * chart.getScreenCTM().a;
      for (const corner of at ? [tissue.polygon[at - 1]] : tissue.polygon) {
        [across, -down].forEach((step, axis) => (corner[axis] = Math.min(Math.max(corner[axis] + step / pixels, 0), 1)));
      }
      place();
      if (!isMoving) draw(false);
    }),
  );
  place();
}

function row(tissue) {
  const item = panel.querySelector("template").content.firstElementChild.cloneNode(true);
  const [box, button] = [item.querySelector("[name=shown]"), item.querySelector("button")];
  item.querySelector("span").textContent = sentence(`${tissue.name}, ${tissue.high_hu} HU`).slice(0, -1);
  for (const input of item.querySelectorAll("input")) {
    const property = { checkbox: "checked", color: "value", range: "valueAsNumber" }[input.type];
    input[property] = tissue[input.name];
    if (input !== box) input.ariaLabel = `The ${input.name} of ${tissue.name}`;
    input.addEventListener("change", () => {
      tissue[input.name] = input[property];
      if (input !== box) box.checked = tissue.shown = true;
      draw(false);
    });
  }
  button.addEventListener("click", () => {
    for (const each of list.querySelectorAll("button")) each.ariaPressed = each === button;
    reshape(tissue);
  });
  return item;
}

function start() {
  tissues = structuredClone(found.tissues);
  list.replaceChildren(...tissues.map(row));
  list.querySelector("button")?.click();
}

chart.querySelector("image").setAttribute("href", found.histogram);
for (const [hu, at] of found.ticks) {
  const ticks = chart.querySelector(".ticks");
  add(ticks, "path", { class: "axis", d: `M${100 * at} 0V101M-1 ${100 - 100 * at}H100` });
  add(ticks, "text", { x: 100 * at, y: 105.5 }).textContent = hu;
  add(ticks, "text", { x: -6, y: 101 - 100 * at }).textContent = hu;
}
panel.querySelector("[data-reset]").addEventListener("click", () => (start(), draw(false)));
turnable(image, view, -90, draw);
start();
