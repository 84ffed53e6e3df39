// Lighting a spot in the picture and its row beside it. A spot has a `box`, and may have an `id`, an `outline`, and another
// spot `beside` it. One that is `unseen` is lit from its row, and cannot be pointed at.

import { $, polylines, rectangle, render } from "../base/dom.js";
import { area, gapToBox, gapToLine, least } from "../base/plane.js";

export const drawn = (spot) => [spot.outline?.length ? polylines(spot.outline) : rectangle(spot.box), spot.beside && drawn(spot.beside)];

export function light(spots) {
  render(spots.map(drawn), $("lit"));
  const ids = new Set(spots.map((spot) => spot.id));
  for (const row of $("side").querySelectorAll("[data-id]")) row.toggleAttribute("data-lit", ids.has(row.dataset.id));
}

/** The listeners of an element that lights some spots while it is pointed at or has the focus. */
export function lighting(spots) {
  const [on, off] = [() => light(spots), () => light([])];
  return { onpointerenter: on, onfocusin: on, onpointerleave: off, onfocusout: off };
}

/** The smallest at a place. An open line is there only near its course. */
export function spotAt(spots, at, reach) {
  const isThere = ({ box, outline = [], unseen }) => {
    const open = outline.length && String(outline[0][0]) !== String(outline[0].at(-1));
    return !unseen && gapToBox(box, at) < reach && (!open || outline.some((line) => gapToLine(line, at) < reach));
  };
  return least([...spots].filter(isThere), ({ box }) => area(box) * (gapToBox(box, at) ? 4 : 1) + gapToBox(box, at));
}
