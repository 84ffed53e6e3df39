"""Each recipe on a tiny model with random weights. The few samples of a set are also its validation and test splits."""

import json
import math
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import tiny
import torch
from datasets import load_dataset
from safetensors.torch import load_file
from torch.nn.functional import pad
from trl import GRPOConfig, GRPOTrainer
from typer.testing import CliRunner

import derender
from derender.apps.cli.app import app
from derender.lab.synth.folder import rows
from derender.lab.train import encodings, rewards, scratch, tuning
from derender.lab.train.chains.attention import looks
from derender.lab.train.chains.objective import ANSWER, PROMPT
from derender.lab.train.chains.student import Grounded
from derender.lab.train.chains.teacher import _connect
from derender.lab.train.data import splits_of
from derender.lab.train.folder import whole_lines
from derender.lab.train.recipe import Job, load_recipe, settings_for
from derender.lab.train.supervised import NO_LOSS
from derender.reason.models import local
from derender.reason.models.base import user

SETS = {
    "pvd": "pvd -n 2 --seed 8 --set compositions=false --set most_side=256 --set noise=0 --set blur=0",
    "code": "structvis -n 2 --set types=tree --set complexity=low --set questions=structural",
    "chains": "geometry -n 2 --set families=angle_sum --set styles=print",
}
LEARNING = {"rank": 0, "learning_rate": 1e-2, "batch": 2, "reply_length": 160, "save_every": 1000}
STEPS = {"pvd": 60, "code": 50, "chains": 100}


def run(*words, code=0):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


class Bench:
    """The sets, the bases, and each recipe's model once it has been asked for."""

    def __init__(self, root):
        self.root, self._reports = root, {}
        for name, words in SETS.items():
            run("synth", *words.split(), "--jobs", 1, "--output", root / name)
            for split in ("validation", "test"):
                shutil.copytree(root / name / "train", root / name / split)
        texts = [(root / name / "train/metadata.jsonl").read_text() for name in SETS]
        texts += ["<think>\n<think_lang></think_lang>\n<think_code></think_code>\nStep 1: given: Answer: Question:"] * 9
        self.texts = texts
        self.text, self.vision = tiny.make_text_model(root / "text", texts), tiny.make_vision_model(root / "vlm", texts)

    def pairs(self, name, **settings):
        own = {"base": self.text} if name == "pvd" else {"base": self.vision, "image_side": tiny.SIDE}
        return [f"{key}={value}" for key, value in (LEARNING | own | settings).items()]

    def words(self, name, output, steps, **settings):
        changes = [word for pair in self.pairs(name, **settings) for word in ("--set", pair)]
        return ["train", name, "--data", self.root / name, "--output", output, "--steps", steps, "-f", "json", *changes]

    def train(self, name, output, steps, *more, **settings):
        return json.loads(run(*self.words(name, output, steps, **settings), *more).stdout)

    def trained(self, name):
        if name not in self._reports:
            self._reports[name] = self.train(name, self.root / f"{name}-model", STEPS[name])
        return self._reports[name], f"hf:{self.root / f'{name}-model'}"

    def student(self, name, **changes):
        """Untrained, with its samples."""
        recipe, settings = load_recipe(name), settings_for(name, pairs=self.pairs(name, **changes))
        (output := self.root / f"{name}-scratch").mkdir(exist_ok=True)
        job = Job(name, settings, self.root / name, output, None, print, lambda items, *_: iter(items))
        loaded = tuning.load_base(settings.base, settings, recipe.sees)
        student = recipe.student(loaded, tuning.adapted(loaded, settings), settings)
        return student, loaded, recipe.samples(splits_of(recipe, job)["train"], job, "train")

    def row(self, name):
        return next(rows(self.root / name))


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    torch.set_num_threads(1)  # More only wait for each other on so little work.
    return Bench(tmp_path_factory.mktemp("train"))


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("pvd", ["F1 of shapes"]),
        ("code", ["right answers", "valid code", "code fidelity"]),
        ("chains", ["right answers", "gives an answer"]),
    ],
)
def test_each_recipe_can_overfit_a_few_samples(bench, name, scores):
    report, model = bench.trained(name)
    assert report["samples"] == report["scored"] == 2
    assert report["after"]["loss"] < report["before"]["loss"] / 10
    assert [(report["before"][score], report["after"][score]) for score in scores] == [(0, 1)] * len(scores)
    files = {path.suffix for path in Path(model[3:]).iterdir() if path.is_file()}
    assert ".safetensors" in files and not files & {".bin", ".pt"}


@pytest.mark.parametrize("name", ["pvd", "code"])
def test_only_the_reply_and_its_end_carry_loss(bench, name, tmp_path):
    student, loaded, samples = bench.student(name)
    trainer = student.trainer(
        tuning.arguments(student._settings, tmp_path, [1, 1]), [(one, 1) for one in samples], samples
    )
    batch = next(iter(trainer.get_eval_dataloader()))
    every = pad(batch["labels"], (batch["input_ids"].shape[1] - batch.pop("logits_to_keep"), 0), value=NO_LOSS)
    for sample, pieces, labels in zip(samples, batch["input_ids"], every, strict=True):
        assert loaded.tokenizer.decode(labels[labels != NO_LOSS]) == sample.reply + tiny.END
        prompt = local.inputs_for(loaded, [sample.prompt])["input_ids"][0]
        assert torch.equal(pieces[: len(prompt)], prompt) and (labels[: len(prompt)] == NO_LOSS).all()
        assert loaded.tokenizer.decode(prompt).count("<image>") == 4 * loaded.sees
    masked = batch | {"labels": every, "attention_mask": batch["input_ids"] != loaded.tokenizer.pad_token_id}
    assert student.loss(trainer, samples) == pytest.approx(loaded.model(**masked).loss.item(), rel=1e-4)


def test_the_prompt_and_picture_of_a_chain_carry_no_loss(bench):
    student, loaded, problems = bench.student("chains")
    batch = student.batch(problems)
    pictured = batch.pieces == loaded.model.config.image_token_id
    assert pictured.sum() == 8 and (batch.steps[pictured | (batch.pieces == 0)] == PROMPT).all()
    said = student.scribe.decode(batch.pieces[0, batch.steps[0] != PROMPT].tolist(), problems[0].task().vocabulary)
    assert said.startswith("Step 1: given: [Angle") and said.endswith(f"Answer: {problems[0].question.answer}")
    elsewhere = batch.rivals.masked_fill((batch.steps == PROMPT)[..., None], 99)
    assert student.objective(batch._replace(rivals=elsewhere))["loss"] == student.objective(batch)["loss"]


def test_the_standard_form_has_no_code(bench):
    (thought, _), (bare, _) = (bench.student("code", form=form)[2] for form in ("code", "standard"))
    assert bare.reply == f"Answer: {bare.question.answer}" and thought.reply.endswith(f"</think>\n{bare.reply}")
    assert f"<think_code>\n{bench.row('code')['code'].strip()}\n</think_code>" in thought.reply


def test_the_control_has_the_same_samples_as_the_code_form(bench):
    (student, _, samples), (control, _, bare) = (bench.student("code", form=form) for form in ("code", "standard"))
    for full, short in zip(samples, bare, strict=True):
        length = student.batch([full])["input_ids"].shape[1]
        assert control.batch([short])["input_ids"].shape[1] < length == control.length(short) == student.length(full)


def test_long_chains_are_counted_where_they_are_left_out_and_are_still_scored(bench, tmp_path, monkeypatch):
    lengths = {"0": 9, "1": 999}
    monkeypatch.setattr(Grounded, "length", lambda _, problem: lengths[problem.lesson.id[-1]])
    done = run(*bench.words("chains", tmp_path, 1, reply_length=2, detector="labels", max_length=500))
    report = json.loads(done.stdout)
    assert (report["samples"], report["scored"]) == (1, 2)
    assert report["left_out"] == {f"{split} samples of over 500 tokens": 1 for split in ("train", "validation")}
    assert "Left out: train samples of over 500 tokens: 1;" in done.stderr


@pytest.mark.parametrize(
    ("name", "make"), [("pvd", tiny.make_mistral), ("code", tiny.make_gemma3), ("chains", tiny.make_smolvlm2)]
)
def test_each_paper_preset_loads_and_steps_with_a_tiny_model_of_its_architecture(bench, name, make, tmp_path):
    base, output = make(tmp_path / "base", bench.texts), tmp_path / "model"
    words = ["--set", f"base={base}", "--set", "reply_length=4", "--steps", 2, "-f", "json"]
    done = run("train", name, "--preset", "paper", "--data", bench.root / name, "-o", output, *words)
    report = json.loads(done.stdout)
    assert report["steps"] == 2 and report["after"]["loss"] < report["before"]["loss"] and not report["left_out"]
    assert type(local.Loaded(str(output)).model) is type(local.Loaded(base).model)


@pytest.mark.parametrize("name", SETS)
def test_each_small_preset_learns_from_scratch_and_resumes_as_an_unbroken_run(bench, name, tmp_path):
    def train(folder, *more):
        words = ["--steps", 12, "-f", "json", *more]
        return json.loads(run("train", name, "--data", bench.root / name, "-o", tmp_path / folder, *words).stdout)

    own = ["--set=batch=2", "--set=layers=1", "--set=reply_length=4"]
    whole = train("whole", *own)
    assert whole["after"]["loss"] < 0.9 * whole["before"]["loss"]
    assert all(low <= whole["after"][score] <= high for score, (low, high) in whole["intervals"].items())
    assert whole["intervals"] and bool(whole["guess"]) == (name != "pvd")
    assert train("cut", *own, "--set=minutes=1e-9")["steps"] == 1
    assert train("cut", "--resume")["after"]["loss"] == pytest.approx(whole["after"]["loss"], rel=1e-4)


def test_a_batch_of_long_samples_is_taken_in_parts_to_the_same_loss(bench, tmp_path, monkeypatch):
    parts = tuning.arguments(settings_for("pvd"), tmp_path, [70, 3000])
    assert (parts.per_device_train_batch_size, parts.gradient_accumulation_steps) == (4, 8)
    bench.train("pvd", tmp_path / "whole", 2, scored=0)
    monkeypatch.setattr(tuning, "MOST_CPU_TOKENS", 1)
    bench.train("pvd", tmp_path / "parts", 2, scored=0)
    logs = (whole_lines(tmp_path / one / "log.jsonl") for one in ("whole", "parts"))
    whole, parted = ([line["loss"] for line in log if "loss" in line] for log in logs)
    assert len(whole) == 2 and parted == pytest.approx(whole, rel=1e-3)


def test_an_untrained_model_spells_any_text_and_begins_with_near_numbers_alike(tmp_path):
    texts = [f'<path d="M0,0 L{k},7" fill="#0A1B2C"/>' for k in (20, 21, 90)] * 2
    scratch.build(tmp_path, settings_for("pvd"), load_recipe("pvd").pieces, texts)
    loaded = local.Loaded(str(tmp_path))
    cut = [loaded.tokenizer.decode([piece]) for piece in loaded.pieces(texts[0])]
    assert cut == ['<path d="M', "0", ",0", " L20", ",7", '" fill="#', "0A", "1B", "2C", '"/>']
    assert loaded.tokenizer.decode(loaded.pieces("∠ L55 , é .")) == "∠ L55 , é ."
    first, near, far = loaded.model.get_input_embeddings().weight[loaded.pieces(" L20 L21 L90")].detach()
    assert first.dist(near) < first.dist(far) / 2


def test_samples_are_encoded_once_while_memory_lasts_and_share_their_picture(monkeypatch):
    encoded = []
    kept = encodings.Encodings(lambda one: encoded.append(one) or {"pixels": torch.full((4096,), ord(one[0]))})
    monkeypatch.setattr(encodings, "MOST_BYTES", 50_000)
    pictures = [kept[one]["pixels"] for one in ["a1", "a2", "b1", "c1"] * 2]
    assert encoded == ["a1", "a2", "b1", "c1", "c1"] and pictures[4] is pictures[5]
    assert [chr(one[0]) for one in pictures] == list("aabc" * 2)


@pytest.mark.parametrize("stages", [True, False])
def test_only_the_new_parts_learn_in_the_first_stage(bench, tmp_path, stages):
    bench.train("chains", tmp_path, 10, rank=2, scored=0, minutes=1e-9, stages=stages, detector="labels")
    weights = load_file(tmp_path / "checkpoints/checkpoint-1/model.safetensors")
    assert weights["network.heads.out.weight"].any()  # It begins at zero, as lora_B does.
    assert any(one.any() for name, one in weights.items() if "lora_B" in name) != stages


def test_the_mask_admits_no_unknown_element(bench):
    student, loaded, (problem, _) = bench.student("chains")
    whole = problem.task()
    a, b = whole.diagram.points[:2]
    lone = replace(whole, diagram=type(whole.diagram)(points=(a, b), lines=((a.name, b.name),)))
    tasks, network = [whole, lone, replace(whole, diagram=type(whole.diagram)())], student.scribe.network
    with torch.no_grad():  # It is made to want a bracket above all.
        opening = loaded.model.get_output_embeddings().weight
        opening[loaded.spellings.opening] *= 50
    elements = student.scribe.elements(tasks)
    seen = network.see(torch.stack([student.scribe.prompt(task)[1] for task in tasks]), elements)
    shares = network.next_pieces(torch.randn(3, opening.shape[1]), torch.arange(3), seen, elements.known).exp()
    assert shares.sum(1).tolist() == pytest.approx([1, 1, 1]) and not shares[:, loaded.spellings.opening].any()
    assert (shares[:, network.pieces :] > 0).sum(1).tolist() == [len(whole.vocabulary.entries), 3, 0]
    _, (reply, _), (nothing, _) = student.scribe.write(tasks, 120, temperature=2)
    named = {f"[{rest.partition(']')[0]}]" for rest in reply.text.split("[")[1:]}
    assert named and named <= {entry.token for entry in lone.vocabulary.entries} and "[" not in nothing.text


def test_the_grounding_loss_alone_moves_attention_onto_the_region(bench):
    student, _, problems = bench.student("chains")
    network, batch = student.scribe.network, student.batch(problems[:1])
    before, optimiser = looks(network, batch), torch.optim.Adam(network.heads.parameters(), 1e-3)
    for _ in range(30):
        optimiser.zero_grad()
        student.objective.parts(batch)["grounding"].backward()
        optimiser.step()
    after = looks(network, batch)
    assert before["attention on the region"] < 0.15 and after["attention on the region"] > 0.8
    assert all(0 < after[f"visual attention, step {step}"] < 1 for step in range(1, 6))


def test_the_token_loss_is_kl_where_the_teacher_gives_probabilities(bench):
    student, loaded, (problem, _) = bench.student("chains")
    first, rival = loaded.pieces("Step 1")[0], loaded.pieces("7")[0]
    odds = [(text := loaded.tokenizer.decode([first]), {text: 0.6, "7": 0.2, "[": 0.1, "no such piece": 0.1})]
    hard = student.batch([problem])
    soft = student.batch([replace(problem, lesson=problem.lesson.model_copy(update={"odds": odds}))])
    (place,) = (soft.odds != hard.odds).any(-1)[0].nonzero()[:, 0].tolist()
    assert soft.rivals[0, place, :2].tolist() == [first, rival]
    assert soft.odds[0, place].tolist() == pytest.approx([0.75, 0.25, 0, 0, 0])
    alone = torch.zeros_like(soft.steps).index_fill(1, torch.tensor(place), ANSWER)

    def loss(batch):
        return student.objective.parts(batch._replace(steps=alone))["token"].item()

    surprises = loss(hard), loss(hard._replace(rivals=torch.full_like(hard.rivals, rival)))
    assert loss(soft) == pytest.approx(sum(p * (math.log(p) + s) for p, s in zip((0.75, 0.25), surprises, strict=True)))


def test_a_local_teacher_gives_its_probabilities(bench):
    reply = _connect(derender.Model(f"hf:{bench.text}", max_tokens=6)).complete([user("Find x.")])
    assert "".join(piece for piece, _ in reply.odds) == reply.text
    assert all(piece in rivals and 0 < sum(rivals.values()) <= 1 for piece, rivals in reply.odds)


@pytest.mark.parametrize(
    ("switch", "counted"),
    [
        ({}, "grounding logic coherence"),
        ({"consistency": False}, "logic"),
        ({"step_level": False}, "grounding"),
        ({"grounding": False}, "logic coherence"),
        ({"distillation": False}, "grounding"),
        ({"element_tokens": "points"}, "grounding logic"),
        ({"element_tokens": "none"}, "logic"),
    ],
)
def test_each_ablation_takes_out_its_losses(bench, switch, counted):
    student, _, problems = bench.student("chains", **switch)
    parts = student.objective(student.batch(problems))
    assert all(parts[name] > 0 for name in counted.split())
    step = sum(parts[name] for name in counted.split())
    assert parts["loss"].item() == pytest.approx((0.3 * parts["token"] + 0.5 * step + 0.2 * parts["chain"]).item())
    parts["loss"].backward()
    assert all(one.grad is None or one.grad.isfinite().all() for one in student.objective.parameters())


def test_a_saved_pvd_model_serves_read_and_bench(bench):
    (_, model), row = bench.trained("pvd"), bench.row("pvd")
    alone = derender.read(row["image"], kind="shapes", model=derender.Model(model), agents="single")
    assert alone.scene.shapes == rewards.shapes_in(row["pvd"], alone.size)
    cases = json.loads(run("bench", bench.root / "pvd", "--model", model, "--no-peer", "-f", "json").stdout)["cases"]
    assert [case["scores"]["f1"] for case in cases] == [1, 1]
    assert "answers no questions" in run("ask", row["image"], "How many?", "--model", model, code=2).stderr


def test_a_saved_code_model_serves_read_ask_and_bench(bench, tmp_path):
    (_, model), row = bench.trained("code"), bench.row("code")
    (question,) = row["questions"]
    assert derender.ask(row["image"], question["question"], model=model).answer == question["answer"]
    reading = derender.read(row["image"], kind="code", model=derender.Model(model))
    assert reading.structure.text == row["code"].strip()
    asked = run("bench", bench.root / "code", "-m", model, "-c", "picture", "-o", tmp_path, "-f", "json")
    assert [trial["score"] for trial in json.loads(asked.stdout)["trials"]] == [1, 1]


def test_a_saved_chains_model_serves_ask_and_bench(bench, tmp_path):
    (_, model), row = bench.trained("chains"), bench.row("chains")
    answer = derender.ask(row["image"], row["questions"][0]["question"], model=model)
    lesson = whole_lines(Path(model[3:]) / "chains.jsonl")[0]
    assert [step.text for step in answer.steps] == lesson["steps"] and answer.answer == row["questions"][0]["answer"]
    assert answer.model == model and answer.steps[0].elements and answer.steps[0].status == "passed"
    asked = run("bench", bench.root / "chains", "-m", model, "-c", "both", "-o", tmp_path, "-f", "json")
    assert [trial["score"] for trial in json.loads(asked.stdout)["trials"]] == [1, 1]
    refused = run("bench", bench.root / "chains", "-m", model, "-c", "reading", "-o", tmp_path, code=2)
    assert "both picture and reading" in refused.stderr


@pytest.mark.parametrize("name", ["pvd", "chains"])
def test_a_resumed_run_of_lora_ends_as_an_unbroken_one(bench, name, tmp_path):
    own = {"rank": 2, "scored": 0, "batch": 1}
    bench.train(name, tmp_path / "whole", 4, **own)
    assert bench.train(name, tmp_path / "cut", 4, minutes=1e-9, **own)["steps"] == 1
    assert "--resume" in run(*bench.words(name, tmp_path / "cut", 4, **own), code=2).stderr
    assert "seed" in run(*bench.words(name, tmp_path / "cut", 4, seed=1, **own), "--resume", code=2).stderr
    (tmp_path / "cut/checkpoints/checkpoint-3").mkdir()  # as a kill leaves it
    assert bench.train(name, tmp_path / "cut", 4, "--resume", **own)["steps"] == 4
    assert bench.train(name, tmp_path / "cut", 4, "--resume", **own)["steps"] == 4  # A finished run stays as it is.
    whole, cut = (
        [line for line in whole_lines(tmp_path / one / "log.jsonl") if "loss" in line] for one in ("whole", "cut")
    )
    assert [line["step"] for line in cut] == [1, 2, 3, 4]
    assert [line["loss"] for line in cut] == pytest.approx([line["loss"] for line in whole], rel=1e-4)


def test_the_saved_model_is_the_checkpoint_of_least_validation_loss_with_its_lora_merged(bench, tmp_path, monkeypatch):
    def spoil(self, args, state, control, model, **_):
        if state.global_step == 2:  # before the last step
            next(weights for name, weights in model.named_parameters() if "v_proj.lora_B" in name).data.fill_(50)

    monkeypatch.setattr(tuning.Diary, "on_step_begin", spoil)
    report = bench.train(
        "code", tmp_path, 3, rank=2, save_every=1, scored=0, base=bench.trained("code")[1][3:], learning_rate=1e-3
    )
    losses = {line["step"]: line["eval_loss"] for line in whole_lines(tmp_path / "log.jsonl") if "eval_loss" in line}
    assert report["best_step"] == min(losses, key=losses.get) < 3 and losses[3] > 2 * losses[2]
    student, loaded, samples = bench.student("code", base=tmp_path)
    assert loaded.model(**student.batch(samples)).loss.item() == pytest.approx(min(losses.values()), rel=1e-3)


def test_a_base_or_length_that_cannot_serve_is_named(bench, tmp_path):
    assert "takes no pictures" in run(*bench.words("code", tmp_path, 1, base=bench.text), code=2).stderr
    assert "multiple of 32" in run(*bench.words("code", tmp_path, 1, image_side=50), code=2).stderr
    assert "Raise max_length" in run(*bench.words("code", tmp_path, 1, max_length=16), code=1).stderr
    assert "multiple of 8" in run(*bench.words("code", tmp_path, 1, base="", image_side=50), code=2).stderr


def test_grpo_runs_on_a_generated_set_with_our_rewards(bench, tmp_path):
    _, model = bench.trained("pvd")
    data = load_dataset(str(bench.root / "pvd"), split="train", cache_dir=tmp_path).rename_column("image", "picture")
    data = data.add_column("prompt", [sample.prompt for sample in bench.student("pvd")[2]])
    settings = {"per_device_train_batch_size": 2, "num_generations": 2, "max_steps": 1, "temperature": 0.1}
    config = GRPOConfig(tmp_path, use_cpu=True, bf16=False, save_strategy="no", report_to="none", **settings)
    trainer = GRPOTrainer(model[3:], [rewards.structure_reward, rewards.redraw_reward], config, data)
    trainer.train()
    logged = trainer.state.log_history[-1]
    assert logged["rewards/structure_reward/mean"] == 1 and logged["rewards/redraw_reward/mean"] > 0.8


def test_code_is_redrawn_by_its_own_renderer(bench):
    row, other = rows(bench.root / "code")
    said = [f"<think><think_code>{row['code']}</think_code></think>", other["code"], "(("]
    true, wrong, malformed = rewards.redraw_reward(said, said, **{name: [cell] * 3 for name, cell in row.items()})
    assert true > 0.99 and 0 <= wrong < 0.6 and malformed == 0
