// A reading's problems. Each leads to its place, and to the control that settles it.

import { $, button, h } from "../base/dom.js";
import { area, least, overlap } from "../base/plane.js";
import { choose } from "../kinds/controls.js";
import { editorOf, isEditable, spotsOf } from "../kinds/editors.js";
import { retype, textIn } from "../kinds/texts.js";
import { reveal } from "../stage/camera.js";
import { lighting } from "../stage/light.js";
import { commit, inTurn } from "../work/history.js";
import { sheetOf, showSheet } from "../work/state.js";

const keyOf = ({ code, message, box }) => `${code} ${message} ${box?.map(Math.round)}`;

function problemsOf({ figure, dismissed }) {
  const all = figure.reading.problems.map((problem, k) => ({ ...problem, words: figure.problems[k], key: keyOf(problem) }));
  return [...new Map(all.map((problem) => [problem.key, { ...problem, dismissed: dismissed.includes(problem.key) }])).values()];
}

export const openProblems = (panel) => problemsOf(panel).filter((problem) => !problem.dismissed);

/** From its box on the picture. */
export function showProblem({ key }) {
  const own = [...$("problems").children].find((row) => row.dataset.key === key);
  (own?.querySelector(".remedy") ?? own?.querySelector("button"))?.focus({ focusVisible: true });
}

/** The element that it names, or else the one that best fills its box. */
function spotOf(panel, { elements, box }) {
  const spots = spotsOf(panel);
  const likeness = (spot) => overlap(spot.box, box) / Math.max(area(spot.box), area(box));
  return spots.get(elements.find((id) => spots.has(id))) ?? (box && least(spots.values(), (spot) => -likeness(spot), -0.05));
}

function remediesOf(panel, problem) {
  if (problem.code === "several_plots") return { "Draw its panels": () => showSheet(sheetOf(panel)) };
  const spot = isEditable(panel) && spotOf(panel, problem);
  const focus = problem.affects === "names" ? "input" : true;
  const text = !spot && editorOf(panel).retypes && problem.box && textIn(panel, problem.box);
  const usual = { "Correct it": spot && (() => choose(spot.id, focus)), "Retype it": text && (() => retype(panel, text.box)) };
  return editorOf(panel).remedies?.(panel, problem) || usual;
}

function dismiss(panel, { key, dismissed }) {
  const toggled = () => (dismissed ? panel.dismissed.filter((other) => other !== key) : [...panel.dismissed, key]);
  inTurn(panel, () => commit(dismissed ? "Bring back a problem" : "Dismiss a problem", [[panel, { dismissed: toggled() }]]));
}

function problemRow(panel, problem) {
  const spot = spotOf(panel, problem);
  const place = problem.box ? problem : spot;
  const show = () => (reveal(place.box), spot && problem.affects !== "coverage" && choose(spot.id));
  const remedies = problem.dismissed ? [] : Object.entries(remediesOf(panel, problem)).filter(([, act]) => act);
  const title = "It is no longer drawn on the picture. The reading stays partial, and exports still list it.";
  return h("li", { key: problem.key, "data-key": problem.key, class: problem.dismissed ? "dismissed" : "", ...lighting(place ? [place] : []) },
    place ? button(problem.words, show, { class: "words" }) : h("span", { class: "words" }, problem.words),
    h("span", { class: "remedies" },
      remedies.map(([words, act]) => button(words, act, { class: "remedy" })),
      panel.figure.reading.kind && button(problem.dismissed ? "Bring back" : "Dismiss", () => dismiss(panel, problem), { class: "quiet", title })));
}

export const problemList = (panel) => h("ul", { id: "problems", "aria-label": "Problems" }, problemsOf(panel).map((problem) => problemRow(panel, problem)));
