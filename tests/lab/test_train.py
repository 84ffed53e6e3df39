"""What of training needs no torch: settings, checks of data, the teacher, the curriculum and the rewards."""

import json
import shutil
from collections import Counter

import pytest
from PIL import Image
from scripted import fails, says
from typer.testing import CliRunner

import derender
from derender.apps.cli.app import app
from derender.kinds.code.structure import Code
from derender.kinds.geometry.structure import Geometry
from derender.lab.cases import Question
from derender.lab.synth.folder import rows
from derender.lab.train import run
from derender.lab.train.chains.curriculum import order_of, stage_at
from derender.lab.train.chains.marks import Marker
from derender.lab.train.chains.teacher import best_lesson, proofs
from derender.lab.train.code import Asked
from derender.lab.train.data import is_narrow, splits_of
from derender.lab.train.folder import Folder, append_line, left_out_line, settings_to_resume, whole_lines
from derender.lab.train.order import by_length
from derender.lab.train.recipe import PRESETS, RECIPES, Job, intervals, load_recipe, settings_for
from derender.lab.train.rewards import grounded_reward, redraw_reward, structure_reward
from derender.reason.models.base import Reply
from derender.reason.models.card import CARD, Card
from derender.reason.models.grounded.vocabulary import Vocabulary

MALFORMED = ["", "{", "[" * 5000, '{"type": "circle", "center": [1e99, 0], "radius": 1e99}', "\ud800", [], [{}], None]
DIAGRAM = Geometry.model_validate(
    {
        "points": [
            {"name": name, "at": at} for name, at in zip("ABCD", [(10, 90), (90, 90), (40, 10), (50, 90)], strict=True)
        ],
        "lines": [["A", "D", "B"], ["B", "C"], ["C", "A"]],
        "facts": [
            {"id": "f1", "form": "Equals(MeasureOf(Angle(C, A, B)), 70)"},
            {"id": "f2", "form": "Equals(MeasureOf(Angle(A, B, C)), 60)"},
        ],
    }
)
QUESTION = Question(question="Find m∠ACB.", answer="50", marking="number")
SOUND = "Step 1: [Angle BAC] = 70\nStep 2: [Angle ACB] = 180 - 70 - 60\nAnswer: 50"


def cli(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets") / "pvd"
    plain = ("compositions=false", "most_side=256", "noise=0", "blur=0")
    cli("synth", "pvd", "-n", 2, "--seed", 3, "-j", 1, "-o", folder, *(f"--set={one}" for one in plain))
    return folder


def test_every_preset_is_valid():
    assert {settings_for(name, preset).rank for name in RECIPES for preset in PRESETS} == {0, 16}


@pytest.mark.parametrize("name", RECIPES)
def test_a_base_is_tuned_with_lora_unless_the_preset_is_the_papers(name):
    for pairs in (["base=mine"], ["rank=8"]):
        assert settings_for(name, pairs=pairs) == settings_for(name, "lora", pairs=pairs)
    assert settings_for(name, "paper", pairs=["base=mine"]).rank == 0


def test_a_config_file_lies_between_the_preset_and_the_flags(tmp_path):
    (path := tmp_path / "own.toml").write_bytes(b"\xef\xbb\xbfrank = 4\r\n\r\n[small]\r\nbatch = 3\r\nseed = 5\r\n")
    settings = settings_for("pvd", "small", path, ["seed=7"])
    assert (settings.rank, settings.batch, settings.seed, settings.steps) == (4, 3, 7, 200)
    for text, said in (
        ("rank: 4", "not TOML"),
        ("rnak = 4", "'rnak' is no setting"),
        ("rank = -1", "own.toml: rank"),
        ("[paper]", "--preset paper"),
    ):
        path.write_text(text)
        with pytest.raises(ValueError, match=said):
            settings_for("pvd", "small", path)


def test_bad_data_and_a_missing_extra_are_told_before_any_model_loads(pairs, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_tune", lambda *_: pytest.fail("A model was to be loaded."))
    data, output = shutil.copytree(pairs, tmp_path / "data"), tmp_path / "model"

    def told(recipe, folder, code):
        result = cli("train", recipe, "--data", folder, "--output", output)
        assert result.exit_code == code
        return result.stderr

    assert "derender synth pvd" in told("pvd", tmp_path, 1) and "where one of geometry" in told("chains", data, 1)
    monkeypatch.setattr(run, "EXTRA", ("no_such_package",))
    assert "'.[train]'" in told("pvd", data, 2) and not output.exists()
    monkeypatch.setattr(run, "EXTRA", ())
    first, second = (path := data / "train/metadata.jsonl").read_text().splitlines()
    for change in ({"pvd": "{"}, {"svg": "<svg/>"}, {"pvd": 3}, {"id": json.loads(first)["id"]}):
        path.write_text(f"{first}\n{json.dumps(json.loads(second) | change)}\n")
        assert "metadata.jsonl, line 2" in told("pvd", data, 1)
    (output / "notes.txt").write_text("mine"), (output / "run.json").unlink()
    assert "not empty" in told("pvd", pairs, 2)


@pytest.mark.parametrize(
    ("words", "message"), [(("--teacher", "gpt"), "takes no teacher"), (("--set", "base=./nothing"), "is no folder")]
)
def test_a_needless_teacher_and_a_missing_base_are_wrong_usage(pairs, tmp_path, words, message):
    result = cli("train", "pvd", "--data", pairs, "--output", tmp_path / "model", *words)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_picture_that_is_cut_short_is_told_by_its_row(pairs, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_tune", lambda *_: pytest.fail("A model was to be loaded."))
    data = shutil.copytree(pairs, tmp_path / "data")
    shutil.copytree(data / "train", data / "test")
    Image.effect_noise((200, 200), 50).save(path := next(rows(data, "test"))["image"], "JPEG")
    path.write_bytes(path.read_bytes()[:3000])
    result = cli("train", "pvd", "--data", data, "--output", tmp_path / "model")
    assert result.exit_code == 1 and "metadata.jsonl, line 1" in result.stderr


def opened(data, output, *changes):
    return Folder(Job("chains", settings_for("chains", pairs=changes), data, output, None, print, None), resume=True)


def test_a_run_with_no_checkpoint_keeps_its_chains_through_a_change_of_settings(pairs, tmp_path):
    (tmp_path / ".DS_Store").touch()
    opened(pairs, tmp_path, "base=mistyped", "detector=labels", "chains=1").before(lambda: {"loss": 9})
    append_line(tmp_path / "chains.jsonl", {"id": "a"})
    assert opened(pairs, tmp_path, "max_length=999").before(lambda: {"loss": 3}) == {"loss": 3}
    assert whole_lines(tmp_path / "chains.jsonl") == [{"id": "a"}]
    with pytest.raises(ValueError, match="has changed: detector"):
        opened(pairs, tmp_path, "detector=reader")


def test_resuming_forgets_lost_steps_and_never_trains_over_a_finished_model(pairs, tmp_path):
    folder = opened(pairs, tmp_path)
    for step in (1, 2, 3):
        folder.log({"step": step})
    (last := folder.checkpoints / "checkpoint-2").mkdir(parents=True)
    (last / "trainer_state.json").write_text("{}")
    assert opened(pairs, tmp_path).logged() == [{"step": 1}, {"step": 2}]
    (tmp_path / "report.json").write_text("{}")
    shutil.rmtree(folder.checkpoints)
    with pytest.raises(ValueError, match="is finished"):
        opened(pairs, tmp_path)


def test_a_run_goes_on_with_its_own_settings_though_the_preset_has_changed_and_has_new_ones(pairs, tmp_path):
    opened(pairs, tmp_path, "base=old", "max_length=384", "minutes=5")
    stored = json.loads((tmp_path / "run.json").read_text())
    del stored["settings"]["optimiser"], stored["settings"]["spatial_width"]
    (tmp_path / "run.json").write_text(json.dumps(stored))
    assert settings_to_resume(tmp_path, "chains") == {"detector": "reader", "chains": 5}
    (last := tmp_path / "checkpoints/checkpoint-2").mkdir(parents=True)
    (last / "trainer_state.json").write_text("{}")
    settings = settings_for("chains", resumed=settings_to_resume(tmp_path, "chains"))
    assert (settings.base, settings.max_length, settings.optimiser, settings.minutes) == ("old", 384, "adamw", 0)
    assert Folder(Job("chains", settings, pairs, tmp_path, None, print, None), resume=True).last_checkpoint() == last


def test_rows_past_the_limit_are_counted(pairs, tmp_path):
    data = shutil.copytree(pairs, tmp_path / "data")
    shutil.copytree(data / "train", data / "validation")
    job = Job("pvd", settings_for("pvd", pairs=["samples=1"]), data, tmp_path, None, print, None)
    assert len(splits_of(load_recipe("pvd"), job)["train"]) == 1
    assert left_out_line(job.left_out) == "Left out: train rows past samples=1: 1."


def test_the_small_preset_knows_its_own_sets(pairs, tmp_path):
    cli("synth", "pvd", "--preset", "small", "-n", 1, "-j", 1, "--set", "test=0", "-o", tmp_path)
    assert is_narrow(load_recipe("pvd"), tmp_path) and not is_narrow(load_recipe("pvd"), pairs)


def test_the_guess_is_the_commonest_answer_to_the_same_words(tmp_path):
    def asked(*said):
        board = Code(language="FEN", text="8/8/8/8/8/8/8/K7")
        return [Asked(tmp_path, Question(question=words, answer=answer), board, True) for words, answer in said]

    train = asked(("A?", "1"), ("A?", "1"), ("A?", "3"), ("B?", "2"))
    test = asked(("A?", "1"), ("A?", "3"), ("B?", "2"), ("New?", "1"))
    assert load_recipe("code").guess(train, test) == {"right answers": 0.75}


def test_copies_of_a_problem_do_not_narrow_its_interval():
    scores = [{"right": float(k < 20)} for k in range(40)]
    apart, copied = (intervals((k // size, one) for k, one in enumerate(scores))["right"] for size in (1, 10))
    assert apart == pytest.approx((0.352, 0.648), abs=1e-3) and copied[0] < 0.2


def test_batches_are_of_like_lengths_and_a_pass_has_each_sample_once():
    lengths = [k % 8 for k in range(32)]
    order = by_length(lengths, 64, 4, 0)
    assert sorted(order[:32]) == list(range(32)) and order[:32] != order[32:]
    assert all(len({lengths[k] for k in order[start : start + 4]}) == 1 for start in range(0, 64, 4))
    assert by_length(lengths, 10, 4, 0) == order[:10] and sorted(by_length([5, 6], 4, 4, 0)) == [0, 0, 1, 1]


def test_a_line_that_a_kill_cut_short_loses_no_other(tmp_path):
    (path := tmp_path / "log.jsonl").write_text('{"step": 1}\n{"ste')
    append_line(path, {"step": 2})
    assert whole_lines(path) == [{"step": 1}, {"step": 2}]


def test_the_curriculum_begins_with_short_chains_and_ends_with_all():
    lengths = [k % 8 for k in range(80)]
    graded, mixed = ([lengths[k] for k in order_of(lengths, 400, 0, on)] for on in (True, False))
    assert max(graded[:20]) <= 2 and set(graded[-100:]) == set(range(8))
    assert max(mixed[:20]) > 5 and set(Counter(mixed).values()) == {50}
    assert [stage_at(step, 10) for step in range(10)] == [0, 1, 1, 1, 2, 2, 2, 2, 2, 2]


def test_the_vocabulary_knows_each_element_by_any_name_and_no_other():
    vocabulary = Vocabulary(DIAGRAM)
    assert vocabulary.find("[Angle DAC]") == vocabulary.find("[Angle CAB]") != vocabulary.find("[Angle ACB]")
    assert vocabulary.entries[vocabulary.find("[Line CA]")].token == "[Segment AC]"
    assert [vocabulary.find(token) for token in ("[Segment AZ]", "[Angle ADB]", "[Circle A]", "[Area ABD]")] == [
        None
    ] * 4
    assert vocabulary.givens == "[Angle CAD] = 70°; [Angle CBD] = 60°"


def test_the_best_of_five_chains_is_kept_with_its_odds(pairs, server):
    best = says(SOUND)
    best["choices"][0]["logprobs"] = {"content": [{"token": "Step", "top_logprobs": [{"token": "Step", "logprob": 0}]}]}
    worse = [SOUND.replace(*change) for change in (("Answer: 50", "Answer: 40"), ("BAC", "BAZ"), ("= 70", "= 7"))]
    model = server.model(*map(says, worse), best, says("Answer: 50"))
    lesson = best_lesson("a", next(rows(pairs))["image"], DIAGRAM, QUESTION, model, 5)
    assert len(server.requests) == 5 and server.requests[0]["top_logprobs"] == 5 and "[Triangle ABC]" in server.told()
    assert (lesson.score, lesson.steps[0], list(lesson.odds)) == (1, "[Angle BAC] = 70", [("Step", {"Step": 1})])


def test_a_teacher_with_no_odds_still_teaches_but_not_a_wrong_answer(pairs, server):
    image, flawed = next(rows(pairs))["image"], SOUND.replace("= 70", "= 7")
    model = server.model(fails(400, "logprobs is not supported"), says(flawed))
    assert best_lesson("a", image, DIAGRAM, QUESTION, model, 1).score == pytest.approx(0.5 + 0.3 + 0.2 / 2)
    assert not best_lesson("a", image, DIAGRAM, QUESTION, server.model(says(SOUND + "1")), 1).steps


def test_the_grounded_reward_counts_new_steps_that_hold():
    proof = next(proofs(DIAGRAM, QUESTION.question, 1)).text
    repeated = "Step 1: [Angle BAC] = 70\nStep 2: so [Angle CAB] = 70\nAnswer: 50"
    idle = "Step 1: [Point A] and [Point B]\nStep 2: [Segment AB] = [Segment BA]\nAnswer: 50"
    said = [proof, SOUND, SOUND.replace("= 70", "= 7"), SOUND.replace("BAC", "BAZ"), repeated, idle, *MALFORMED]
    columns = {"structure": [DIAGRAM.model_dump_json()] * len(said), "questions": [[QUESTION.model_dump()]] * len(said)}
    assert grounded_reward(said, said, **columns) == [1, 1, 0.5, 0.5, 0.5] + [0] * (1 + len(MALFORMED))


@pytest.mark.parametrize(
    ("steps", "answer", "reward"),
    [
        (["[Angle BAC] = 70"], 1, 0.5),
        (["[Angle BAC] = 70", "[Angle BAC] = 70.0", "[Angle BAC] = 69 + 1", "[Angle CAB] = 68 + 2"], 50, 0.25),
        (["[Angle BAC] = [Angle BAC] + 0"], 50, 0),
        (["[Angle BAC] + [Angle ABC] = [Angle ABC] + [Angle BAC]"], 50, 0),
    ],
)
def test_true_but_idle_steps_earn_less_than_a_proof(steps, answer, reward):
    said = ["".join(f"Step {k}: {step}\n" for k, step in enumerate(steps, 1)) + f"Answer: {answer}"]
    assert grounded_reward(said, said, structure=[DIAGRAM.model_dump()], questions=[[QUESTION.model_dump()]]) == [
        reward
    ]


def test_a_chain_too_long_to_check_keeps_its_answer():
    marks = Marker(DIAGRAM, QUESTION.question).mark("Step 1: [Angle BAC] = 70\n" * 90 + "Answer: 50")
    assert marks.is_right(QUESTION) and (marks.steps, marks.grounded) == ([], 0)


def test_a_drawing_that_cannot_be_opened_earns_nothing(monkeypatch):
    monkeypatch.setattr("derender.lab.train.rewards.draw_code", lambda *_: b"no picture")
    assert redraw_reward([""], ["(A,B);"], image=[Image.new("RGB", (20, 20))], language=["Newick"]) == [0]


def test_the_true_shapes_earn_the_most_and_malformed_ones_nothing(pairs):
    row, other = rows(pairs)
    said = [row["pvd"], [{"role": "assistant", "content": f"```json\n{row['pvd']}\n```"}], other["pvd"], *MALFORMED]
    columns = {name: [cell] * len(said) for name, cell in (row | {"image": Image.open(row["image"])}).items()}
    assert structure_reward(said, said, **columns) == [1, 1, 0] + [0] * len(MALFORMED)
    true, fenced, wrong, *malformed = redraw_reward(said, said, **columns)
    assert true == fenced > 0.9 and wrong < 0.2 and not any(malformed)


def test_code_and_other_kinds_are_rewarded_by_their_own_comparison():
    thought = "<think><think_lang>Newick</think_lang><think_code>(C,(B,A));</think_code></think>Answer: 3"
    said = [thought, "(C,(B,D));", "((", "[[1, 2], [3, 4]]", "no grid"]
    tree, grid = {"language": "Newick", "text": "((A,B),C);"}, {"cells": [[1, 2], [3, 4]]}
    same, near, *rest = structure_reward(
        said, said, kind=["code"] * 3 + ["grid"] * 2, structure=[tree] * 3 + [grid] * 2
    )
    assert same == 1 and 0 < near < 1 and rest == [0, 1, 0]


@pytest.fixture
def describer(tmp_path, monkeypatch):
    """A model of the recipe pvd that always gives one reply."""
    (tmp_path / CARD).write_text(Card(recipe="pvd", base="none").model_dump_json())

    def model(reply):
        monkeypatch.setattr("derender.reason.models.local.LocalChat.complete", lambda *_: Reply(reply))
        return derender.Model(f"hf:{tmp_path}")

    return model


def test_the_redraw_judges_a_models_shapes(describer, monkeypatch):
    picture = Image.new("RGB", (90, 70), "white")
    picture.paste((200, 0, 0), (30, 20, 70, 50))
    box = {"type": "rectangle", "vertices": [[20, 10], [59, 10], [59, 39], [20, 39]], "color": [200, 0, 0]}
    true, false = (json.dumps(box | {"style": "filled shape"} | change) for change in ({}, {"color": [0, 0, 200]}))
    options = {"kind": "shapes", "hints": derender.Hints(crop=(10, 10, 90, 70))}

    def read(reply, agents):
        return derender.read(picture, model=describer(reply), agents=agents, **options)

    assert read(false, "multi") == derender.read(picture, **options)
    assert read(false, "single").status == "partial" and read("?", "single").problems[0].code == "no_pvd"
    monkeypatch.setattr("derender.vision.assembly.scene.fit_shapes", lambda *_: [])  # as where the fitter finds nothing
    mended = read(true, None)
    assert mended.status == "checked" and mended.scene.shapes[0].box == (30, 20, 70, 50)


def test_a_card_of_a_later_release_loses_no_reading(tmp_path):
    (tmp_path / CARD).write_text('{"version": 2}')
    reading = derender.read(Image.new("RGB", (20, 20)), kind="shapes", model=derender.Model(f"hf:{tmp_path}"))
    assert reading.kind == "shapes" and "needs a newer derender" in reading.problems[-1].message


def test_a_config_file_that_is_missing_is_wrong_usage_as_a_malformed_one_is(tmp_path):
    (tmp_path / "bad.toml").write_text("rank: 4")
    words = f"train pvd --data {tmp_path} -o {tmp_path}/out --config {tmp_path}"
    assert [CliRunner().invoke(app, f"{words}/{name}.toml").exit_code for name in ("gone", "bad")] == [2, 2]
