// Two heads and their difference, turned together.

import { surface } from "./surface.js";
import { turnable } from "./turning.js";

const { directions, radii, sizes } = JSON.parse(document.querySelector("#data").textContent);
const [heads, sameSize] = [document.querySelector("#heads"), document.querySelector("#same-size")];
const [PLAIN, INWARD, EVEN, OUTWARD] = [[226, 208, 186], [33, 102, 172], [243, 241, 236], [178, 24, 43]];
const over = (grid, change) => grid.map((ring, row) => ring.map((value, column) => change(value, row, column)));
const view = { turn: 35, tilt: 20 };
let [painters, isDue] = [[], false];

function build() {
  const scale = sameSize.checked ? sizes[0] / sizes[1] : 1;
  const [a, b] = [radii[0], over(radii[1], (radius) => radius * scale)];
  const gaps = over(b, (radius, row, column) => radius - a[row][column]);
  const most = 5 * Math.max(Math.ceil(Math.max(...gaps.flat().map(Math.abs)) / 5), 1);
  const heat = over(gaps, (gap) => EVEN.map((even, k) => even + (((gap < 0 ? INWARD : OUTWARD)[k] - even) * Math.abs(gap)) / most));
  const reach = Math.max(...radii.flat(2), ...b.flat());
  painters = [[a], [b], [a, heat]].map(([own, colours = over(own, () => PLAIN)], index) => {
    const canvas = heads.querySelectorAll("canvas")[index];
    const points = over(own, (radius, row, column) => directions[row][column].map((part) => part * radius));
    return surface(canvas, points, colours, (0.46 * canvas.height) / reach, [0, 0, 0.4 * reach]);
  });
  document.querySelector("#less").textContent = `−${most} mm`;
  document.querySelector("#more").textContent = `+${most} mm`;
  for (const outline of document.querySelectorAll("polygon.b")) outline.setAttribute("transform", `scale(${scale})`);
  look();
}

/** The patient's x is to the left, y back and z up. */
function look() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    const [[sin, cos], [up, level]] = [view.turn, view.tilt].map((each) => [Math.sin, Math.cos].map((f) => f((each * Math.PI) / 180)));
    const axes = [[cos, sin, 0], [sin * up, -cos * up, -level], [sin * level, -cos * level, up]];
    for (const paint of painters) paint(axes);
    isDue = false;
  });
}

turnable(heads, view, -10, look);
sameSize.addEventListener("change", build);
build();
