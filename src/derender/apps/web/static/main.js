// Starting the page, and the controls that are always there.

import * as api from "./base/api.js";
import { ask, toast } from "./base/dialogs.js";
import { $ } from "./base/dom.js";
import { showPage } from "./views/page.js";
import { add } from "./work/adding.js";
import { saveProject, saveResults } from "./work/archives.js";
import { prepare } from "./work/edits.js";
import { isBusy, redo, undo } from "./work/history.js";
import { isKept, keep, restore } from "./work/keeping.js";
import { readRest, removeFiles } from "./work/reading.js";
import { allPanels, changed, files, isReading, listen, showFile, showPanel, state } from "./work/state.js";

const PREPARE_AFTER_MS = 300; // so that a panel which is only passed by costs the server nothing
let [taken, pressing, preparing] = [false, false, 0];

async function giveWay() {
  taken = true;
  await ask({ title: "Your work is now open in another tab", words: "Only one tab keeps it, so that nothing is overwritten.", ok: "Bring it back here" });
  location.reload();
}

const shown = await restore(giveWay);
const [panel, file] = [allPanels().find(({ id }) => id === shown.panel), files().find(({ id }) => id === shown.file) ?? files()[0]];
state.tab = shown.tab ?? state.tab;
if (panel) showPanel(panel);
else if (file) showFile(file);

listen(keep);
listen(() => pressing || showPage());
listen(() => {
  if (!taken) files().filter(isReading).forEach(readRest);
  clearTimeout(preparing);
  preparing = setTimeout(() => state.panel && prepare(state.panel), PREPARE_AFTER_MS);
});
changed();

const telling = (act) => () => (($("menu").open = false), act().catch((error) => toast(error.message)));
$("add").onclick = $("choose").onclick = $("open").onclick = telling(async () => $("picker").click());
$("results").onclick = telling(saveResults);
$("save").onclick = telling(saveProject);
$("clear").onclick = telling(async () => removeFiles(files()));
$("undo").onclick = undo;
$("redo").onclick = redo;
$("picker").onchange = () => (add([...$("picker").files]), ($("picker").value = ""));
$("examples").onclick = async (event) => {
  const name = event.target.closest("button")?.dataset.example;
  if (name) add([new File([await (await fetch(`examples/${name}`)).blob()], name)]);
};

// A button that moves between press and release is never clicked, so the page is not drawn again until then.
addEventListener("pointerdown", (event) => (pressing = !event.button && Boolean(event.target.closest("#side :is(button, summary, .check)"))));
for (const type of ["pointerup", "pointercancel", "blur"]) {
  addEventListener(type, () => {
    if (pressing) setTimeout(changed);
    pressing = false;
  });
}

const isAsking = () => Boolean(document.querySelector("dialog"));

addEventListener("click", (event) => $("menu").contains(event.target) || ($("menu").open = false));
addEventListener("paste", (event) => {
  // A spreadsheet's cell is copied as a picture too.
  const isText = event.target.matches?.("input, textarea") && event.clipboardData.types.includes("text/plain");
  if (!isText && !isAsking()) add([...event.clipboardData.files]);
});
addEventListener("dragover", (event) => (event.preventDefault(), document.body.classList.add("dropping")));
addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (!isAsking()) add([...event.dataTransfer.files]);
});
addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
  // While something is being typed, these keys are the field's.
  if (!["z", "y"].includes(key) || event.target.typing || event.target.matches(".own-undo") || isAsking()) return;
  event.preventDefault();
  (key === "y" || event.shiftKey ? redo : undo)();
});
addEventListener("beforeunload", (event) => {
  const unsaved = isBusy() || document.activeElement.typing || (!isKept() && allPanels().some(({ edits }) => edits.length));
  if (unsaved && !taken) event.preventDefault();
});

try {
  state.about = await api.about();
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  if (!local) $("privacy").textContent = `Files are read on ${location.hostname}.`;
  else if (state.about.model) $("privacy").textContent = "Only questions and their readings go to the model.";
  changed();
} catch (error) {
  toast(error.message);
}
