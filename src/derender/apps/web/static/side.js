// Beside the picture: the verdict, the problems, and the panel of the chosen tab.

import { askPanel } from "./asking.js";
import { reveal } from "./camera.js";
import { $, h, refill } from "./dom.js";
import { editorOf } from "./editors.js";
import { exportPanel } from "./exporting.js";
import { hintsPanel } from "./hints.js";
import { lighting } from "./light.js";
import { correct, shown, state, travel } from "./store.js";

const PANELS = { result: (figure) => editorOf(figure).result(figure), export: exportPanel, ask: askPanel, hints: hintsPanel };
const VERDICTS = { checked: "Checked", partial: "Partial", declined: "Not read", failed: "Failed" };
const MEANINGS = { checked: "Drawn again from these values, it matches the picture.", partial: "Usable, but look at what is doubtful:" };
const CORRECTED = "With your corrections taken as true, it passes its checks.";
const UNPICTURED = "The file has no picture of it, so this one is drawn from its data.";
let tab = "result";
let drawn = {};

function verdict(figure) {
  if (!figure) {
    const failed = state.files.findLast((file) => file.error);
    const busy = state.files.some((file) => file.busy);
    return [h("strong", { class: busy ? "muted" : "failed" }, busy ? "Reading…" : "Not read"), !busy && failed && h("p", {}, `${failed.name}: ${failed.error}`)];
  }
  const { status, kind, explained, caption, embedded, pictured } = figure.reading;
  const basis = embedded ? "from the file's own data" : `${Math.floor(explained * 1000) / 10}% of the ink explained`;
  const facts = state.sheet.busy ? "Reading again…" : kind && `${kind}, ${basis}`;
  const checked = state.sheet.hints[kind] ? CORRECTED : pictured ? MEANINGS.checked : UNPICTURED;
  const meaning = status === "checked" ? checked : MEANINGS[status];
  return [h("strong", { class: status }, VERDICTS[status]), h("span", { class: "muted" }, facts), caption && h("p", {}, caption), h("p", { class: "muted" }, meaning)];
}

function problemRow(problem) {
  const placed = problem.box ? { onclick: () => reveal(problem.box), ...lighting([problem]) } : {};
  return h("li", {}, h("button", { ...placed, "aria-disabled": !problem.box && "true" }, problem.message));
}

function showPanel() {
  for (const button of $("tabs").children) {
    button.setAttribute("aria-selected", String(button.dataset.tab === tab));
    button.tabIndex = button.dataset.tab === tab ? 0 : -1;
  }
  $("panel").setAttribute("aria-labelledby", `tab-${tab}`);
  refill($("panel"), shown() ? PANELS[tab](shown(), showPanel) : []);
}

export function showSide() {
  const [figure, sheet] = [shown(), state.sheet];
  refill($("verdict"), verdict(figure));
  $("side").setAttribute("aria-busy", String(Boolean(sheet?.busy)));
  $("corrections").hidden = $("tabs").hidden = !figure;
  $("undo").disabled = !sheet?.past.length;
  $("redo").disabled = !sheet?.future.length;
  if ($("kind").length === 1) $("kind").append(...(state.about?.kinds ?? []).map((kind) => h("option", {}, kind)));
  if (!sheet?.busy) $("kind").value = sheet?.hints.kind ?? "";
  const now = { figure, sheet, others: tab === "hints" && state.files.flatMap((file) => file.sheets).length };
  if (drawn.figure === now.figure && drawn.others === now.others) return;
  if (drawn.sheet !== sheet) refill($("panel")); // What is typed for one figure must not pass to another.
  drawn = now;
  refill($("problems"), figure?.reading.problems.map(problemRow) ?? []);
  showPanel();
}

function openTab(button) {
  tab = button?.dataset.tab ?? tab;
  button?.focus();
  showPanel();
}

$("tabs").onclick = (event) => openTab(event.target);
$("tabs").onkeydown = (event) => {
  const beside = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
  if (beside) openTab(event.target[beside]);
};
$("kind").onchange = ({ target: { value } }) => correct((hints) => ({ ...hints, kind: value || null }));
$("undo").onclick = () => travel(true);
$("redo").onclick = () => travel(false);
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || !state.sheet || event.target.matches("input")) return;
  event.preventDefault();
  travel(!event.shiftKey);
});
