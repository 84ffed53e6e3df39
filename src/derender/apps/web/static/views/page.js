// Drawing the whole page from the state.

import { $, button, h, render } from "../base/dom.js";
import { showStage } from "../stage/stage.js";
import { saveProject } from "../work/archives.js";
import { future, isBusy, past } from "../work/history.js";
import { allPanels, files, set, sheetOf, showSheet, state } from "../work/state.js";
import { fileList } from "./list.js";
import { panelScene } from "./overlay.js";
import { sheetScene, sheetSide, thumbnails } from "./sheets.js";
import { panelSide } from "./side.js";

const VIEWS = { overlay: "Overlay", picture: "Picture", redraw: "Redraw", difference: "Unexplained" };

function showHeader() {
  for (const [name, [step]] of Object.entries({ Undo: past.slice(-1), Redo: future.slice(-1) })) {
    Object.assign($(name.toLowerCase()), { disabled: !step, title: step ? `${name}: ${step.words}` : "" });
  }
  $("history").hidden = !files().length && !past.length && !future.length;
  $("add").hidden = $("menu").hidden = !files().length;
  $("results").hidden = !allPanels().length;
  const warning = h("div", { class: "notice", role: "alert" }, h("p", {}, state.unkept, " Save the project before you close this tab."), button("Save the project", saveProject));
  render(state.unkept && files().length > 0 && warning, $("unkept"));
}

function viewButtons(panel) {
  const { kind, size, pictured } = panel.figure.reading;
  const viewButton = ([view, words]) => button(words, () => set({ view }), { "aria-pressed": view === (kind ? state.view : "overlay"), disabled: !kind });
  return [
    h("div", { class: "segments", role: "group", "aria-label": "View" }, Object.entries(VIEWS).map(viewButton)),
    size[0] > 0 && pictured && button("Panels", () => showSheet(sheetOf(panel)), { title: "Draw or adjust the boxes of the panels" }),
  ];
}

/** If the row that had the focus is gone, its neighbour takes it. Gives the function that sees to that. */
function holdFocus() {
  const [active, row] = [document.activeElement, document.activeElement.closest("#side tr, #side li, #list li, #side section")];
  const heirs = [row?.nextElementSibling, row?.previousElementSibling];
  return () => {
    if (active.isConnected || document.activeElement !== document.body) return;
    const heir = heirs.find((one) => one?.isConnected && one.querySelector("button"));
    ($(active.id) ?? [...(heir?.querySelectorAll("button") ?? [])].at(-1) ?? $("panel"))?.focus({ preventScroll: true });
  };
}

export function showPage() {
  const { panel, sheet } = state;
  const restoreFocus = holdFocus();
  showHeader();
  $("desk").hidden = !files().length;
  $("empty").hidden = files().length > 0;
  $("stage").hidden = Boolean(sheet?.all);
  $("pages").hidden = !sheet?.all;
  $("side").ariaBusy = String(isBusy(panel));
  render(fileList(), $("list"));
  render(panel && viewButtons(panel), $("views"));
  render(sheet?.all && thumbnails(sheet.file), $("pages"));
  render(panel ? panelSide(panel) : sheet && sheetSide(sheet), $("side"));
  showStage(panel ? panelScene(panel) : sheet && !sheet.all ? sheetScene(sheet) : null);
  restoreFocus();
}
