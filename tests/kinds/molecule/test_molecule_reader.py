"""Molecules that RDKit and Indigo draw are read, verified, written and corrected."""

import io
from random import Random

import numpy as np
import pytest
from molecules import canonical, depicted, in_a_row
from PIL import Image, ImageDraw, ImageOps
from rdkit import Chem
from rdkit.Chem import rdChemReactions
from rdkit.Chem.Draw import rdMolDraw2D

import derender
from derender.draw.font import load_font
from derender.kinds.molecule import chemistry
from derender.kinds.molecule.graph import named_rings
from derender.lab.bench.mutations.suite import trials
from derender.lab.degrade import scan
from derender.lab.generate.samples import samples_of
from derender.pipeline.outputs import to_png
from derender.pipeline.panels import read_panels
from derender.pipeline.reader import Options
from derender.sources.panels import Panel
from derender.sources.picture import Picture

ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"
ALANINE = "C[C@H](N)C(=O)OCc1ccccc1"


def read(picture, **options):
    return derender.read(np.asarray(picture), **options)


def outcome(reading):
    return reading.kind, reading.status, reading.structure.smiles


def codes(reading):
    return {problem.code for problem in reading.problems}


def draw_arrow(pen, x, y):
    pen.line((x - 55, y, x + 45, y), "black", 2)
    pen.polygon([(x + 55, y), (x + 41, y - 5), (x + 41, y + 5)], "black")


DRAWN = {
    "wedge and hash": "C[C@H](N)C(=O)N[C@@H](C)c1ccccn1",
    "triple and trans": "N#Cc1ccc(/C=C/C#CC)s1",
    "charges and a salt": "C[N+](C)(C)Cc1ccc(cc1)[N+](=O)[O-].[Cl-]",
    "isotopes": "[13CH3]Oc1ccc([18F])cc1",
    "two labels that stand close": "C[C@]12CC[C@H]3[C@@H](CCC4=CC(=O)CC[C@]34C)[C@@H]1CC[C@@H]2O",
    "three atoms": "CCO",
    "no label at all": "C=Cc1ccc2ccccc2c1",
    "a small sign and a narrow letter": "C[Si](C)(C)c1ccc(C(=O)[O-])cc1",
}


@pytest.mark.parametrize("name", DRAWN)
def test_a_molecule_is_told_read_and_checked(name):
    assert outcome(read(depicted(DRAWN[name])[0])) == ("molecule", "checked", canonical(DRAWN[name]))


def test_both_renderers_are_read_also_after_a_scanner():
    results = [(derender.read(one.picture), one.truth.smiles) for one in samples_of("molecule", range(2))]
    assert sum(reading.structure.smiles == true for reading, true in results) >= 7
    assert all(reading.structure.smiles == true for reading, true in results if reading.status == "checked")


def test_size_colours_and_a_scanner_change_nothing():
    large = depicted(ALANINE, 70, bondLineWidth=2.5)[0].convert("L").convert("RGB")
    pictures = depicted(ALANINE, 26)[0], ImageOps.invert(depicted(ALANINE)[0]), scan(np.asarray(large), Random(1))
    assert {outcome(read(one)) for one in pictures} == {("molecule", "checked", canonical(ALANINE))}


def test_a_hash_of_close_dashes_is_no_wedge():
    large = depicted(ALANINE, 110, bondLineWidth=6)[0].convert("L").convert("RGB")
    assert read(scan(np.asarray(large), Random(1))).structure.smiles == canonical(ALANINE)


def test_abbreviations_are_expanded_and_r_groups_kept():
    def label(molecule):
        for atom in molecule.GetAtoms():
            names = {1: "NHBoc", 2: "CO<sub>2</sub>Et", 3: "R<sup>1</sup>"}
            if name := names.get(atom.GetAtomMapNum()):
                atom.SetProp("atomLabel", name)

    reading = read(depicted("[*:1]Cc1cc([*:2])cc([*:3])n1", 50, change=label)[0])
    assert reading.structure.smiles == canonical("CC(C)(C)OC(=O)NCc1cc(C(=O)OCC)cc([*:1])n1")
    with pytest.raises(ValueError, match="R group"):
        reading.to("inchi")
    assert "R#" in reading.to("mol")


def test_a_wavy_bond_leaves_its_centre_open():
    def wave(molecule):
        next(one for one in molecule.GetBonds() if one.GetBondDir()).SetBondDir(Chem.BondDir.UNKNOWN)

    reading = read(depicted(ALANINE, 50, change=wave)[0])
    assert outcome(reading) == ("molecule", "checked", canonical(ALANINE.replace("[C@H]", "C")))
    assert [bond.type for bond in reading.structure.bonds].count("wavy") == 1


def test_bonds_that_cross_make_no_atom():
    cage = "C1CN2CCC1CC2 |(-1.9,0.9,;-1.9,-0.6,;0.1,-1.1,;1.7,-0.2,;1.4,1.3,;-0.4,1.6,;0.7,3,;0.9,0.9,)|"
    assert read(depicted(cage, 50)[0], kind="molecule").structure.smiles == "C1CN2CCC1CC2"


def test_a_line_that_passes_behind_a_corner_is_not_vouched_for():
    assert read(depicted("OC1CN2CCC1CC2")[0]).status == "partial"


def test_a_crossed_double_bond_has_no_geometry():
    def cross(molecule):
        molecule.GetBondWithIdx(2).SetStereo(Chem.BondStereo.STEREOANY)
        molecule.GetBondWithIdx(2).SetBondDir(Chem.BondDir.EITHERDOUBLE)

    reading = read(depicted("OCC=Cc1ccccc1", 50, change=cross)[0])
    assert outcome(reading) == ("molecule", "checked", "OCC=Cc1ccccc1")


def test_a_circle_makes_a_ring_aromatic():
    picture, places = depicted("OC1CCC(Cl)CC1", 50)
    x, y = np.mean([places[k] for k in (1, 2, 3, 4, 6, 7)], axis=0)
    ImageDraw.Draw(picture).ellipse((x - 30, y - 30, x + 30, y + 30), outline="black", width=2)
    assert outcome(read(picture)) == ("molecule", "checked", canonical("Oc1ccc(Cl)cc1"))


def test_a_caption_and_atom_numbers_are_no_atoms():
    picture = ImageOps.expand(depicted(ASPIRIN, 50, addAtomIndices=True)[0], (0, 0, 0, 50), "white")
    ImageDraw.Draw(picture).text((60, picture.height - 40), "Compound 12", "black", load_font(22))
    reading = read(picture)
    assert reading.structure.smiles == canonical(ASPIRIN)
    assert "Compound" in " ".join(note.text for note in reading.structure.notes).split()


def test_ink_that_no_bond_explains_loses_checked():
    picture, places = depicted("OCCCCCCc1ccccc1", 50)
    (x, y), pen = np.mean(places[2:4], axis=0), ImageDraw.Draw(picture)
    pen.line([(x + 8, y - 32), (x, y - 32), (x, y + 32), (x + 8, y + 32)], "black", 2)
    assert read(picture).status == "partial"


def test_a_letter_that_touches_a_label_is_part_of_it():
    """The l of Cl is a bare stroke, and without it the atom would pass for a carbon."""
    found = {read(depicted("Clc1ccc(Cl)nc1", bond)[0]).structure.smiles for bond in (24, 31, 57)}
    assert found == {canonical("Clc1ccc(Cl)nc1")}


def test_each_molecule_of_a_figure_has_a_reading_and_a_salt_is_one():
    drawn = [ASPIRIN, "O=C([O-])c1ccccc1.[Na+]", ALANINE]
    data = to_png(np.asarray(in_a_row(*(depicted(one)[0] for one in drawn))[0]))
    readings = list(derender.read_all([data]))
    assert [(one.panel, *outcome(one)) for one in readings] == [
        (str(number), "molecule", "checked", canonical(one)) for number, one in enumerate(drawn, 1)
    ]
    assert derender.read(data, panel="3").structure == readings[2].structure


def test_a_base_beside_a_usual_acid_is_one_salt():
    drawn = "CN1CCCC1c1cccnc1", "OC(=O)/C=C/C(=O)O"
    reading = read(in_a_row(*(depicted(one)[0] for one in drawn))[0])
    assert (reading.panel, reading.structure.smiles) == (None, canonical(".".join(drawn)))


def test_the_box_of_a_molecule_at_the_edge_stays_in_the_picture():
    sheet = in_a_row(depicted(ASPIRIN)[0], depicted(ALANINE)[0])[0]
    sheet = sheet.crop(ImageOps.invert(sheet).getbbox())
    boxes = np.array([one.box for one in derender.read_all([to_png(np.asarray(sheet))])])
    assert (len(boxes), *boxes.min(0)[:2], *boxes.max(0)[2:]) == (2, 0, 0, *sheet.size)


def test_molecules_in_the_cells_of_a_table_are_read():
    sheet, ((x, _),) = in_a_row(depicted(ASPIRIN)[0], depicted(ALANINE)[0])
    for box in ((5, 5, x, sheet.height - 5), (x, 5, sheet.width - 5, sheet.height - 5)):
        ImageDraw.Draw(sheet).rectangle(box, outline="black", width=2)
    found = [outcome(one) for one in derender.read_all([to_png(np.asarray(sheet))])]
    assert found == [("molecule", "checked", canonical(one)) for one in (ASPIRIN, ALANINE)]


def test_a_scheme_that_segmentation_cuts_into_panels_is_one_reading():
    sheet, ((x, y),) = in_a_row(depicted(ASPIRIN)[0], depicted("O=C(O)c1ccccc1O")[0], gap=130)
    draw_arrow(ImageDraw.Draw(sheet), x, y)
    halves = tuple(Panel(box, ("other",)) for box in ((0, 0, x, sheet.height), (x, 0, *sheet.size)))
    (reading,) = read_panels(Picture(np.asarray(sheet), panels=halves), Options())
    assert reading.structure.arrows[0].reaction == f"{canonical(ASPIRIN)}>>O=C(O)c1ccccc1O"


def test_molecules_on_a_page_are_found():
    page = Image.new("RGB", (1240, 1754), "white")
    words = "The mixture was stirred for two hours at room temperature, and the solvent was then removed."
    for y in (*range(150, 500, 30), *range(1000, 1600, 30)):
        ImageDraw.Draw(page).text((130, y), words, "black", load_font(20))
    page.paste(in_a_row(depicted(ASPIRIN)[0], depicted(ALANINE)[0], gap=140)[0], (180, 600))
    page.save(file := io.BytesIO(), "PDF", resolution=150, quality=95)
    found = [one.structure.smiles for one in derender.read_all([file.getvalue()]) if one.kind == "molecule"]
    assert found == [canonical(ASPIRIN), canonical(ALANINE)]


def test_a_scheme_gives_a_reaction_for_each_arrow():
    drawn = ["Oc1ccccc1", "CC(=O)Cl", "CC(=O)Oc1ccccc1", "CC(=O)c1ccc(O)cc1"]
    sheet, ((x, y), *arrows) = in_a_row(*(depicted(one)[0] for one in drawn), gap=130)
    pen = ImageDraw.Draw(sheet)
    pen.text((x, y), "+", "black", load_font(26), "mm")
    for x, y in arrows:
        draw_arrow(pen, x, y)
        pen.text((x, y - 18), "AlCl3", "black", load_font(17), "mm")
    reading, steps = read(sheet), [f"{canonical('.'.join(drawn[:2]))}>>{drawn[2]}", f"{drawn[2]}>>{drawn[3]}"]
    assert (reading.status, reading.to("smiles").split()) == ("checked", steps)
    assert derender.check(reading, "\n".join(steps)).verdict == "agrees"
    (difference,) = derender.check(reading, "\n".join(steps).replace("Cl", "Br")).differences
    assert difference.message.startswith("In the reactants of reaction 1: The atom is Cl, not Br")


def test_a_formula_after_a_plus_sign_is_a_product():
    drawer = rdMolDraw2D.MolDraw2DCairo(1100, 300)
    drawer.DrawReaction(rdChemReactions.ReactionFromSmiles("CC(=O)O.OCc1ccccc1>>CC(=O)OCc1ccccc1.O"))
    drawer.FinishDrawing()
    (arrow,) = derender.read(drawer.GetDrawingText()).structure.arrows
    assert arrow.reaction == "CC(=O)O.OCc1ccccc1>>CC(=O)OCc1ccccc1.O"


def test_the_plus_sign_of_a_reaction_is_not_vouched_for_as_a_charge():
    drawn, drawer = "Brc1ccccc1.OB(O)c1ccncc1>C1CCOC1>c1ccccc1-c1ccncc1", rdMolDraw2D.MolDraw2DCairo(1200, 300)
    drawer.DrawReaction(rdChemReactions.ReactionFromSmarts(drawn, useSmiles=True))
    drawer.FinishDrawing()
    reading = derender.read(drawer.GetDrawingText())
    assert reading.status == "partial" or "+" not in reading.structure.smiles


def test_two_molecules_that_stand_close_do_not_join_the_others():
    ring = depicted("Oc1ccc(O)cc1")[0]
    ring = ring.crop(ImageOps.invert(ring).getbbox())
    sheet = in_a_row(in_a_row(ring, ring, gap=36)[0], depicted(ASPIRIN)[0])[0]
    *_, last = derender.read_all([to_png(np.asarray(sheet))])
    assert outcome(last) == ("molecule", "checked", canonical(ASPIRIN))


def test_dust_does_not_spread_a_caption_over_the_molecule():
    picture = ImageOps.expand(depicted(ASPIRIN, 60)[0], 80, "white")
    pen, rng = ImageDraw.Draw(picture), Random(1)
    pen.text((20, 10), "Compound 12", "black", load_font(26))
    pen.point([(rng.randrange(picture.width), rng.randrange(picture.height)) for _ in range(120)], "black")
    reading = read(picture)
    assert (reading.structure.smiles, "wrong_bond" in codes(reading)) == (canonical(ASPIRIN), False)
    assert all(note.box[3] - note.box[1] < 60 for note in reading.structure.notes)


def test_a_hexagon_is_a_molecule_only_if_it_is_named_so():
    picture = depicted("C1CCCCC1", 60)[0]
    assert read(picture).kind == "shapes"
    assert outcome(read(picture, kind="molecule")) == ("molecule", "checked", "C1CCCCC1")
    assert codes(read(Image.new("RGB", (90, 60), "white"), kind="molecule")) >= {"fell_back"}


def test_without_rdkit_a_molecule_is_told_and_says_what_to_install(monkeypatch):
    picture = depicted(ASPIRIN)[0]
    monkeypatch.setattr(chemistry, "find_spec", lambda name: None)
    reading = read(picture)
    assert (*outcome(reading), codes(reading), len(reading.structure.atoms)) == (
        "molecule",
        "partial",
        "",
        {"needs_extra"},
        13,
    )
    assert "pip install rdkit" in reading.to("text")
    with pytest.raises(ValueError, match="`chem`"):
        reading.to("mol")


def test_the_molfile_has_the_pictures_coordinates_and_the_same_stereochemistry():
    picture, places = depicted(ALANINE)
    reading = read(picture)
    block = reading.to("mol")
    written, pixels = Chem.MolFromMolBlock(block), float(block.splitlines()[2].split()[0])
    assert Chem.MolToSmiles(written) == canonical(ALANINE)
    order = list(written.GetSubstructMatch(Chem.MolFromSmiles(ALANINE)))[:8]  # the ring can match two ways
    assert written.GetConformer().GetPositions()[order, :2] * (pixels, -pixels) == pytest.approx(
        np.array(places[:8]), abs=2.5
    )
    assert reading.to("inchi").strip() == Chem.MolToInchi(Chem.MolFromSmiles(ALANINE))
    ink = {one.id for one in (*reading.scene.shapes, *reading.scene.texts)}
    assert {id for part in (*reading.structure.atoms, *reading.structure.bonds) for id in part.ink} == ink


def test_every_mutation_loses_checked():
    found = list(trials("molecule", np.asarray(depicted(ALANINE)[0]), "1"))
    assert [trial.caught for trial in found] == [True] * 7


def test_hints_set_a_label_and_a_bond_and_one_at_nothing_is_reported():
    picture, at = depicted(ALANINE)
    hints = {"atoms": [{"at": at[2], "label": "OMe"}], "bonds": [{"start": at[1], "end": at[0], "type": "wavy"}]}
    reading = read(picture, hints={"molecule": hints})
    assert reading.structure.smiles == canonical("CC(OC)C(=O)OCc1ccccc1")
    stray = read(picture, hints={"molecule": {"atoms": [{"at": (1, 1), "label": "N"}]}})
    assert (stray.structure.smiles, codes(stray)) == (canonical(ALANINE), {"unused_hint"})


def test_edits_change_the_smiles_and_are_verified():
    picture = depicted("OCc1ccccc1")[0]
    molecule = read(picture).structure
    oxygen = next(atom for atom in molecule.atoms if atom.label)
    bond = next(bond for bond in molecule.bonds if oxygen.id in bond.atoms)

    def edited(*edits):
        reading = read(picture, hints={"corrections": [{"edits": edits}]})
        return reading.structure.smiles, codes(reading)

    cut = {"do": "remove_from_molecule", "id": oxygen.id}
    assert edited({"do": "set_atom", "id": oxygen.id, "label": "NH₂"}) == ("NCc1ccccc1", set())
    assert edited({"do": "set_atom", "id": oxygen.id, "label": "Qq"}) == ("*Cc1ccccc1", {"unknown_label"})
    assert edited({"do": "set_bond", "id": bond.id, "type": "double"})[1] == {"unknown_label"}
    assert edited(cut) == ("Cc1ccccc1", {"unexplained_ink", "unused_atom_label"})
    again = {"do": "add_bond", "start": bond.ends[0], "end": bond.ends[1]}
    assert edited({"do": "remove_from_molecule", "id": bond.id}, again) == ("OCc1ccccc1", set())
    assert edited({"do": "set_ring", "id": next(iter(named_rings(molecule))), "aromatic": False})[0] == "OCC1CCCCC1"
    assert edited({"do": "set_bond", "id": oxygen.id, "type": "double"}) == ("OCc1ccccc1", {"unused_hint"})


@pytest.mark.parametrize("smiles", ["CC1(C)CCCC(C)(C)N1[O]", "[CH2]c1ccccc1"])
def test_a_radical_is_not_checked_as_an_ion_or_a_methyl(smiles):
    reading = read(depicted(smiles, bond=90)[0])
    assert (reading.kind, reading.status) == ("molecule", "partial")
    assert "unread_radical" in codes(reading)


@pytest.mark.parametrize(("caption", "doubts"), [("(±)-3", {"doubtful_stereo"}), ("(+)-3", set())])
def test_a_racemate_is_not_checked_as_one_enantiomer(caption, doubts):
    picture = ImageOps.expand(depicted(ALANINE, bond=60)[0], (0, 0, 0, 60), "white")
    ImageDraw.Draw(picture).text((picture.width // 2, picture.height - 45), caption, "black", load_font(22))
    assert codes(read(picture)) == doubts


def test_a_ring_with_only_variable_groups_is_a_molecule_and_no_geometry_diagram():
    def label(molecule):
        for atom, text in zip(
            (one for one in molecule.GetAtoms() if not one.GetAtomicNum()), ("R", "X", "Ar"), strict=True
        ):
            atom.SetProp("atomLabel", text)

    reading = read(depicted("*c1cc(*)cc(*)c1", change=label)[0])
    assert outcome(reading) == ("molecule", "checked", "*c1cc(*)cc(*)c1")
