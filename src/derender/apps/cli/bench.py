"""`derender bench`."""

import sys
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from derender.apps.cli.console import MODEL_FAILED, UNOPENED, WRONG_USAGE, complain, progress, reasoning, say, stopping
from derender.apps.cli.models import RETRIES, TIMEOUT_S, BaseUrl, MaxTokens, Retries, Timeout, model_from
from derender.apps.cli.threads import release_threads

if TYPE_CHECKING:
    from derender.lab.bench.summary import Results
    from derender.lab.bench.trials import Task
    from derender.lab.cases import Case
    from derender.pipeline.reader import Options
    from derender.reason.models.model import Model

MOST_TOLD = 5  # faults, on standard error
CACHE = "cache.sqlite"


def bench(
    folder: Annotated[
        str, Argument(metavar="FOLDER", help="Holds cases.jsonl, or a public set. Or a .zip, hf:ORG/NAME or hf:.")
    ],
    format: Annotated[
        Literal["text", "json"], Option("--format", "-f", help="Markdown tables, or JSON with every case.")
    ] = "text",
    limit: Annotated[int | None, Option(metavar="N", min=1, help="An even sample of this many cases.")] = None,
    name_kind: Annotated[bool, Option("--name-kind", help="Tell the reader each case's kind, as --as does.")] = False,
    peer: Annotated[bool, Option(help="Time a peer on each picture.")] = True,
    deplot: Annotated[
        str | None, Option(metavar="MODEL", help="Make DePlot the peer for charts: its folder, or google/deplot.")
    ] = None,
    layout: Annotated[str | None, Option(metavar="SET", help="The public set that it is, such as chartqa.")] = None,
    split: Annotated[str | None, Option(metavar="NAME", help="By default, the one that is usually scored.")] = None,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="NAME", help="Score this model's answers, and not the reader.")
    ] = None,
    conditions: Annotated[
        list[str] | None,
        Option(
            "--condition",
            "-c",
            metavar="C",
            help="picture, reading, both, svg or solver, with words such as +tools or +multi; or all. "
            "It may be given again.",
        ),
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help="Ask only this group, or what has this value of a tag.")
    ] = None,
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="For the cache, the results and the HTML report.")
    ] = Path("derender-bench"),
    batch: Annotated[bool, Option("--batch", help="Contact no model, and write OpenAI Batch files.")] = False,
    replies: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Take in a batch's output. It implies --batch.")
    ] = None,
    encoders: Annotated[
        list[str] | None,
        Option("--encoder", metavar="NAME", help="Compare redraws by this too, such as facebook/dinov2-small."),
    ] = None,
    guesses: Annotated[int, Option(metavar="N", min=1, max=10, help="At each of ARC's puzzles.")] = 3,
    budget: Annotated[int, Option(metavar="N", min=200, help="Tokens for a reading or a raw SVG.")] = 6000,
    jobs: Annotated[
        int, Option("--jobs", "-j", metavar="N", min=1, max=256, help="Pictures read, and requests sent, at once.")
    ] = 1,
    base_url: BaseUrl = None,
    timeout: Timeout = TIMEOUT_S,
    retries: Retries = RETRIES,
    max_tokens: MaxTokens = None,
) -> None:
    """Score the reader on labelled pictures, or a model or the solver on their questions."""
    from derender.lab.bench.sets.table import open_set
    from derender.lab.cases import sample

    offline = batch or bool(replies)
    asking = bool(model or conditions or offline)
    with reasoning():
        proposing = _proposing(model, conditions or [], timeout, max_tokens)
        asking = asking and not proposing
        if asking and deplot:
            raise ValueError("--deplot is a peer of the reader, and has no part in a run of questions.")
        if not asking and (encoders or base_url or only):
            raise ValueError("--only, --encoder and --base-url are for questions. Give --model or --condition.")
        root, cases, left_out = open_set(folder, layout, split, output)
    if left_out:
        complain(f"Left out, as they cannot be drawn: {len(left_out)}. The first is {left_out[0]}")
    if not asking:
        return _score_reader(root, sample(cases, limit), format, name_kind, peer, deplot, proposing)
    from derender.lab.bench.questions import answerable, conditions_for, tasks_of
    from derender.lab.bench.tables import to_markdown

    with reasoning():
        cases = sample(answerable(cases, only or (), folder), limit)
        chosen = conditions_for(cases, conditions or ())
        needed = any(condition.given != "solver" for condition in chosen)
        answerer = _model(model, offline, base_url, timeout, retries, max_tokens) if needed else None
        settings = {"layout": layout, "split": split, "cases": len(cases), "budget": budget, "max tokens": max_tokens}
        run = _Run(root, output, answerer, offline, replies or [], encoders or [], name_kind, budget, guesses, jobs)
        tasks = tasks_of(cases, chosen, only or ())
        results = run(tasks, folder, {name: str(value) for name, value in settings.items() if value})
    say(results.model_dump_json(indent=2) + "\n" if format == "json" else to_markdown(results))
    _end_on_failures(results)


def _end_on_failures(results: "Results") -> None:
    if failed := [trial for trial in results.trials if trial.outcome == "failed"]:
        for trial in failed[:MOST_TOLD]:
            complain(f"{trial.id}, under {trial.condition}: {trial.notes[0]}")
        complain(f"Failed, and scored 0: {len(failed)}. The same command tries them again.")
        raise typer.Exit(MODEL_FAILED if any(trial.blame == "model" for trial in failed) else UNOPENED)


def _proposing(name: str | None, conditions: list[str], timeout: float, max_tokens: int | None) -> "Options | None":
    """A model of the recipe pvd answers no questions. It is scored as a reader, alone or as one more proposer."""
    from derender.pipeline.api import options_from
    from derender.reason.models.model import Model

    model = Model(name, timeout=timeout, max_tokens=max_tokens) if name else None
    if not (model and (card := model._card()) and card.recipe == "pvd"):
        return None
    if conditions not in ([], ["single"], ["multi"]):
        raise ValueError("A model of the recipe pvd takes one condition: single, to read alone, or multi, to propose.")
    release_threads()
    return options_from(None, None, None, model, conditions[0] if conditions else "single")


def _model(
    name: str | None, offline: bool, base_url: str | None, timeout: float, retries: int, max_tokens: int | None
) -> "Model":
    """A batch needs no server and no key."""
    from dataclasses import replace

    from derender.reason.models.model import chosen

    if offline:
        return replace(chosen(name), max_tokens=max_tokens)
    return model_from(name, base_url, timeout, retries, max_tokens)


@dataclass(frozen=True)
class _Run:
    root: Path
    output: Path
    model: "Model | None"
    offline: bool
    replies: list[Path]
    encoders: list[str]
    name_kind: bool
    budget: int
    guesses: int
    jobs: int

    def __call__(self, tasks: "list[Task]", source: str, settings: dict[str, str]) -> "Results":
        from derender.lab.bench.batches import Outbox, take_replies
        from derender.lab.bench.cache import Cache
        from derender.lab.bench.gallery import Gallery
        from derender.lab.bench.likeness import Encoder
        from derender.lab.bench.questions import save, try_all
        from derender.lab.bench.summary import sum_up
        from derender.lab.bench.trials import Examiner
        from derender.pipeline.batch import cores
        from derender.reason.models.settings import LOCAL

        name = self.model.name if self.model else ""
        if local := name.startswith(LOCAL) and not self.offline:
            release_threads()
        with ExitStack() as stack:
            _check_ours(self.output)
            self.output.mkdir(parents=True, exist_ok=True)
            cache = stack.enter_context(closing(Cache(self.output / CACHE)))
            for path in self.replies:
                complain(take_replies(path, cache))
            gallery = Gallery(cache, list(map(Encoder, self.encoders)))
            outbox = stack.enter_context(closing(Outbox(self.output, cache))) if self.offline else None
            examiner = Examiner(
                self.root, cache, gallery, self.output, self.model, outbox.post if outbox else None,
                self.name_kind, self.budget, self.guesses,
            )  # fmt: skip
            unread = gallery.unread(one for task in tasks for one in examiner.wanted(task))
            try:
                for _ in progress(gallery.read(unread, min(self.jobs, cores())), len(unread)):
                    pass
                trials = list(progress(try_all(examiner, tasks, 1 if local else self.jobs), len(tasks), "Asking"))
            except BaseException:
                complain(f"Stopped. What was done is kept in {self.output}, and the same command goes on from there.")
                raise
            results = sum_up(trials, source, name, settings)
            print(f"The report is {save(results, tasks, examiner)}.", file=sys.stderr)
        if outbox and outbox.keys:
            waiting = f"Requests that await a reply: {len(outbox.keys)}, in {', '.join(map(str, outbox.paths))}."
            print(f"{waiting} Give their output to the same command as --replies FILE.", file=sys.stderr)
        return results


def _score_reader(
    root: Path,
    cases: "list[Case]",
    format: str,
    name_kind: bool,
    peer: bool,
    deplot: str | None,
    options: "Options | None",
) -> None:
    from derender.kinds.registry import KINDS
    from derender.lab.bench.deplot import load
    from derender.lab.bench.report import sum_up, to_markdown
    from derender.lab.bench.run import run_cases

    with stopping(WRONG_USAGE):
        if all(case.structure is None for case in cases):
            raise ValueError("No case has a structure to score the reader by. For its questions, give --model.")
        peers = dict.fromkeys(() if peer else KINDS) | ({"chart": load(deplot)} if deplot else {})
    report = sum_up(list(progress(run_cases(root, cases, name_kind, peers, options), len(cases))))
    say(report.model_dump_json(indent=2) + "\n" if format == "json" else to_markdown(report))
    failed = [case for case in report.cases if case.status == "failed"]
    for case in failed:
        complain(f"{case.id}: {case.problems[0].message}")
    if failed:
        raise typer.Exit(UNOPENED)


def _check_ours(folder: Path) -> None:
    """Raises ValueError if no run has used the folder, and it has a file that one would replace."""
    taken = [path for name in ("report.html", "results.json", "requests-*.jsonl") for path in folder.glob(name)]
    if taken and not (folder / CACHE).exists():
        raise ValueError(f"{taken[0]} is not from an earlier run, and will not be written over. Name another --output.")
