import json
from random import Random

import pytest
from codes import CODES, HEAVY
from language_checks import check_grammar
from PIL import Image, ImageDraw
from scripted import fails
from typer.testing import CliRunner

from derender.apps.cli.app import app
from derender.kinds.code.language import LANGUAGES
from derender.lab.cases import load_cases
from derender.lab.synth.folder import rows
from derender.lab.synth.structvis import filters
from derender.lab.synth.structvis.questions import TYPES, Item, caption, questions
from derender.lab.synth.structvis.subjects import SUBJECTS

PASS = '{"correctness": 5, "consistency": 4}'


def synth(folder, flags):
    return CliRunner().invoke(app, f"synth structvis -j 1 -o {folder} {flags}", catch_exceptions=False)


@pytest.mark.parametrize("type", [type for type in SUBJECTS if type not in HEAVY])
def test_a_grammar_keeps_to_its_limits_and_gives_every_type_of_question(type):
    check_grammar(type, 6)


# Worked out from the codes themselves, and not from their parsed form.
@pytest.mark.parametrize(
    ("type", "question", "answer"),
    [
        ("circuit", "Are C1 and D1 connected directly in parallel?", "Yes"),
        ("circuit", "How many components have a terminal on ground?", "4"),
        ("logic", "For how many of the 16 combinations of A, B, C and D is the output Y 1?", "15"),
        ("quantum", "How many gates involve q0", "3"),
        ("tree", "What is the total length of the branches between Wolf and Bear?", "3.2"),
        ("logo", "How many different letters occur at position 3?", "2"),
        ("rna", "How many unpaired bases are in the largest hairpin loop?", "3"),
        ("network", "How many operators are on the longest path", "2"),
        ("knowledge", "Which node has the most arrows", "Bo"),
        ("chess", "Is the black king in check?", "No"),
        ("score", "How many eighth notes would last as long", "12"),
        ("score", "What is the letter of the highest note", None),  # it has a chord
        ("class", "How many relations does Car take part in?", "2"),
        ("sequence", 'Who receives the message "done"?', "Ann"),
        ("schema", "Which table has the most columns?", "post"),
        ("gantt", 'How many days does "Pour" last?', "7"),
        ("gantt", 'How many other tasks overlap "Dig"', "0"),
        ("mindmap", 'How many nodes descend from "Farm"', "3"),
        ("chart", "What is the sum of the values?", "3"),
        ("table", "Which has the highest value in the column v?", "b"),
    ],
)
def test_answers_are_computed_from_the_code(type, question, answer):
    diagram = LANGUAGES[type].parse(CODES[type].plain)
    asked = (one for seed in range(60) for one in SUBJECTS[type].ask(diagram, Random(seed)))
    assert {one.answer for one in asked if one.question.startswith(question)} == {answer} - {None}


def test_only_a_true_statement_is_consistent_and_only_a_true_option_is_right():
    code = "(A,(B,C));"
    diagram, seen = LANGUAGES["tree"].parse(code), set()
    true = caption("tree", diagram)
    for seed in range(60):
        choice, check = questions(Item("tree", 0, "a botanist", code), diagram, TYPES[-2:], Random(seed))
        assert choice.answer == next((one for one in choice.choices if one in (true, "a botanist")), "None")
        holds = any(one in check.question for one in (true, "exactly 3 leaves", "exactly 2 branching points"))
        assert check.answer == ("Yes" if holds else "No")
        seen |= {choice.choices.index(choice.answer), check.answer, check.question[-10:]}
    assert seen >= {0, 1, 2, 3, 4, "Yes", "No", "Yes or No."}


def test_the_filters_on_pictures():
    def drawn(size, box, ground="white"):
        picture = Image.new("RGB", size, ground)
        ImageDraw.Draw(picture).ellipse(box, "grey")
        return picture

    wide = drawn((400, 100), (20, 10, 150, 70))
    assert filters.aspect_fault(SUBJECTS["tree"], wide) and not filters.aspect_fault(SUBJECTS["score"], wide)
    assert not filters.blank_fault(wide)
    assert all(filters.blank_fault(drawn((400, 100), (0, 0, 15, 15), ground)) for ground in ("white", "black"))
    hashes = [filters.perceptual_hash(one) for one in (wide, wide.resize((800, 200)), wide.rotate(180))]
    assert hashes[0] == hashes[1] != hashes[2]


def test_a_set_has_code_and_questions_and_is_the_same_when_resumed(tmp_path):
    for folder, flags in (("whole", "-n 3"), ("grown", "-n 1"), ("grown", "-n 3 --resume")):
        assert synth(tmp_path / folder, f"{flags} --set types=chess").exit_code == 0
    for row, twin, case in zip(
        *map(rows, (tmp_path / "whole", tmp_path / "grown")), load_cases(tmp_path / "whole"), strict=True
    ):
        assert row["image"].read_bytes() == twin["image"].read_bytes() and row["questions"] == twin["questions"]
        assert (row["code"], row["language"]) == (case.structure.text, "Forsyth-Edwards Notation (FEN)")
        assert [one.tags["type"] for one in case.questions] == list(TYPES)


def written(code):
    asked = "<detail>Who has a pawn?</detail><detail_answer>White</detail_answer>"
    return f"Here:\n<code>\n```fen\n{code}\n```\n</code>\n{asked}"


def test_a_model_writes_and_each_filter_drops_what_it_should(server, tmp_path):
    good, other = CODES["chess"].plain, "k7/8/8/8/8/8/PPP5/K7"
    server.model(
        "I would rather not.",
        written("9/8"),
        written("/".join(["PPPPPPPP"] * 8)),
        *(written(good), '{"reason": "Wrong side.", "correctness": 2, "consistency": 5}'),
        *(written(good), "Looks fine!"),
        *(written(good), PASS),
        *(written(CODES["chess"].respelt), PASS),
        *(written(other), PASS),
    )
    flags = f"-n 2 -m writer --base-url {server.url} --set types=chess --set copies=1 --set judge=critic"
    assert synth(tmp_path, flags).exit_code == 0
    attempts = [json.loads(line) for line in (tmp_path / "attempts.jsonl").read_text().splitlines()]
    assert [one.get("dropped") for one in attempts] == [
        "reply",
        "renders",
        "size",
        "judge",
        "judge",
        None,
        "equal_code",
        None,
    ]
    first, _ = rows(tmp_path)
    assert (first["code"], first["writer"]) == (good, "writer")
    assert first["persona"] in server.told(7) and first["complexity"] in server.told(7)
    assert [(one["model"], one.get("temperature", 0)) for one in server.requests[7:9]] == [
        ("writer", 0.8),
        ("critic", 0),
    ]
    assert [one["answer"] for one in first["questions"] if one["tags"]["origin"] == "model"] == ["White"]
    assert "Who has a pawn?" in server.told(8)


def test_copies_of_one_diagram_stay_in_one_split(server, tmp_path):
    server.model(written(CODES["chess"].plain))
    flags = f"-n 6 -m m --base-url {server.url} --set types=chess --set judge=none --set copies=6 --set test=0.5"
    assert synth(tmp_path, flags).exit_code == 0
    assert len({case.image.split("/")[0] for case in load_cases(tmp_path)}) == 1


def test_a_server_that_refuses_the_key_ends_the_run(server, tmp_path):
    server.model(fails(401, "Bad key"))
    done = synth(tmp_path, f"-n 2 -m m --base-url {server.url} --set types=chess")
    assert (done.exit_code, len(server.requests)) == (5, 1)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--set types=gant", "'gant' is none of circuit"),
        ("--set types=gantt", "npm install"),
        ("--set types=chess --set renderers=rdkit", "--set renderers"),
        ("--set judge=m", "needs --model"),
    ],
)
def test_what_cannot_be_made_is_refused_before_anything_is_written(monkeypatch, tmp_path, flags, said):
    monkeypatch.setenv("DERENDER_NODE_MODULES", str(tmp_path / "node_modules"))
    done = synth(tmp_path / "set", flags)
    assert done.exit_code == 2 and said in done.stderr and not (tmp_path / "set").exists()


def test_the_list_names_every_type_and_how_to_get_what_is_missing(monkeypatch, tmp_path):
    monkeypatch.setenv("DERENDER_NODE_MODULES", str(tmp_path / "node_modules"))
    shown = CliRunner().invoke(app, "synth --list").stdout
    assert len(SUBJECTS) == 21 and all(f"\n  {type} " in shown for type in SUBJECTS)
    assert "mermaid (not installed)" in shown and "python-chess\n" in shown and "npm install" in shown
