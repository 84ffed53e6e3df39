// The picture, what is drawn over it, and what the pointer and the keys do there.
//
// A scene has a `picture`, its `frame`, the `overlay`, `handles` to drag, `spots` to point at, `help`, and `click` and `key`.
// A handle is `at` a place. `aim` takes the pointer to where the handle would go, and `move` puts it there.

import { $, button, h, polylines, rectangle, render } from "../base/dom.js";
import { boxOf, distance } from "../base/plane.js";
import { state } from "../work/state.js";
import { ARROWS, centre, fit, grain, handleRadius, keepInView, pan, pointOf, zoom } from "./camera.js";
import { lookAt, magnify } from "./ink.js";
import { light, spotAt } from "./light.js";
import { finish, marks, take, tool } from "./tools.js";

const canvas = $("canvas");
const MOST_HANDLES = 1500;
const TRAVEL_PX = 3; // on the screen, beyond which a press is a drag
let scene = null;
let cursor = null; // where the pointer or the arrow keys last were

const dot = ([cx, cy], settings) => h("circle", { cx, cy, r: handleRadius(), ...settings });

export function showStage(next) {
  const moved = next?.owner !== scene?.owner || String(next?.frame) !== String(scene?.frame);
  scene = next;
  if (tool && tool.shown !== (state.panel ?? state.sheet)) finish();
  if (moved) light([]), (cursor = null);
  if (moved && scene?.frame) fit(scene.frame);
  if (!tool && !canvas.dragging) aimAt(null);
  lookAt(scene?.picture);
  canvas.classList.toggle("aiming", Boolean(tool));
  const [x, y, right, bottom] = scene?.picture?.frame ?? [];
  const handles = (scene?.handles ?? []).slice(0, MOST_HANDLES);
  render([
    scene?.picture?.url && h("image", { id: "image", href: scene.picture.url, x, y, width: right - x, height: bottom - y, preserveAspectRatio: "none" }),
    h("g", { id: "overlay" }, scene?.overlay),
    h("g", { id: "handles" }, handles.map((handle) => dot(handle.at, { key: handle.key, class: `handle ${handle.look ?? ""}`, ref: (node) => node && (node.handle = handle) }))),
    h("g", { id: "marks" }, marks.map((at) => dot(at))),
  ], $("scene"));
  const words = tool ? [h("b", {}, tool.words), button(tool.repeats ? "Done" : "Cancel", () => finish())] : h("span", {}, scene?.picture?.error ?? scene?.help);
  render(words, $("prompt"));
}

/** Draws the cross and the magnifier at a place, and a box from another. */
function aimAt(at, from) {
  const arm = 9 * grain();
  const cross = at && polylines([[[at[0] - arm, at[1]], [at[0] + arm, at[1]]], [[at[0], at[1] - arm], [at[0], at[1] + arm]]]);
  render([cross, from && rectangle(boxOf([from, at]))], $("aim"));
  magnify(at);
  if (at) $("loupe").classList.toggle("left", at[0] > centre()[0]);
}

const snaps = (event) => $("snap").ariaPressed === "true" && !event.altKey;
const aimed = (at, event) => (tool.snap && snaps(event) ? tool.snap(at) : at);

/** Follows a press. `drag` is told of each move once it has travelled, and `end` whether it did. */
function follow(press, drag, end) {
  const [stop, start] = [new AbortController(), [press.clientX, press.clientY]];
  const on = (type, listener) => canvas.addEventListener(type, listener, { signal: stop.signal });
  const over = (event, dragged) => (stop.abort(), (canvas.dragging = false), aimAt(null), end(event, dragged));
  canvas.setPointerCapture(press.pointerId);
  on("pointermove", (event) => (canvas.dragging ||= distance(start, [event.clientX, event.clientY]) > TRAVEL_PX) && drag(event));
  on("pointerup", (event) => over(event, canvas.dragging));
  on("pointercancel", () => over(null, false));
}

function dragHandle(press, node) {
  const { handle } = node;
  const goal = (event) => handle.aim?.(pointOf(event), snaps(event)) ?? pointOf(event);
  const drag = (event) => {
    const to = goal(event);
    node.setAttribute("transform", `translate(${to[0] - handle.at[0]} ${to[1] - handle.at[1]})`);
    aimAt(to, handle.from);
  };
  follow(press, drag, async (event, dragged) => {
    if (dragged) await handle.move(goal(event));
    else if (event) scene.click(handle, handle.at);
    node.removeAttribute("transform");
  });
}

canvas.addEventListener("pointerdown", (press) => {
  if (!scene?.frame || press.button || !press.isPrimary) return;
  const start = pointOf(press);
  if (!tool && press.target.handle) return dragHandle(press, press.target);
  if (tool?.spans) {
    return follow(press, (event) => aimAt(pointOf(event), start), (event, dragged) => {
      if (event && tool) dragged ? finish(boxOf([start, pointOf(event)])) : take(start);
    });
  }
  follow(press, (event) => pan(...pointOf(event).map((number, axis) => start[axis] - number)), (event, dragged) => {
    if (!event || dragged) return;
    if (tool) take(aimed(start, event));
    else scene.click(spotAt(scene.spots, start, 5 * grain()), start);
  });
});

canvas.addEventListener("pointermove", (event) => {
  if (event.buttons || !scene?.frame) return;
  cursor = pointOf(event);
  if (tool) aimAt(aimed(cursor, event), tool.from);
  else light([event.target.handle?.spot ?? spotAt(scene.spots, cursor, 5 * grain())].filter(Boolean));
});
canvas.addEventListener("pointerleave", () => (light([]), canvas.dragging || aimAt(null)));

function moveCursor(way, event) {
  cursor = (cursor ?? centre()).map((number, axis) => number + way[axis] * grain() * (event.shiftKey ? 25 : 2));
  keepInView(cursor);
  aimAt(aimed(cursor, event), tool.from);
}

canvas.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey) return;
  if (tool && event.key in ARROWS) moveCursor(ARROWS[event.key], event);
  else if (tool && event.key === "Enter") take(aimed(cursor ?? centre(), event));
  else if (!tool && scene?.key?.(event));
  else if (event.key in ARROWS) pan(...ARROWS[event.key].map((way) => 40 * way * grain()));
  else if (["+", "=", "-"].includes(event.key)) zoom(event.key === "-" ? 0.8 : 1.25);
  else if (event.key === "0") fit();
  else return;
  event.preventDefault();
});
addEventListener("keydown", (event) => event.key === "Escape" && tool && finish());

$("smaller").onclick = () => zoom(0.8);
$("larger").onclick = () => zoom(1.25);
$("fit").onclick = () => fit();
$("snap").onclick = () => ($("snap").ariaPressed = String($("snap").ariaPressed !== "true"));
