// Retyping a text that is no element, such as a printed value or a label that belongs to nothing. The reader must place it.

import { ask } from "../base/dialogs.js";
import { area, least, middle, overlap, rounded } from "../base/plane.js";
import { readAgain } from "../work/reading.js";

/** The text of the picture that best fills a box. */
export const textIn = (panel, box) =>
  least(panel.figure.reading.scene.texts, (text) => -overlap(text.box, box) / Math.max(area(text.box), area(box)), -0.2);

export async function retype(panel, box, old = textIn(panel, box)?.text) {
  const words = "The figure is read again with it. Leave it empty if it is no text of the figure's.";
  const given = await ask({ title: "What does this say?", words, fields: [{ name: "text", label: "Text", value: old }] });
  if (!given) return;
  const [at, { kind }] = [rounded(middle(box)), panel.figure.reading];
  const others = (panel.hints[kind]?.texts ?? []).filter((hint) => !overlap(box, [...hint.at, hint.at[0] + 1, hint.at[1] + 1]));
  await readAgain(panel, "Retype a text", { [kind]: { ...panel.hints[kind], texts: [...others, { at, text: given.text }] } }, true);
}
