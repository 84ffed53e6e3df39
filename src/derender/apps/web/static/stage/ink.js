// Snapping a click to the ink of the picture on show, and magnifying it.

import { $ } from "../base/dom.js";
import { along, distance, least, rounded } from "../base/plane.js";
import { grain } from "./camera.js";

const LEAST_STEP = 24; // the RGB distance across an edge that counts
const STROKE_PX = 4; // two edges this near are the sides of one line
const MARKER_PX = 24; // half the width of the largest
const LOUPE_PX = 25; // of the picture, across the magnifier

const sheet = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
let shown = null;
let origin = null; // the place of the first pixel, once the pixels have come
let scale = 1;

export async function lookAt(picture) {
  if (!picture?.blob) [shown, origin] = [null, null];
  if (!picture?.blob || picture === shown) return;
  [shown, origin] = [picture, null];
  const bitmap = await createImageBitmap(picture.blob);
  if (picture !== shown) return;
  Object.assign(sheet.canvas, { width: bitmap.width, height: bitmap.height });
  sheet.drawImage(bitmap, 0, 0);
  [origin, scale] = [picture.frame.slice(0, 2), bitmap.width / (picture.frame[2] - picture.frame[0])];
  bitmap.close();
}

const reach = () => Math.round(Math.min(12, Math.max(2, 6 * grain())));
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** A function that gives the colour of a pixel within `radius` of a place. Beyond the picture, its border goes on. */
function around(at, radius) {
  const sides = [sheet.canvas.width, sheet.canvas.height];
  const [x, y] = at.map((number, axis) => Math.floor(number) - origin[axis] - radius);
  const { data, width } = sheet.getImageData(x, y, 2 * radius + 1, 2 * radius + 1);
  return (pixel) => {
    const [across, down] = pixel.map((number, axis) => Math.min(Math.max(number - origin[axis], 0), sides[axis] - 1));
    const start = 4 * ((down - y) * width + across - x);
    return [data[start] ?? 0, data[start + 1] ?? 0, data[start + 2] ?? 0];
  };
}

function square([x, y], radius) {
  const offsets = Array.from({ length: 2 * radius + 1 }, (_, k) => k - radius);
  return offsets.flatMap((down) => offsets.map((across) => [x + across, y + down]));
}

/** The median of the pixels round a place. */
export function colourNear(at, radius = 1) {
  if (!origin) return [0, 0, 0];
  const colours = square(at.map(Math.floor), radius).map(around(at, radius));
  return [0, 1, 2].map((channel) => Uint8Array.from(colours, (colour) => colour[channel]).sort()[colours.length >> 1]);
}

/** Along one axis, to the nearest edge, or to the middle of a thin line. It looks `breadth` pixels to either side. */
export function toEdge(at, axis, breadth = 1) {
  if (!origin) return at;
  const [near, pixel] = [reach(), at.map(Math.floor)];
  const colourAt = around(at, near + STROKE_PX + breadth + 2);
  const steps = [];
  for (let edge = pixel[axis] - near - STROKE_PX; edge <= pixel[axis] + near + STROKE_PX; edge++) {
    let size = 0;
    for (let aside = -breadth; aside <= breadth; aside++) {
      const [before, after] = [edge - 1, edge].map((place) => colourAt(axis ? [pixel[0] + aside, place] : [place, pixel[1] + aside]));
      size += apart(before, after) / (2 * breadth + 1);
    }
    steps.push({ edge, size, pull: Math.abs(edge - at[axis]) > near + 0.5 ? 0 : size / (1 + ((edge - at[axis]) / (near / 2)) ** 2) });
  }
  const best = least(steps, (step) => -step.pull);
  if (!best.pull || best.size < LEAST_STEP / breadth) return at;
  const own = steps.filter(({ edge, size }) => Math.abs(edge - best.edge) <= STROKE_PX && size > 0.25 * best.size);
  const middle = own.reduce((sum, step) => sum + step.edge * step.size, 0) / own.reduce((sum, step) => sum + step.size, 0);
  return rounded(along(at, axis, [middle, middle]));
}

/** To a tick, a corner or a crossing. */
export const toCrossing = (at) => [toEdge(at, 0, 4)[0], toEdge(at, 1, 4)[1]];

/** To the middle of the marker there. If its ink runs on, as a line's does, then across that along `axis`. */
export function toMarker(at, axis = 1) {
  if (!origin) return at;
  const [colourAt, [x, y], near] = [around(at, MARKER_PX + 1), at.map(Math.floor), reach()];
  const ground = colourNear(at, MARKER_PX);
  const strength = (pixel) => apart(colourAt(pixel), ground);
  const seed = least(square([x, y], near), (pixel) => -strength(pixel) / (2 + distance(pixel, [x, y])));
  if (strength(seed) < 2 * LEAST_STEP) return at;
  const blob = new Map([[String(seed), seed]]);
  for (const [u, v] of blob.values()) {
    if (Math.max(Math.abs(u - x), Math.abs(v - y)) >= MARKER_PX) return toEdge(at, axis);
    for (const next of [-1, 0, 1].flatMap((du) => [-1, 0, 1].map((dv) => [u + du, v + dv]))) {
      if (!blob.has(String(next)) && strength(next) > strength(seed) / 2) blob.set(String(next), next);
    }
  }
  // A triangle is plotted at the middle of its box, and not at its centroid.
  const places = (k) => [...blob.values()].map((pixel) => pixel[k]);
  return [0, 1].map((k) => (Math.min(...places(k)) + Math.max(...places(k)) + 1) / 2);
}

/** Shows the pixels round a place under a cross, or with no place hides them. */
export function magnify(at) {
  const loupe = $("loupe");
  loupe.hidden = !at || !origin;
  if (loupe.hidden) return;
  const [pen, side, span] = [loupe.getContext("2d"), loupe.width, Math.max(LOUPE_PX, 24 * grain() * scale)];
  const [x, y] = at.map((number, axis) => (number - origin[axis]) * scale - span / 2);
  pen.imageSmoothingEnabled = false;
  pen.clearRect(0, 0, side, side);
  pen.drawImage(sheet.canvas, x, y, span, span, 0, 0, side, side);
  pen.fillStyle = "#d4148c";
  for (const start of [0, side / 2 + 8]) {
    pen.fillRect(start, side / 2 - 1, side / 2 - 8, 2);
    pen.fillRect(side / 2 - 1, start, 2, side / 2 - 8);
  }
}
