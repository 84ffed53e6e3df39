// The tab that asks a question, and steps through the answer.

import * as api from "../base/api.js";
import { button, h, note } from "../base/dom.js";
import { lighting } from "../stage/light.js";
import { settled } from "../work/history.js";
import { changed, state } from "../work/state.js";

const EXAMPLES = { geometry: "Such as: Find x.", maze: "Such as: What is the shortest path?" };
const STANDING = { passed: "every step is checked", unverified: "not fully checked", failed: "a check failed" };
const waiting = new WeakMap(); // what cancels each panel's question
const errors = new WeakMap();

const worded = (text) => text.split(/\[([^[\]]+)\]/).map((piece, k) => (k % 2 ? h("b", {}, piece) : piece));

/** An answer holds only for the corrections that it was given under. */
export const replyOf = ({ reply, edits }) => (reply?.under === JSON.stringify(edits) ? reply : null);

async function ask(panel, question) {
  const cancel = new AbortController();
  waiting.get(panel)?.abort();
  waiting.set(panel, cancel);
  errors.delete(panel);
  panel.reply = null;
  changed();
  try {
    await settled();
    const under = JSON.stringify(panel.edits);
    panel.reply = { ...(await api.json("ask", panel.file, { reading: panel.figure.reading, question }, cancel.signal)), question, under };
  } catch (error) {
    if (!cancel.signal.aborted) errors.set(panel, error.message);
  }
  if (waiting.get(panel) === cancel) waiting.delete(panel);
  changed();
}

function stepped(event) {
  const next = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (next) event.preventDefault(), event.target[next]?.focus();
}

function answer({ parts }, reply) {
  const spotsOf = ({ tokens, outline }) => [...parts.filter((part) => tokens.includes(part.token)), ...(outline.length ? [{ outline }] : [])];
  const step = (one, k) => h("li", { tabindex: 0, ...lighting(spotsOf(one)) },
    `${k + 1}. `, worded(one.text), h("small", { class: one.status === "passed" ? "muted" : one.status }, one.note || (one.status === "passed" ? "" : STANDING[one.status])));
  return [
    note(reply.question),
    h("p", { class: "answer", role: "status" }, reply.answer ? ["Answer: ", h("b", {}, reply.answer)] : "No answer"),
    reply.answer && h("small", { class: reply.status }, `By ${reply.by === "solver" ? "the solver" : reply.by}: ${STANDING[reply.status]}.`),
    reply.notes.map((words) => note(words)),
    h("ol", { class: "steps", onkeydown: stepped }, reply.steps.map(step)),
  ];
}

export function askTab(panel) {
  const [{ kind }, model] = [panel.figure.reading, state.about?.model];
  if (!kind) return note("Nothing was read, so there is nothing to ask about.");
  if (!model && !(kind in EXAMPLES)) {
    return [note("Geometry and mazes are solved here. For other questions, start the server with a model:"), h("pre", {}, "derender serve --model NAME")];
  }
  const oninput = (event) => ((panel.question = event.target.value), changed());
  const onsubmit = (event) => (event.preventDefault(), ask(panel, panel.question.trim()));
  const settings = { class: "grow own-undo", "aria-label": "Question", maxlength: 2000, required: true, pattern: ".*\\S.*" };
  return [
    h("form", { class: "bar", onsubmit },
      h("input", { ...settings, placeholder: EXAMPLES[kind] ?? "Ask about this figure", value: panel.question, oninput }),
      h("button", { class: "primary" }, kind in EXAMPLES ? "Solve" : "Ask")),
    model && note(`What the solver cannot prove goes to ${model}, with the reading and without the picture.`),
    waiting.has(panel) && h("p", { class: "bar", role: "status" }, "Waiting for the answer…", button("Cancel", () => waiting.get(panel)?.abort())),
    errors.has(panel) && h("p", { class: "failed", role: "alert" }, errors.get(panel)),
    replyOf(panel) ? answer(panel.figure, panel.reply) : panel.reply && note("The figure has been corrected since the last answer. Ask again."),
  ];
}
