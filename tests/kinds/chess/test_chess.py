import numpy as np
import pytest
from PIL import ImageDraw

import derender
from derender.draw.render import render_svg
from derender.kinds.chess.network import CLASSES, SQUARE_PX, WEIGHTS, tiles_of
from derender.kinds.chess.rules import faults
from derender.kinds.chess.squares import Squares, _ruled_out, by_the_rules, look_at, upright
from derender.kinds.chess.structure import expanded
from derender.kinds.chess.verify import check_board
from derender.lab.generate.chess import draw_board, generate
from derender.lab.generate.chess.boards import cast_shadows, draw_arrow, put_pieces, squares
from derender.lab.generate.chess.pieces import shipped_set

FEN = "r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/3P1N2/PPP2PPP/RNBQ1RK1"


def board(fen=FEN, bottom="white", labels=None, style="plain"):
    return draw_board(expanded(fen), style, 56, bottom, labels)


@pytest.fixture(scope="module")
def reading():
    return derender.read(board())


@pytest.mark.parametrize("style", ["plain", "hatched"])
@pytest.mark.parametrize("seed", range(5))
def test_generated_boards_are_told_and_read_in_every_setting(style, seed):
    picture, truth = generate(seed, style)
    reading = derender.read(picture)
    assert (reading.kind, reading.structure.fen) == ("chess", truth.fen)


def test_pieces_with_shadows_and_under_arrows():
    rng, rows = np.random.default_rng(1), [expanded(FEN)[k : k + 8] for k in range(0, 64, 8)]
    pixels = squares("plain", 56, rng)
    cast_shadows(pixels, rows, shipped_set(), rng)
    put_pieces(pixels, rows, shipped_set(), 0)
    for start, end in ((2 + 7j, 7 + 2j), (3 + 7j, 3), (5 + 5j, 4 + 3j)):
        draw_arrow(pixels, start, end, rng)
    assert derender.read(pixels.astype(np.uint8)).structure.fen == FEN


def test_a_piece_under_an_arrow_is_no_pawn_if_it_is_unlike_the_pawns_in_the_clear():
    rows = ["........"] * 4 + ["..B.P...", "........", "PPPPPPPP", "........"]
    pixels = squares("plain", SQUARE_PX, np.random.default_rng(1))
    put_pieces(pixels, rows, shipped_set(), 0)
    tiles, vivid = tiles_of(pixels.mean(axis=2))[:, 0], np.zeros((64, SQUARE_PX, SQUARE_PX), bool)
    vivid[[34, 36], 14:19] = True
    tiles[vivid] = 0
    sure = np.log([[0.99 if one == letter else 0.001 for one in CLASSES] for letter in "".join(rows)])
    assert [_ruled_out(square, tiles, vivid, sure)[CLASSES.index("P")] for square in (34, 36)] == [True, False]


def test_a_third_rook_needs_more_evidence_than_a_second():
    def read(fen):
        odds = np.log([[0.98 if one == letter else 0.001 for one in CLASSES] for letter in expanded(fen)])
        odds[0, [CLASSES.index("R"), CLASSES.index("r")]] = np.log([0.6, 0.39])
        return CLASSES[by_the_rules(odds)[0].argmax()]

    assert (read("R3k3/8/8/8/8/8/8/R3K3"), read("R3k3/8/8/8/8/8/8/R3K2R")) == ("R", "r")


def test_the_network_is_small():
    assert WEIGHTS.stat().st_size < 2_000_000


def test_a_redraw_reads_back_the_same(reading):
    assert (reading.status, reading.to("fen")) == ("checked", FEN + "\n")
    assert derender.read(render_svg(reading.to("svg"), reading.size)).structure.fen == FEN


@pytest.mark.parametrize("labels", ["beside", "inside"])
def test_coordinates_turn_the_board_round(labels):
    found = derender.read(board(bottom="black", labels=labels)).structure
    assert (found.fen, found.bottom, found.side_from) == (FEN, "black", "coordinates")


def test_blacks_view_with_no_coordinates_is_doubted_and_can_be_hinted():
    image = board(bottom="black")
    assert [problem.code for problem in derender.read(image).problems] == ["doubtful_side"]
    hinted = derender.read(image, hints=derender.Hints(chess={"bottom": "black"}))
    assert (hinted.status, hinted.structure.fen) == ("checked", FEN)


def test_an_impossible_position_is_read_as_it_is_and_is_partial():
    reading = derender.read(board("4k3/8/8/8/8/8/8/K6K"))
    assert (reading.status, reading.structure.fen) == ("partial", "4k3/8/8/8/8/8/8/K6K")
    assert "white has 2 kings" in reading.problems[-1].message


@pytest.mark.parametrize(
    ("fen", "fault"),
    [
        ("P3k3/8/8/8/8/8/8/4K3", "a pawn stands on a8"),
        ("4k3/8/8/8/8/QQ6/PPPPPPPP/4K3", "white has more pawns and promoted pieces than eight"),
        ("R3k3/8/8/8/8/8/8/r3K3", "both kings are in check"),
    ],
)
def test_faults_of_a_position(fen, fault):
    assert list(faults(expanded(fen))) == [fault]


def test_a_covered_piece_can_be_hinted():
    image = board()
    ImageDraw.Draw(image).rectangle((56, 392, 111, 447), "white")
    hinted = derender.read(image, hints=derender.Hints(chess={"pieces": [{"at": (80, 420), "piece": "N"}]}))
    assert (hinted.status, hinted.structure.fen, hinted.structure.hinted) == ("checked", FEN, ("b1",))


@pytest.mark.parametrize(
    ("old", "new", "squares"), [("RNBQ", "RBNQ", ["b1", "c1"]), ("2n2n2", "2n5", ["f6"]), ("3P1N2", "3p1N2", ["d3"])]
)
def test_swapped_dropped_and_recoloured_pieces_fail_the_check(reading, old, new, squares):
    seen = look_at(upright(np.array(board()), np.array(reading.structure.corners)))
    assert check_board(reading.structure, seen) == ([], [])
    doubts, _ = check_board(reading.structure.model_copy(update={"fen": FEN.replace(old, new)}), seen)
    assert set(squares) <= {doubt.square for doubt in doubts}


def test_a_piece_in_the_other_sides_tone_is_doubted_though_the_network_is_sure(reading):
    wrong = reading.structure.model_copy(update={"fen": FEN.replace("1ppp", "1pPp")})
    tones = look_at(upright(np.array(board()), np.array(wrong.corners))).tones
    sure = np.where(np.array(list(wrong.letters))[:, None] == list(CLASSES), 0.0, -20)
    doubts, _ = check_board(wrong, Squares(sure, np.eye(64), tones))
    assert [(doubt.square, doubt.alternative) for doubt in doubts] == [("g7", "p")]


def test_claims_are_fen_however_it_is_wrapped(reading):
    assert derender.check(reading, FEN + " b kq - 2 5").verdict == "agrees"
    verdict = derender.check(reading, f'[Event "x"]\n[FEN "{FEN.replace("2n2n2", "2n2b2")} w - - 0 1"]\n')
    assert [(one.element, one.message) for one in verdict.differences] == [
        ("[Knight f6]", "f6: black knight, not black bishop.")
    ]
    assert derender.check(reading, FEN[::-1]).verdict == "cannot_tell"


def test_coordinates_on_a_narrow_dark_frame():
    from chess import BaseBoard, svg

    fen = "6k1/5ppp/8/8/2B5/8/PP3PPP/R5K1"
    board = render_svg(svg.board(BaseBoard(fen), orientation=False, size=420), (420, 420))
    reading = derender.read(np.pad(board[..., :3], ((14, 14), (14, 14), (0, 0)), constant_values=255))
    assert (reading.structure.fen, reading.structure.bottom) == (fen, "black")
