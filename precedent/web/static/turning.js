// Turning a thing by dragging it, by the arrow keys, or by the page's buttons.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Calls `move` with each step across and down, in pixels, and once more with none when the pointer lets go. */
export function movable(element, keyStep, move) {
  let last;
  element.addEventListener("pointerdown", (event) => element.setPointerCapture((last = event).pointerId));
  element.addEventListener("pointermove", (event) => {
    if (!element.hasPointerCapture(event.pointerId)) return;
    move(event.clientX - last.clientX, event.clientY - last.clientY, true);
    last = event;
  });
  element.addEventListener("lostpointercapture", () => move(0, 0, false));
  element.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    move(...ARROWS[event.key].map((each) => each * keyStep), false);
  });
}

/** `view` holds the degrees from the front towards the left, and upwards. `draw` is told if it is still moving. */
export function turnable(element, view, lowest, draw) {
  const look = (turn, tilt, isMoving) => {
    Object.assign(view, { turn, tilt: Math.min(Math.max(tilt, lowest), 90) });
    draw(isMoving);
  };
  movable(element, 20, (across, down, isMoving) => look(view.turn - across / 2, view.tilt + down / 2, isMoving));
  for (const button of document.querySelectorAll("[data-turn]")) {
    button.addEventListener("click", () => look(Number(button.dataset.turn), Number(button.dataset.tilt), false));
  }
}
