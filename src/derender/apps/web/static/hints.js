// The panel that saves corrections, opens them, and applies them to other figures.

import { download, h, toast } from "./dom.js";
import { stemOf } from "./exporting.js";
import { correct, state } from "./store.js";

/** Unlike `file.text()`, a FileReader heeds a byte order mark. */
const textOf = (file) =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: reject });
    reader.readAsText(file);
  });

async function hintsIn(file) {
  try {
    return JSON.parse(await textOf(file));
  } catch {
    throw new Error(`${file.name} is not JSON, as a file of hints is.`);
  }
}

export const openHints = (file) => hintsIn(file).then((hints) => correct(() => hints), (error) => toast(error.message));

function picked({ target }) {
  openHints(target.files[0]);
  target.value = ""; // or the same file, once mended, could not be picked again
}

async function applyToOthers(hints, others) {
  let applied = 0;
  for (const sheet of others) {
    const before = sheet.hints;
    await correct(() => structuredClone(hints), sheet);
    applied += sheet.hints !== before;
  }
  const failed = others.length - applied;
  toast(`Applied to ${applied} more.${failed ? ` ${failed} could not be read with them, and stayed as before.` : ""}`);
}

export function hintsPanel({ reading }) {
  const { hints } = state.sheet;
  const text = `${JSON.stringify(hints, null, 2).replace(/\[\s+([-\d.,\s]+?)\s+\]/g, (_, list) => `[${list.replace(/\s+/g, " ")}]`)}\n`;
  const none = !Object.entries(hints).some(([name, value]) => name !== "version" && value);
  const others = state.files.flatMap((file) => file.sheets).filter((sheet) => sheet !== state.sheet);
  const picker = h("input", { type: "file", accept: ".json", hidden: true, onchange: picked });
  const save = () => download(new Blob([text]), `${stemOf(reading)}.hints.json`);
  return [
    h(
      "div",
      { class: "bar" },
      h("button", { disabled: none, onclick: save }, "Save"),
      h("button", { "data-key": "open", onclick: () => picker.click() }, "Open"),
      h("button", { disabled: none || !others.length, onclick: () => applyToOthers(hints, others) }, "Apply to all"),
      h("button", { disabled: none, onclick: () => correct(() => ({ version: 2 })) }, "Clear"),
      picker,
    ),
    none ? h("p", { class: "muted" }, "No corrections yet. Each one that you make is listed here as a hint.") : h("pre", { tabindex: 0 }, text),
    !none && h("p", { class: "muted" }, "For a folder of like pictures: ", h("code", {}, "derender read FOLDER --hints FILE")),
  ];
}
