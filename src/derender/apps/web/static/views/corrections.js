// The tab that lists a panel's corrections, takes any of them back, and saves them for the command line.

import { $, bar, button, download, h, note } from "../base/dom.js";
import { remover, section } from "../kinds/controls.js";
import { byHand } from "../kinds/editors.js";
import { withdraw } from "../work/edits.js";
import { flagsOf, hasHints, hintsText } from "../work/hints.js";
import { settled } from "../work/history.js";
import { stemOf } from "../work/state.js";
import { inWords } from "../work/wording.js";

const quoted = (name) => (/^[\w.][\w.-]*$/.test(name) ? name : `'${name.replace(/^-/, "./-").replaceAll("'", "'\\''")}'`);

export function correctionsTab(panel) {
  const name = `${stemOf(panel)}.hints.json`;
  const save = () => settled().then(() => download(new Blob([hintsText(panel)]), name));
  const item = (edit) => h("li", { key: edit, class: "bar" }, h("span", { class: "grow" }, inWords(edit)), remover(`Take back: ${inWords(edit)}`, () => withdraw(panel, [edit])));
  return [
    bar(
      button("Save", save, { disabled: !hasHints(panel) }),
      button("Open", () => $("picker").click()),
      button("Take all back", () => withdraw(panel, panel.edits), { disabled: !panel.edits.length })),
    panel.edits.length ? h("ol", { class: "edits" }, panel.edits.map(item)) : note("No corrections yet. Each one that you make is listed here."),
    hasHints(panel) && section("To repeat them on the command line", h("pre", { tabindex: 0 }, `derender read ${quoted(panel.file.name)}${flagsOf(panel)} --hints ${quoted(name)}`)),
    byHand(panel, "Start again by hand"),
  ];
}
