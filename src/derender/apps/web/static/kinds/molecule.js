// A molecule's atoms, bonds and rings.

import { bar, button, h, note } from "../base/dom.js";
import { mark, pick } from "../stage/tools.js";
import { edit } from "../work/edits.js";
import { action, choice, field, remover, row, table } from "./controls.js";

const TYPES = ["single", "double", "crossed", "triple", "aromatic", "wedge", "hash", "wavy", "bold"];

const moleculeOf = (panel) => panel.figure.reading.structure;
const lookOf = (part) => (part.hinted ? "yours" : "");

async function addBonds(panel) {
  for (let start; (start = await pick("Click where a bond starts. Where there is no atom, a carbon is added.")); ) {
    mark([start]);
    const end = await pick("Click where it ends.");
    mark([]);
    if (!end) return;
    edit(panel, { do: "add_bond", start, end });
  }
}

function result(panel) {
  const { smiles, arrows, atoms, bonds } = moleculeOf(panel);
  const names = new Map(atoms.map(({ id, label }) => [id, `${label || "C"} ${id.slice(1)}`]));
  const remove = (id, words) => remover(`Delete ${words}`, () => edit(panel, { do: "remove_from_molecule", id }));
  const atomRow = ({ id, ...atom }) => row(id, lookOf(atom), h("span", {}, id.slice(1)),
    field(`Label of atom ${id.slice(1)}`, atom.label, (label) => edit(panel, { do: "set_atom", id, label }), { placeholder: "C" }),
    remove(id, `atom ${id.slice(1)}`));
  const bondRow = ({ id, ...bond }) => {
    const words = bond.atoms.map((end) => names.get(end)).join(" to ");
    const turns = ["wedge", "hash", "bold"].includes(bond.type);
    return row(id, lookOf(bond), h("span", {}, words),
      choice(`Type of bond ${id.slice(1)}`, bond.type, TYPES, (type) => edit(panel, { do: "set_bond", id, type })),
      [turns && action("Flip", `Flip ${words}`, () => edit(panel, { do: "set_bond", id, reverse: true })), remove(id, `bond ${id.slice(1)}`)]);
  };
  const ringRow = ({ id, token, words }) => {
    const [name, aromatic] = [token.slice(1, -1), !words.startsWith("aromatic")];
    const verb = aromatic ? "Make aromatic" : "Saturate";
    return row(id, "", h("span", {}, name), h("span", { class: "muted" }, words), action(verb, `${verb}: ${name}`, () => edit(panel, { do: "set_ring", id, aromatic })));
  };
  return [
    smiles && h("pre", { tabindex: 0, "aria-label": "SMILES" }, arrows.map((arrow) => arrow.reaction).join("\n") || smiles),
    bar(button("Add bonds", () => addBonds(panel))),
    table("atoms", ["Atom", "Label", ""], atoms, atomRow),
    note("A label is an element, a formula or an abbreviation, as N+, CO2H or OTBS. A carbon needs none."),
    table("bonds", ["Bond", "Type", ""], bonds, bondRow),
    table("rings", ["Ring", "", ""], panel.figure.parts.filter(({ id }) => id.startsWith("ring")), ringRow),
  ];
}

/** Only the middle of a bond is pointed at, since its ends are its atoms'. */
function spots({ reading: { structure: { bonds } }, places }) {
  const middleOf = ([start, end]) => [0.35, 0.65].map((share) => start.map((number, axis) => number + share * (end[axis] - number)));
  const lines = new Map(bonds.map(({ id, ends }) => [id, middleOf(ends)]));
  const round = (line) => [Math.min, Math.max].flatMap((edge) => [0, 1].map((axis) => edge(...line.map((at) => at[axis]))));
  return Object.entries(places).map(([id, box]) => (lines.has(id) ? { id, box: round(lines.get(id)), outline: [lines.get(id)] } : { id, box }));
}

const remedies = (panel, { code }) => ["unexplained_ink", "unused_atom_label"].includes(code) && { "Add bonds": () => addBonds(panel) };

export const molecule = { result, spots, remedies, deletion: "remove_from_molecule", help: "Click an atom or a bond to find its row." };
