// Two heads and their difference, turned together.

import { surface } from "./surface.js";

const { directions, radii, sizes } = JSON.parse(document.querySelector("#data").textContent);
const [heads, sameSize] = [document.querySelector("#heads"), document.querySelector("#same-size")];
const [PLAIN, INWARD, EVEN, OUTWARD] = [[226, 208, 186], [33, 102, 172], [243, 241, 236], [178, 24, 43]];
const over = (grid, change) => grid.map((ring, row) => ring.map((value, column) => change(value, row, column)));
let [turn, tilt, painters, isDue] = [35, 20, [], false];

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
  look(turn, tilt);
}

/** In degrees, from the front towards the left, and upwards. The patient's x is to the left, y back and z up. */
function look(...angles) {
  [turn, tilt] = [angles[0], Math.min(Math.max(angles[1], -10), 90)];
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    const [[sin, cos], [up, level]] = [turn, tilt].map((each) => [Math.sin, Math.cos].map((f) => f((each * Math.PI) / 180)));
    const axes = [[cos, sin, 0], [sin * up, -cos * up, -level], [sin * level, -cos * level, up]];
    for (const paint of painters) paint(axes);
    isDue = false;
  });
}

let last;
heads.addEventListener("pointerdown", (event) => heads.setPointerCapture((last = event).pointerId));
heads.addEventListener("pointermove", (event) => {
  if (!heads.hasPointerCapture(event.pointerId)) return;
  look(turn - (event.clientX - last.clientX) / 2, tilt + (event.clientY - last.clientY) / 2);
  last = event;
});
heads.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: [10, 0], ArrowRight: [-10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] }[event.key];
  if (!step) return;
  event.preventDefault();
  look(turn + step[0], tilt + step[1]);
});
for (const button of document.querySelectorAll("[data-turn]")) {
  button.addEventListener("click", () => look(Number(button.dataset.turn), Number(button.dataset.tilt)));
}
sameSize.addEventListener("change", build);
build();
