"""Editing graphs, molecules, diagrams and lattices in the page."""

import numpy as np
from browsing import (
    add,
    click,
    downloaded,
    example,
    field,
    png,
    press,
    reading,
    settled,
    tab,
    typed,
)
from consumers import run
from PIL import Image
from playwright.sync_api import expect

from derender.kinds.chess.structure import expanded
from derender.lab.generate.chess import draw_board
from derender.scene.boxes import midpoint


def test_a_graph_is_edited_and_graphviz_opens_it(page):
    add(page, example("flow.png"))
    nodes = {node.text: node for node in reading(page).structure.nodes}
    press(page, "Delete In stock? → Ship")
    settled(page, "Partial")
    press(page, "Add edges")
    click(page, nodes["In stock?"].centre, nodes["Ship"].centre)
    page.keyboard.press("Escape")
    typed(page, "Label of In stock? → Ship", "yes")
    settled(page, "Checked")
    click(page, nodes["Ship"].centre)
    page.keyboard.type("Send\n")
    press(page, "Flip Restock → Take order")
    expect(page.locator("tr.yours", has_text="Take order → Restock")).to_have_count(1)
    tab(page, "Export")
    field(page, "Format").select_option("dot")
    drawn = run(["dot", "-Tplain"], downloaded(page, "Download")[1].decode()).decode()
    assert ("edge InStock Send" in drawn, "edge TakeOrder Restock" in drawn) == (True, True)


def test_a_molecule_is_edited_by_its_atoms_and_bonds(page):
    add(page, example("molecule.png"))
    molecule = reading(page).structure
    acid = next(atom for atom in molecule.atoms if atom.label == "CO2H")
    bond = next(bond for bond in molecule.bonds if acid.id in bond.atoms)
    click(page, acid.at)
    page.keyboard.type("CN\n")
    expect(page.locator("pre")).to_contain_text("C#N")
    press(page, f"Delete bond {bond.id[1:]}")
    settled(page, "Partial")
    press(page, "Add bonds")
    click(page, *bond.ends)
    page.keyboard.press("Escape")
    settled(page, "Checked")
    expect(page.locator("pre")).to_contain_text("C#N")


def test_a_label_is_given_to_a_part_and_the_proof_is_stepped_through(page):
    add(page, example("triangle.png"))
    diagram = reading(page).structure
    at, k = {one.name: one.at for one in diagram.points}, ["14" in one.form for one in diagram.facts].index(True) + 1
    tab(page, "Ask")
    typed(page, "Question", "Find x.")
    expect(page.locator(".answer")).to_contain_text("7√3")
    page.locator(".steps li").nth(3).focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#lit path")).to_have_count(3)
    tab(page, "Result")
    press(page, f"Delete statement {k}")
    press(page, "Give a label to a part")
    click(page, np.mean([at["A"], at["B"]], axis=0))
    typed(page, "Its label, or another part", "25")
    tab(page, "Ask")
    expect(page.locator("#panel")).to_contain_text("has been corrected since")
    press(page, "Solve")
    expect(page.locator(".answer")).to_contain_text("24")


def test_a_maze_a_board_and_a_grid_are_set_cell_by_cell(page):
    add(page, example("maze.png"))
    maze = reading(page).structure
    typed(page, "Start: row and column", "99, 0")
    expect(page.locator("#failure")).to_contain_text("a row from 0 to")
    press(page, "Pick the end")
    click(page, midpoint(maze.box_round((2, 1))))
    expect(field(page, "End: row and column")).to_have_value("2, 1")
    press(page, "Set walls")
    click(page, midpoint(maze.box_round((0, 0), (0, 1))))
    assert reading(page).structure.wall_set ^ maze.wall_set == {((0, 0), (0, 1))}

    add(page, {"board.png": png(draw_board(expanded("4k3/2p5/8/8/8/8/5P2/R3K3"), "plain", 48, "black", "beside"))})
    typed(page, "Piece on a1", "x")
    expect(field(page, "Piece on a1")).to_have_value("R")
    click(page, midpoint(reading(page).structure.square_box(63)))
    page.keyboard.type("N\n")
    field(page, "At the bottom").select_option("white")
    expect(page.locator("pre")).to_contain_text("N2K3R/2P5")

    cells = np.array([[(0, 0, 0), (0, 116, 217)], [(255, 65, 54), (255, 220, 0)]], np.uint8)
    add(page, {"cells.png": png(Image.fromarray(cells).resize((120, 120), Image.Resampling.NEAREST))})
    field(page, "Read as").select_option("grid")
    settled(page)
    typed(page, "Rows and columns", "2 x 4")
    press(page, "Paint with colour 3")
    click(page, (110, 110))
    assert reading(page).structure.cells == ((0, 0, 1, 1), (2, 2, 4, 3))
