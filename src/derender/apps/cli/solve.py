"""`derender solve`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer
from typer import Argument, Option

from derender.apps.cli.console import NOT_CHECKED, UNOPENED, complain, one_source, reasoning, say
from derender.apps.cli.models import RETRIES, TIMEOUT_S, BaseUrl, model_from

if TYPE_CHECKING:
    from derender.reason.geometry.solution import Solution

Format = Literal["text", "json", "jsonl", "html", "svg", "png"]
ENDINGS: dict[str, Format] = {".json": "json", ".jsonl": "jsonl", ".html": "html", ".htm": "html"}
DRAWINGS: dict[str, Format] = {".svg": "svg", ".png": "png"}


def solve(
    picture: Annotated[
        str | None,
        Argument(metavar="PICTURE", help="A picture, a saved reading, a .txt or .logic file of facts, or -."),
    ] = None,
    question: Annotated[str | None, Argument(metavar="QUESTION", help="In quotes. A maze needs none.")] = None,
    choices: Annotated[str | None, Option(metavar="A;B;C", help="Say which of these the answer is.")] = None,
    batch: Annotated[Path | None, Option(metavar="FILE", help="Solve each line of a JSONL file.")] = None,
    jobs: Annotated[int | None, Option("--jobs", "-j", metavar="N", min=1, help="Processes, for a batch.")] = None,
    format: Annotated[Format | None, Option("--format", "-f", help="By default, by the output's ending.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Such as proof.html or path.png.")
    ] = None,
    hints: Annotated[Path | None, Option(metavar="FILE", help="A JSON file of hints.")] = None,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="NAME", help="Restates clauses that are not understood.")
    ] = None,
    base_url: BaseUrl = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 3 if something has no answer.")] = False,
) -> None:
    """Answer a plane geometry question with a proof, or find the way through a maze, with no model."""
    from derender.pipeline.batch import cores
    from derender.pipeline.outputs import Guard
    from derender.reason import solving
    from derender.reason.geometry.batch import FAILED, solve_file

    format = format or (ENDINGS | DRAWINGS).get(output.suffix.lower() if output else "", "text")
    with reasoning():
        if output:
            Guard(path for path in (picture, batch, hints) if path).check(output, format)
        solutions: Iterable[Solution]
        if batch and not (picture or choices or hints or model or format in ("html", *DRAWINGS.values())):
            solutions = solve_file(batch, jobs or cores())
        elif picture and not batch and format in DRAWINGS.values():
            _draw(picture, question or "", hints, format, output, strict)
        elif picture and not batch and (question or not (choices or model or format == "html")):
            offered = [choice.strip() for choice in choices.split(";" if ";" in choices else ",")] if choices else []
            named = model_from(model, base_url, TIMEOUT_S, RETRIES, None) if model else None
            solutions = [solving.solve(one_source(picture), question or "", choices=offered, hints=hints, model=named)]
        else:
            raise ValueError(
                "Give a PICTURE and a QUESTION, or a maze, or else --batch FILE with no choices, hints, model or page."
            )
        done = _write(solutions, format, question or "", output, array=bool(batch) and format == "json")
    failures = [problem.message for solution in done for problem in solution.problems if problem.code == FAILED]
    for message in failures:
        complain(message)
    raise typer.Exit(UNOPENED if failures else NOT_CHECKED * (strict and any(s.value is None for s in done)))


def _draw(
    picture: str, question: str, hints: Path | None, format: Format, output: Path | None, strict: bool
) -> NoReturn:
    """The path goes to the file as a drawing, and to standard output as text."""
    from derender.pipeline.outputs import write_file
    from derender.reason.maze import draw_solution, solve_maze
    from derender.reason.solving import exhibit_to_solve

    if format == "png" and not output:
        raise ValueError("A PNG needs --output FILE.")
    exhibit = exhibit_to_solve(one_source(picture), "", hints)
    solution = solve_maze(exhibit, question)
    drawing = draw_solution(exhibit, solution, format)
    if output:
        write_file(output, drawing)
    say(str(solution) if output else drawing.decode())
    raise typer.Exit(NOT_CHECKED * (strict and solution.value is None))


def _write(
    solutions: "Iterable[Solution]", format: Format, question: str, output: Path | None, array: bool
) -> "list[Solution]":
    """To standard output each as it comes, unless they make one JSON array."""
    from derender.pipeline.outputs import write_file

    done, texts = [], []
    for solution in solutions:
        done.append(solution)
        text = _written(solution, format, question)
        texts.append(text) if output or array else say(text)
    whole = f"[{','.join(texts)}]\n" if array else "".join(texts)
    write_file(output, whole.encode()) if output else say(whole)
    return done


def _written(solution: "Solution", format: Format, question: str) -> str:
    from derender.pipeline.describe import printable
    from derender.reason.geometry.page import proof_page

    if format == "html" and solution.path:
        raise ValueError("A path through a maze has no page. Write it as svg or png.")
    if format == "html":
        return proof_page(solution, question)
    if format == "text":
        return f"{printable(str(solution.id))}: {solution}\n" if solution.id != "" else str(solution)
    return solution.model_dump_json(indent=2 if format == "json" else None) + "\n"
