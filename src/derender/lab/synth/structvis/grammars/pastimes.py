"""Chess positions and tunes."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from random import Random

from derender.kinds.chess.rules import checks, faults
from derender.kinds.chess.structure import NAMES, compressed, expanded
from derender.kinds.code.diagram import Diagram
from derender.lab.synth.structvis.subject import Asked, Subject, amount, detail, listed, parts, problem, words, yes

WORTH = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9}
PIECES = {side: [f"{side} {name}" for name in NAMES.values()] for side in ("white", "black")}
ALL_PIECES = (*PIECES["white"], *PIECES["black"])


def write_chess(chance: Random, level: int) -> str:
    """Each side keeps mostly to its own half. Positions that no game can reach are drawn again."""
    while True:
        board = ["."] * 64
        for piece in ["K", "k", *chance.sample("QRRBBNNPPPPPPPPqrrbbnnpppppppp", amount(chance, level, 1, 26))]:
            weights = (0, 6, 4, 3, 1, 0.3, 0.1, 0) if piece in "Pp" else (6, 3, 3, 2, 1, 1, 0.5, 0.5)
            free = [k for k in range(64) if board[k] == "."]
            board[chance.choices(free, [weights[k // 8 if piece.islower() else 7 - k // 8] for k in free])[0]] = piece
        if not any(faults(letters := "".join(board))):
            return compressed(letters)


def ask_chess(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    part, letters = chance.choice(diagram.parts), expanded(diagram.form)
    yield detail(f"Which piece is on {part.label}? Give its colour and its name.", part.sort, f"a {part.sort}")
    side, king = chance.choice((("white", "K"), ("black", "k")))
    if len(kings := diagram.of(f"{side} king")) == 1:
        yield detail(f"On which square is the {side} king?", diagram.label(kings[0]))
        yield problem(f"Is the {side} king in check?", yes(checks(letters, king)))
    worth = sum(WORTH.get(one.lower(), 0) for one in letters if one.isupper() == king.isupper())
    yield problem(
        f"With a pawn as 1, a knight or bishop 3, a rook 5 and a queen 9, what are {side}'s pieces worth?", worth
    )


def tell_chess(diagram: Diagram) -> list[str]:
    ordered = sorted(diagram.parts, key=lambda part: ALL_PIECES.index(part.sort) % len(NAMES))
    return [f"a {part.sort} is on {part.label}" for part in ordered]


TUNES = words("Morning, Harbour, Meadow, Winter, River, Lantern, Orchard, Mountain, Harvest, Island, Willow, Market")
FORMS = words("Air, Reel, Waltz, March, Song, Dance, Study, Round")
# Each meter's beats in a bar, and the ways to fill a beat, in eighths.
BEATS = {"2/4": 2, "3/4": 3, "4/4": 4, "6/8": 2}
SIMPLE, COMPOUND = ((2,), (2,), (1, 1), (4,), (3, 1)), ((3,), (2, 1), (1, 1, 1))


def write_score(chance: Random, level: int) -> str:
    meter, scale, step = chance.choice(list(BEATS)), "CDEFGABcdefga", chance.randint(2, 8)
    fills, beat = (COMPOUND, 3) if meter == "6/8" else (SIMPLE, 2)
    bars = []
    for _ in range(amount(chance, level, 3, 12)):
        groups, left = list[str](), BEATS[meter] * beat
        while left:
            fill, group = chance.choice([one for one in fills if sum(one) <= left]), ""
            for length in fill:
                step = min(max(step + chance.choice((-3, -2, -1, -1, 0, 1, 1, 2, 3)), 0), len(scale) - 1)
                group += ("z" if groups and chance.random() < 0.1 else scale[step]) + str(length).replace("1", "")
            groups.append(group)
            left -= sum(fill)
        bars.append(" ".join(groups))
    title, key = f"{chance.choice(TUNES)} {chance.choice(FORMS)}", chance.choice(("C", "G", "D", "A", "F", "Bb"))
    return f"X:1\nT:{title}\nM:{meter}\nL:1/8\nK:{key}\n{' | '.join(bars)} |]"


def _melody(diagram: Diagram) -> list[str]:
    """Each note's letter and octave, if it is one line on a treble staff."""
    plain = all(" " not in diagram.label(k) for k in diagram.of("note", "key"))
    return [diagram.label(k).lstrip("^_=") for k in diagram.of("note")] if plain else []


def ask_score(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    if len(meters := diagram.of("time signature")) == 1:
        yield detail("What is the time signature, as a fraction?", diagram.label(meters[0]))
    if melody := _melody(diagram):
        word, note = chance.choice((("first", melody[0]), ("last", melody[-1])))
        yield detail(f"What is the letter of the {word} note, without any sharp or flat?", note[0])
        top = max(melody, key=lambda one: (int(one[1:]), "CDEFGAB".index(one[0])))
        yield problem("What is the letter of the highest note, without any sharp or flat?", top[0])
    if not diagram.of("tuplet"):
        eighths = 8 * sum(Fraction(diagram.parts[k].detail) for k in diagram.of("note"))
        yield problem(
            "How many eighth notes would last as long as all the notes, without rests or repeats?",
            f"{float(eighths):g}",
        )


def tell_score(diagram: Diagram) -> list[str]:
    heads = [f"the {part.sort} is {part.label}" for part in diagram.parts if part.sort in ("title", "time signature")]
    return [
        *heads,
        *([f"the melody starts with {listed([one[0] for one in melody[:6]])}"] if (melody := _melody(diagram)) else []),
    ]


SUBJECTS = {
    "chess": Subject(
        "a chess position", "games and music", write_chess, ask_chess, tell_chess,
        {"pieces": parts(*ALL_PIECES), "pawns": parts("white pawn", "black pawn")}
        | {f"{side} pieces": parts(*names) for side, names in PIECES.items()},
        {"pieces": (parts(*ALL_PIECES), 1, 32)},
        "One position. The picture shows only where the pieces stand.",
    ),
    "score": Subject(
        "a musical score", "games and music", write_score, ask_score, tell_score,
        {"notes": parts("note"), "rests": parts("rest")},
        {"notes": (parts("note"), 3, 80)},
        "One voice, with the fields X, T, M, L and K, and no lyrics.",
        aspect=7,
    ),
}  # fmt: skip
