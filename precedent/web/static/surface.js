// Draws a surface that is a grid of points, closed around. It needs no WebGL, which hospital desktops often lack.

const LIGHT = [0, -0.55, 0.835]; // From above the viewer, and not aside, which would fake asymmetry.
const SIDES = ["Front", "Left", "Back", "Right"]; // Around the lowest ring.
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

function normalsOf(points) {
  return points.map((ring, row) =>
    ring.map((_, column) => {
      if (row === points.length - 1) return [0, 0, 1];
      const across = (one, other) => one.map((value, axis) => value - other[axis]);
      const [x, y, z] = across(ring[(column + 1) % ring.length], ring.at(column - 1));
      const [u, v, w] = across(points[row + 1][column], points[Math.max(row - 1, 0)][column]);
      const normal = [y * w - z * v, z * u - x * w, x * v - y * u];
      return normal.map((value) => value / Math.hypot(...normal));
    }),
  );
}

/** `points` and `colours` are by ring and place. Returns a function that draws them from a view's three axes. */
export function surface(canvas, points, colours, pixelsPerMm, centre) {
  const { width, height } = canvas;
  const [normals, pen] = [normalsOf(points), canvas.getContext("2d")];

  return (axes) => {
    const image = pen.createImageData(width, height);
    const depths = new Float32Array(width * height).fill(-Infinity);
    const corners = points.map((ring, row) =>
      ring.map((point, column) => {
        const [x, y, z] = axes.map((axis) => (dot(axis, point) - dot(axis, centre)) * pixelsPerMm);
        const facing = axes.map((axis) => dot(axis, normals[row][column]));
        const light = 0.35 + 0.47 * Math.max(dot(facing, LIGHT), 0) + 0.2 * Math.max(facing[2], 0);
        return [x + width / 2, y + height / 2, z, ...colours[row][column].map((value) => value * light)];
      }),
    );
    corners.slice(1).forEach((ring, below) =>
      ring.forEach((corner, column) => {
        fill(image, depths, corners[below].at(column - 1), corners[below][column], corner);
        fill(image, depths, corners[below].at(column - 1), corner, ring.at(column - 1));
      }),
    );
    pen.putImageData(image, 0, 0);
    Object.assign(pen, { font: "16px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: "#5b6672" });
    SIDES.forEach((name, quarter) => {
      const [x, y] = corners[0][(quarter * corners[0].length) / 4];
      const [right, down, towards] = axes.map((axis) => dot(axis, normals[0][(quarter * corners[0].length) / 4]));
      if (towards > -0.3) pen.fillText(name, x + 30 * right, y + 18 * (down + Math.max(towards, 0)));
    });
  };
}

function fill({ data, width, height }, depths, a, b, c) {
  const area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
  const span = (axis, size) => [
    Math.max(Math.ceil(Math.min(a[axis], b[axis], c[axis])), 0),
    Math.min(Math.max(a[axis], b[axis], c[axis]), size - 1),
  ];
  const [[left, right], [top, bottom]] = [span(0, width), span(1, height)];
  for (let y = top; y <= bottom; y++) {
    for (let x = left; x <= right; x++) {
      const s = ((x - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (y - a[1])) / area;
      const t = ((b[0] - a[0]) * (y - a[1]) - (x - a[0]) * (b[1] - a[1])) / area;
      const [rest, at] = [1 - s - t, y * width + x];
      const depth = rest * a[2] + s * b[2] + t * c[2];
      if (!(s >= -1e-6 && t >= -1e-6 && rest >= -1e-6 && depth > depths[at])) continue;
      depths[at] = depth;
      for (let k = 0; k < 3; k++) data[4 * at + k] = rest * a[3 + k] + s * b[3 + k] + t * c[3 + k];
      data[4 * at + 3] = 255;
    }
  }
}
