// Beside a panel's picture: the verdict, the problems, and the chosen tab.

import { $, button, h, note } from "../base/dom.js";
import { middle } from "../base/plane.js";
import { checkbox, choice, labelled } from "../kinds/controls.js";
import { editorOf, spotsOf } from "../kinds/editors.js";
import { keepInView } from "../stage/camera.js";
import { light } from "../stage/light.js";
import { review } from "../work/edits.js";
import { isBusy } from "../work/history.js";
import { readAgain } from "../work/reading.js";
import { allPanels, set, showPanel, state, urgency } from "../work/state.js";
import { askTab } from "./asking.js";
import { correctionsTab } from "./corrections.js";
import { exportTab } from "./exporting.js";
import { problemList } from "./problems.js";
import { VERDICTS, failureNotice } from "./status.js";

const TABS = {
  result: ["Result", (panel) => editorOf(panel).result(panel)],
  export: ["Export", exportTab],
  ask: ["Ask", askTab],
  corrections: ["Corrections", correctionsTab],
};

function meaningOf({ figure: { reading }, edits }) {
  if (reading.status !== "checked") return "";
  if (!reading.pictured) return "The file has no picture of it, so this one is drawn from its data.";
  return edits.length ? "With the words that you typed taken as true, it matches the picture." : "Drawn again from these values, it matches the picture.";
}

function verdict(panel) {
  const { status, kind, explained, caption, embedded } = panel.figure.reading;
  const basis = embedded ? "from the file's own data" : `${Math.floor(explained * 1000) / 10}% of the ink explained`;
  return h("div", { id: "verdict", role: "status" },
    h("strong", { class: status }, VERDICTS[status]),
    h("span", { class: "muted" }, isBusy(panel) ? "Checking…" : kind && `${kind}, ${basis}`),
    caption && h("p", { class: "caption", title: caption }, caption),
    meaningOf(panel) && note(meaningOf(panel)));
}

/** The next in the list that no one has reviewed. */
function nextAfter(panel) {
  const panels = allPanels();
  const start = panels.indexOf(panel);
  return [...panels.slice(start + 1), ...panels.slice(0, start)].find((other) => !other.reviewed && urgency(other));
}

function reviewBar(panel) {
  const kinds = [["", "whatever it is"], ...(state.about?.kinds ?? [])];
  const next = nextAfter(panel);
  return h("div", { class: "bar" },
    panel.first.size[0] > 0 && labelled("Read as", choice("Read as", panel.hints.kind ?? "", kinds, (kind) => readAgain(panel, "Read as another kind", { kind: kind || null }))),
    h("span", { class: "push" }),
    checkbox("Reviewed", panel.reviewed, (reviewed) => review(panel, reviewed)),
    next && button("Next", () => showPanel(next), { id: "next", title: "The next panel that is not reviewed" }));
}

function tabs(panel) {
  const onkeydown = (event) => {
    const beside = event.target[{ ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key]];
    if (beside) beside.focus(), beside.click();
  };
  const tab = ([name, [words]]) => button([words, name === "corrections" && panel.edits.length > 0 && ` (${panel.edits.length})`], () => set({ tab: name }),
    { role: "tab", id: `tab-${name}`, "aria-selected": name === state.tab, tabindex: name === state.tab ? 0 : -1 });
  return h("div", { id: "tabs", role: "tablist", "aria-label": "Reading", onkeydown }, Object.entries(TABS).map(tab));
}

/** Up and down lead to the same column of the next row. */
function changeRow(event) {
  const [cell, way] = [event.target.closest("td"), { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key]];
  const row = way && !event.target.matches("select") && event.target.closest("tr")?.[way];
  const next = row && (cell ? row.cells[Math.min(cell.cellIndex, row.cells.length - 1)]?.querySelector("input, button") : row);
  if (next) next.focus(), next.select?.();
  return next;
}

/** Rows stand for elements, whichever kind made them. */
function rowListeners(panel) {
  const spotOf = (event) => spotsOf(panel).get(event.target.closest("[data-id]")?.dataset.id);
  return {
    onpointerover: (event) => light([spotOf(event)].filter(Boolean)),
    onpointerleave: () => light([]),
    onfocusin(event) {
      const spot = spotOf(event);
      if (spot && spot.id !== state.chosen) set({ chosen: spot.id }), keepInView(middle(spot.box));
    },
    onkeydown(event) {
      const used = event.altKey ? !event.target.typing && editorOf(panel).key?.(panel, event) : !event.shiftKey && changeRow(event);
      if (used) event.preventDefault();
    },
  };
}

export function panelSide(panel) {
  const details = state.tab === "result" && state.chosen && editorOf(panel).details?.(panel, state.chosen);
  const back = (event) => event.key === "Escape" && $("panel").querySelector(".chosen button")?.focus();
  const settings = { id: "panel", role: "tabpanel", tabindex: -1, "aria-labelledby": `tab-${state.tab}`, ...(state.tab === "result" && rowListeners(panel)) };
  return h("div", { key: panel.id, class: "column" },
    verdict(panel),
    reviewBar(panel),
    problemList(panel),
    tabs(panel),
    h("div", { key: state.tab, ...settings }, TABS[state.tab][1](panel)),
    h("div", { class: "foot" },
      failureNotice(),
      details && h("div", { id: "details", key: state.chosen, class: "bar", role: "group", "aria-label": "The chosen element", onkeydown: back }, details)));
}
