// Points are [x, y], and boxes [left, top, right, bottom].

export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export const middle = ([x0, y0, x1, y1]) => [(x0 + x1) / 2, (y0 + y1) / 2];

export const area = ([x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);

export const boxOf = (points) => [Math.min, Math.max].flatMap((end) => [0, 1].map((axis) => end(...points.map((point) => point[axis]))));

export const gapToBox = ([x0, y0, x1, y1], [x, y]) => Math.hypot(Math.max(x0 - x, 0, x - x1), Math.max(y0 - y, 0, y - y1));

export const overlap = (a, b) => Math.max(0, Math.min(a[2], b[2]) - Math.max(a[0], b[0])) * Math.max(0, Math.min(a[3], b[3]) - Math.max(a[1], b[1]));

export const rounded = (numbers) => numbers.map((number) => Math.round(number * 100) / 100);

/** A point with one coordinate taken from another. */
export const along = (point, axis, other) => point.map((number, k) => (k === axis ? other[k] : number));

export function gapToLine(line, [x, y]) {
  const gaps = line.slice(1).map(([bx, by], k) => {
    const [ax, ay] = line[k];
    const share = Math.min(1, Math.max(0, ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1)));
    return Math.hypot(ax + share * (bx - ax) - x, ay + share * (by - ay) - y);
  });
  return gaps.reduce((a, b) => Math.min(a, b), Infinity);
}

/** The item of least cost, if any costs less than `most`. */
export function least(items, cost, most = Infinity) {
  let best;
  for (const item of items) {
    const own = cost(item);
    if (own < most) [best, most] = [item, own];
  }
  return best;
}

/** Shares of a figure's width and height to a pixel. Its corners may be in perspective (Heckbert, 1989). */
export function pixelOf([[x0, y0], [x1, y1], [x2, y2], [x3, y3]], u, v) {
  const [sx, sy, cross] = [x0 - x1 + x2 - x3, y0 - y1 + y2 - y3, (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2)];
  const [g, k] = [(sx * (y3 - y2) - (x3 - x2) * sy) / cross, ((x1 - x2) * sy - sx * (y1 - y2)) / cross];
  const mapped = (a, b, d) => (a + (b - a + g * b) * u + (d - a + k * d) * v) / (1 + g * u + k * v);
  return [mapped(x0, x1, x3), mapped(y0, y1, y3)];
}
