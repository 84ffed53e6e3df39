// How a panel or a file stands, in words.

import { button, counted, h } from "../base/dom.js";
import { readFailedAgain } from "../work/reading.js";
import { isReading, panelsOf, set, state, urgency } from "../work/state.js";

export const VERDICTS = { checked: "Checked", partial: "Partial", declined: "Not read", failed: "Failed" };

/** The class that colours it. */
export const lookOf = (panel) => (panel.reviewed ? "reviewed" : panel.figure.reading.status);

export function standing(panel) {
  const { kind, status } = panel.figure.reading;
  const words = [kind, urgency(panel) || kind ? VERDICTS[status].toLowerCase() : "not a figure", panel.reviewed && "reviewed"];
  return h("small", { class: lookOf(panel) }, words.filter(Boolean).join(" · "));
}

export function progress(file) {
  const [count, panels] = [file.pages.length, panelsOf(file).filter(urgency)];
  if (isReading(file)) {
    const done = count - (file.todo?.length ?? 0);
    const meter = h("progress", { key: count > 1, ...(count > 1 && { max: count, value: done }), "aria-label": `Reading ${file.name}` });
    return [h("small", { class: "muted" }, count > 1 ? `Reading page ${done + 1} of ${count}…` : "Reading…"), meter];
  }
  if (file.failed.length) return h("small", { class: "failed" }, file.panels.length ? "Not all of it was read" : file.failed[0].message);
  return h("small", { class: "muted" }, panels.length ? `${panels.filter((panel) => panel.reviewed).length} of ${counted(panels.length, "panel")} reviewed` : "No figure was found");
}

export function failures(file) {
  const told = file.failed.map(({ pages, message }) => h("p", {}, pages[0] ? `Page ${pages.length > 1 ? `${pages[0]} onwards` : pages[0]}: ` : "", message));
  return told.length > 0 && h("div", { class: "notice", role: "alert" }, told, button("Try again", () => readFailedAgain(file)));
}

/** Why the last correction was not made. */
export function failureNotice() {
  const { failure } = state;
  const close = () => set({ failure: null });
  const where = failure?.panel && failure.panel !== state.panel ? ` to ${failure.panel.file.name}` : "";
  return failure && h("div", { id: "failure", class: "notice", role: "alert" },
    h("p", {}, h("b", {}, `Not applied${where}. `), failure.message),
    failure.again && button("Try again", () => (close(), failure.again())),
    button("×", close, { class: "quiet", "aria-label": "Close the message" }));
}
