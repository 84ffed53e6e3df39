// The scene of a panel: its picture under what was read.

import { h, polylines, rectangle } from "../base/dom.js";
import { area, gapToBox, least } from "../base/plane.js";
import { choose } from "../kinds/controls.js";
import { editorOf, spotsOf } from "../kinds/editors.js";
import { retype } from "../kinds/texts.js";
import { drawn } from "../stage/light.js";
import { pictureOf } from "../stage/pictures.js";
import { edit } from "../work/edits.js";
import { set, state } from "../work/state.js";
import { replyOf } from "./asking.js";
import { openProblems, showProblem } from "./problems.js";

/** A mark leaves the keys with the picture, so that it can be moved or deleted. A label gives them to its field. */
function click(panel, spot, at) {
  const flagged = openProblems(panel).filter(({ box }) => box && !gapToBox(box, at));
  const problem = least(flagged, ({ box }) => area(box), spot?.box ? area(spot.box) / 2 : spot ? 0 : Infinity);
  if (problem) return showProblem(problem);
  const text = !spot && editorOf(panel).retypes && panel.figure.reading.scene.texts.find(({ box }) => !gapToBox(box, at));
  if (!spot) return text ? retype(panel, text.box) : set({ chosen: "" });
  const isMark = editorOf(panel).handles?.(panel, spotsOf(panel)).some((handle) => handle.id === spot.id);
  return choose(spot.id, !isMark);
}

function key(panel, event) {
  const [editor, id] = [editorOf(panel), state.chosen];
  if (!(id in panel.figure.places)) return false;
  if (event.key === "Enter") return choose(id, true);
  if (["Delete", "Backspace"].includes(event.key) && editor.deletion) return event.repeat || edit(panel, { do: editor.deletion, id });
  return editor.key?.(panel, event);
}

const paths = new WeakMap(); // of each figure, since they can be long

function overlayOf(panel) {
  const { figure } = panel;
  if (!paths.has(figure)) {
    const words = figure.reading.scene.texts.map((text) => rectangle(text.box, { class: "word" }));
    paths.set(figure, h("g", { class: "read" }, polylines(figure.outlines), editorOf(panel).drawing?.(figure), words));
  }
  const [chosen, path] = [spotsOf(panel).get(state.chosen), replyOf(panel)?.path];
  return [
    paths.get(figure),
    openProblems(panel).map(({ box }) => box && rectangle(box, { class: "trouble" })),
    chosen && h("g", { class: "chosen" }, drawn(chosen)),
    path?.length > 0 && polylines([path], { class: "way" }),
  ];
}

export function panelScene(panel) {
  const { reading, frame } = panel.figure;
  if (!reading.size[0]) return null;
  const view = reading.kind ? state.view : "overlay";
  const scene = { owner: panel, frame, picture: pictureOf(panel, view === "overlay" ? "picture" : view), spots: [], click() {} };
  if (view !== "overlay") return scene;
  const [editor, spots] = [editorOf(panel), spotsOf(panel)];
  const listeners = { click: (spot, at) => click(panel, spot, at), key: (event) => key(panel, event) };
  return { ...scene, ...listeners, overlay: overlayOf(panel), spots: [...spots.values()], handles: editor.handles?.(panel, spots), help: editor.help };
}
