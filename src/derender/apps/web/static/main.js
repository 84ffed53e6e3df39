// The ways in: drop, paste, pick, or an example.

import * as api from "./api.js";
import { $, toast } from "./dom.js";
import { openHints } from "./hints.js";
import { showList } from "./list.js";
import { showSide } from "./side.js";
import { showStage } from "./stage.js";
import { addFiles, changed, listen, state } from "./store.js";

function take(list) {
  const [files, hints] = [false, true].map((wanted) => [...list].filter((file) => file.name.endsWith(".json") === wanted));
  if (files.length) addFiles(files);
  else if (hints.length && state.sheet) openHints(hints[0]);
  else if (hints.length) toast("Add a picture first, and then its corrections.");
}

// A button that is replaced between press and release is never clicked, so the page is not redrawn until then.
let pressing = false;
addEventListener("pointerdown", (event) => (pressing = event.button === 0 && Boolean(event.target.closest("button, summary, .editable"))));
for (const type of ["pointerup", "pointercancel", "blur"]) {
  addEventListener(type, () => {
    if (pressing) setTimeout(changed);
    pressing = false;
  });
}

listen(() => {
  if (pressing) return;
  $("desk").hidden = !state.files.length;
  $("empty").hidden = $("add").hidden = false;
  (state.files.length ? $("empty") : $("add")).hidden = true;
  showList();
  showStage();
  showSide();
});

$("add").onclick = $("choose").onclick = () => $("picker").click();
$("picker").onchange = () => (take($("picker").files), ($("picker").value = ""));
$("examples").onclick = async (event) => {
  const name = event.target.closest("button")?.dataset.example;
  if (name) take([new File([await (await fetch(`examples/${name}`)).blob()], name)]);
};
addEventListener("paste", (event) => take(event.clipboardData.files));
addEventListener("dragover", (event) => (event.preventDefault(), document.body.classList.add("dropping")));
addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  take(event.dataTransfer.files);
});
addEventListener("beforeunload", (event) => {
  if (state.files.some((file) => file.sheets.some((sheet) => sheet.past.length))) event.preventDefault();
});

changed();
try {
  state.about = await api.about();
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  if (!local) $("privacy").textContent = `Files are read on ${location.hostname}.`;
  else if (state.about.model) $("privacy").textContent = "Only questions and their readings go to the model.";
  changed();
} catch (error) {
  toast(error.message);
}
