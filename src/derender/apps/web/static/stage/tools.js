// Asking the user for a place or a box on the picture. Each gives null if they give up, or turn to something else.

import { $ } from "../base/dom.js";
import { boxOf } from "../base/plane.js";
import { changed, state } from "../work/state.js";

/** What the next click is for. `marks` are places to show meanwhile, `snap` takes a click to the ink, and `from` is a box's first corner. */
export let tool = null;
export let marks = [];

let opener = null;

export function finish(result = null) {
  const ended = tool;
  tool = null;
  ended?.resolve(result);
  changed().then(() => {
    if (ended && !tool && document.activeElement === $("canvas")) opener?.focus({ preventScroll: true });
  });
}

function start(settings) {
  finish();
  if (document.activeElement !== $("canvas")) opener = document.activeElement;
  state.view = "overlay";
  $("canvas").focus({ preventScroll: true });
  return new Promise((resolve) => (tool = { ...settings, resolve, shown: state.panel ?? state.sheet }));
}

export const pick = (words, snap) => start({ words, snap });

/** By a drag, or by two clicks. */
export const span = (words) => start({ words, spans: true });

/** Takes clicks until the user is done. */
export async function pickEach(words, snap, use) {
  for (let at; (at = await start({ words, snap, repeats: true })); ) use(at);
}

/** A click, or Enter. */
export function take(at) {
  if (!tool.spans) finish(at);
  else if (tool.from) finish(boxOf([tool.from, at]));
  else tool.from = at;
}

export function mark(places) {
  marks = places;
  changed();
}
