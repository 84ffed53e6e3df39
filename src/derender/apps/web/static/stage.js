// The picture, what is drawn over it, and what the pointer does there.

import * as api from "./api.js";
import { fit, grain, handleRadius, pan, pointOf } from "./camera.js";
import { $, polylines, prompt, rectangle, svg, toast } from "./dom.js";
import { editorOf } from "./editors.js";
import { light, partAt } from "./light.js";
import { correct, shown, state } from "./store.js";

const canvas = $("canvas");
const MOST_HANDLES = 1500;
let view = "overlay";
let drawn = {}; // the figure and the view that are on the canvas
let aim = null; // what the next click or drag is for

/** Takes the next click (`pick`) or drag (`span`) on the picture. Escape gives up. */
export function aimAt(next) {
  aim = next;
  canvas.classList.toggle("aiming", Boolean(aim));
  $("crop").setAttribute("aria-pressed", String(Boolean(aim?.span)));
  $("prompt").textContent = aim?.words ?? (view === "overlay" && shown() ? editorOf(shown()).help : "");
}

async function loadImage(figure, file) {
  const sort = view === "overlay" || !figure.reading.kind ? "picture" : view;
  const images = sort === "picture" ? (state.sheet.pictures ??= {}) : (figure.images ??= {});
  const key = `${sort} ${figure.frame}`;
  try {
    images[key] ??= api.post("image", file, { reading: figure.reading, view: sort }).then(async (reply) => URL.createObjectURL(await reply.blob()));
    const [wanted, address] = [drawn, await images[key]];
    if (wanted === drawn) $("image").setAttribute("href", address);
  } catch (error) {
    delete images[key];
    if (figure.reading.status !== "failed") toast(error.message);
  }
}

function showOverlay(figure) {
  const { scene, problems } = figure.reading;
  const editor = editorOf(figure);
  const places = editor.handles?.(figure) ?? [];
  const retype = (label) => async () => {
    const text = aim ? null : await prompt(label.asks ?? "What does this say?", label.text);
    if (text !== null && text !== label.text) label.retype(text);
  };
  $("overlay").replaceChildren(
    polylines(figure.outlines),
    ...scene.texts.map((text) => rectangle(text.box, { class: "word" })),
    ...problems.filter((problem) => problem.box).map((problem) => rectangle(problem.box, { class: "trouble" })),
  );
  $("handles").replaceChildren(
    ...(editor.labels?.(figure) ?? []).map((label) => rectangle(label.box, { class: "editable", onclick: retype(label) })),
    ...places.slice(0, MOST_HANDLES).map((place) => {
      const settings = { cx: place.at[0], cy: place.at[1], r: handleRadius(), class: place.yours ? "handle user" : "handle" };
      return Object.assign(svg("circle", settings), { place });
    }),
  );
}

export function showStage() {
  const figure = shown();
  for (const button of $("views").children) {
    button.setAttribute("aria-pressed", String(button.dataset.view === view));
    button.disabled = !figure?.reading.kind;
  }
  $("crop").disabled = !figure;
  if (drawn.figure === figure && drawn.view === view) return;
  const moved = drawn.sheet !== state.sheet || String(drawn.figure?.frame) !== String(figure?.frame);
  // A new reading of the same figure leaves the next click to what it was meant for.
  const stillAiming = !moved && drawn.view === view && drawn.figure?.reading.kind === figure?.reading.kind;
  drawn = { figure, view, sheet: state.sheet };
  for (const layer of ["overlay", "handles", "lit"]) $(layer).replaceChildren();
  if (moved) $("image").removeAttribute("href");
  aimAt(stillAiming ? aim : null);
  if (!figure) return;
  const [x, y, right, bottom] = figure.frame;
  for (const [name, value] of Object.entries({ x, y, width: right - x, height: bottom - y })) $("image").setAttribute(name, value);
  if (moved) fit(figure.frame);
  if (view === "overlay") showOverlay(figure);
  loadImage(figure, state.sheet.file);
}

function follow(event, move, end) {
  canvas.setPointerCapture(event.pointerId);
  const stop = new AbortController();
  canvas.addEventListener("pointermove", (moved) => move(pointOf(moved)), { signal: stop.signal });
  canvas.addEventListener("pointerup", (lifted) => (stop.abort(), end?.(pointOf(lifted))), { signal: stop.signal });
  canvas.addEventListener("pointercancel", () => stop.abort(), { signal: stop.signal });
}

const between = (a, b) => [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[0], b[0]), Math.max(a[1], b[1])];

canvas.addEventListener("pointerdown", (event) => {
  if (!shown() || event.button) return;
  const [start, handle, { pick, span }] = [pointOf(event), event.target, aim ?? {}];
  const travelled = (to) => Math.hypot(to[0] - start[0], to[1] - start[1]) > 2 * grain();
  if (pick) {
    aimAt(null);
    pick(start);
  } else if (span) {
    follow(event, (to) => light([{ box: between(start, to) }]), (to) => (aimAt(null), light([]), travelled(to) && span(between(start, to))));
  } else if (handle.place) {
    const put = ([x, y]) => (handle.setAttribute("cx", x), handle.setAttribute("cy", y));
    follow(event, put, (to) => (travelled(to) ? handle.place.move(to) : put(handle.place.at)));
  } else if (!handle.classList.contains("editable")) {
    follow(event, (to) => pan(start[0] - to[0], start[1] - to[1]));
  }
});

canvas.addEventListener("pointermove", (event) => {
  if (!event.buttons && shown()) light([partAt(pointOf(event), 5 * grain())].filter(Boolean), true);
});
canvas.addEventListener("pointerleave", () => light([]));
addEventListener("keydown", (event) => event.key === "Escape" && aimAt(null));

$("views").onclick = (event) => {
  view = event.target.dataset.view ?? view;
  showStage();
};

$("crop").onclick = async (event) => {
  const span = (crop) => correct((hints) => ({ ...hints, crop }));
  if (event.detail) return aimAt(aim?.span ? null : { span, words: "Drag over the part to read. Escape gives up." });
  // It was pressed by a key, so the box is typed.
  const typed = await prompt("Left, top, right and bottom, in pixels", shown().reading.box.join(", "));
  if (typed !== null) span(typed.trim() ? typed.trim().split(/[\s,;]+/).map(Number) : null);
};
