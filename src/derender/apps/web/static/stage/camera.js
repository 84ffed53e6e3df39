// Zoom and pan. Everything in the canvas is in the picture's own pixels, or on a PDF's page in points.

import { $ } from "../base/dom.js";
import { rounded } from "../base/plane.js";

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HANDLE_PX = 4; // on the screen
const canvas = $("canvas");
let whole = [0, 0, 1, 1];
let view = [0, 0, 1, 1];

function look(next) {
  view = next;
  canvas.setAttribute("viewBox", view.join(" "));
  const radius = handleRadius();
  for (const handle of canvas.querySelectorAll("circle")) handle.setAttribute("r", radius);
}

let size = [1, 1];

/** The picture's pixels to one of the screen's. */
export const grain = () => Math.max(view[2] / size[0], view[3] / size[1]);
export const handleRadius = () => HANDLE_PX * grain();
export const centre = () => [view[0] + view[2] / 2, view[1] + view[3] / 2];

export function fit(frame = whole) {
  whole = frame;
  const margin = 0.015 * Math.max(frame[2] - frame[0], frame[3] - frame[1]) || 1;
  look([frame[0] - margin, frame[1] - margin, frame[2] - frame[0] + 2 * margin, frame[3] - frame[1] + 2 * margin]);
}

/** Brings a box into the middle, with some of what is round it. */
export function reveal([x0, y0, x1, y1]) {
  const side = Math.max(2.5 * (x1 - x0), 2.5 * (y1 - y0), (whole[2] - whole[0]) / 2);
  if (side > whole[2] - whole[0]) fit();
  else look([(x0 + x1 - side) / 2, (y0 + y1 - side) / 2, side, side]);
}

export const pan = (dx, dy) => look([view[0] + dx, view[1] + dy, view[2], view[3]]);

/** Pans no further than it takes to see a point. */
export function keepInView(point) {
  const beyond = (axis) => {
    const [offset, reach] = [point[axis] - centre()[axis], (size[axis] / 2) * grain()];
    return Math.abs(offset) > reach ? offset - Math.sign(offset) * 0.8 * reach : 0;
  };
  pan(beyond(0), beyond(1));
}

export function zoom(by, [x, y] = centre()) {
  const width = Math.min(Math.max(view[2] / by, 12), 4 * Math.max(whole[2] - whole[0], whole[3] - whole[1]));
  const share = width / view[2];
  look([x + (view[0] - x) * share, y + (view[1] - y) * share, width, view[3] * share]);
}

export function pointOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(canvas.getScreenCTM().inverse());
  return rounded([x, y]);
}

canvas.addEventListener("wheel", (event) => (event.preventDefault(), zoom(1.002 ** -event.deltaY, pointOf(event))), { passive: false });
new ResizeObserver(([{ contentRect }]) => {
  if (contentRect.width && contentRect.height) size = [contentRect.width, contentRect.height];
  look(view);
}).observe(canvas);
