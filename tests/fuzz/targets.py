"""The one table of what is fuzzed: each of our parsers, with what then uses its result."""

import dis
import io
import json
import re
import tempfile
import warnings
from collections.abc import Callable, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

import editors
from codes import CODES, HEAVY
from fuzz import binaries, seeds
from fuzz.specimens import ARC, FEN, MAZE, SPECIMENS
from hiding import pdf_with
from scripted import board_of, calls, says, words

import derender
from derender import Hints, InputError
from derender.apps.cli.hints import with_flags
from derender.kinds.chart import numbers
from derender.kinds.chart.claims.names import likeness
from derender.kinds.chart.drafts.guesses import pair_draft
from derender.kinds.chart.stats.caption import Caption
from derender.kinds.code.language import LANGUAGES, compare_code
from derender.kinds.geometry.formats.logic import read_logic, write_logic
from derender.kinds.geometry.wording import point_name, value_of
from derender.kinds.molecule.formulas import expand
from derender.kinds.registry import load_kind
from derender.lab.bench import marking
from derender.lab.cases import Case
from derender.lab.train.recipe import settings_for
from derender.pipeline import formats
from derender.pipeline.correcting import Corrector
from derender.pipeline.edits import Correction
from derender.pipeline.embedded import read_embedded
from derender.pipeline.findings import figure_of
from derender.pipeline.given import draft_table
from derender.pipeline.opening import open_figures
from derender.pipeline.parsing import parse
from derender.pipeline.reader import Options
from derender.pipeline.stored import only_record, validate
from derender.pipeline.views import redraw
from derender.reason import claims
from derender.reason.board import Exhibit, reasoning_of
from derender.reason.geometry import batch
from derender.reason.geometry.api import solve_diagram
from derender.reason.geometry.choices import matching_choice
from derender.reason.models.base import ModelError
from derender.reason.models.server import parse_completion
from derender.reason.models.turns import calls_of
from derender.reason.steps.chain import parse_chain
from derender.reason.steps.checker import Checker
from derender.reason.tools.table import TOOLS
from derender.sources import files, sheets
from derender.sources.embedded.diagrams import in_png
from derender.sources.office.redaction import without_hidden
from derender.sources.pages import Pages
from derender.sources.pdf.redaction import without_hidden_text
from derender.sources.pdf.stamps import Stamp, stamped

PACKAGE = str(Path(derender.__file__).parent)
EXAMPLES = Path(__file__).parents[2] / "examples"


class Target(NamedTuple):
    run: Callable[[str], object]
    seeds: Sequence[str]  # each is accepted
    errors: tuple[type[Exception], ...] = (ValueError,)
    encoding: str = "utf-8"  # of its inputs as files

    def accepts(self, text):
        """Whether the text is taken. Any other end than that or a clear refusal is raised, and so is any warning."""
        with warnings.catch_warnings(action="error", category=RuntimeWarning), refusing(*self.errors):
            self.run(text)
            return True
        return False


@contextmanager
def refusing(*errors):
    """Lets pass only what our own `raise` says: `math domain error` is a ValueError too, and names no cause."""
    try:
        yield
    except errors as error:
        last = error.__traceback__
        while last.tb_next:
            last = last.tb_next
        code = last.tb_frame.f_code
        if not (code.co_filename.startswith(PACKAGE) and code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]):
            raise


def _decoded(text):
    """What comes from a file or a reply has no half characters, though its JSON may spell them."""
    return text.encode(errors="replace").decode()


def _numbers(text):
    numbers.guesses(words(text, 0, 0))
    numbers.parse_factor(text)
    numbers.parse_dates(text.split(";")[:50])
    sheets.to_number(text, sheets.decimal_marks([text])[0])
    likeness(text, "1 March 2020")


def _solve(diagram, question):
    solution = solve_diagram(diagram, question)
    assert solution.problems if solution.value is None else solution.steps
    (str(solution) + solution.model_dump_json()).encode()


def _logic(text):
    diagram = read_logic(_decoded(text))
    read_logic(write_logic(diagram))
    _solve(diagram, "Find x.")


def _problem(text):
    for solution in batch._solved(Path(), 1, only_record(text)):
        assert "derender broke" not in solution.model_dump_json(), solution.problems
        assert solution.problems if solution.value is None else solution.steps


def _hints(text):
    for _, own in validate(Hints, only_record(text), "hints file"):
        if hasattr(own, "moved"):
            own.moved((-3, -4)).model_dump_json()


def _flags(text):
    crop, *lists, bars = [*(part.split("|") if part else [] for part in text.split("\n")), *[[]] * 6][:6]
    with_flags(Hints(), "".join(crop) or None, *lists, "".join(bars) or None).model_dump_json()


def _judge(reading, claimed):
    verdict = claims.judge(Exhibit(reading, None), claimed, 0, False)
    (str(verdict) + verdict.model_dump_json()).encode()


def _claim(kind, text):
    claim, readings = reasoning_of(kind).parse(sheets.unfenced(_decoded(text))), SPECIMENS[kind]
    _judge(readings[len(text) % len(readings)], claims.Claims({kind: claim}, {}))


def _saved(text):
    """All that `draw`, `ask` and `check` do with a saved reading."""
    for reading in parse(_decoded(text), "saved"):
        assert derender.Reading.from_json(reading.to("json")) == reading
        for name in ("text", "svg", "pvd", *(load_kind(reading.kind).formats if reading.kind else ())):
            with refusing(ValueError):
                formats.encode(reading, name, picture=bytes)
        if reading.kind and max(reading.size) <= 600:
            with refusing(ValueError):
                redraw(reading)
        assert board_of(reading).tables
        with refusing(InputError):
            _judge(reading, claims.restated(reading))


def _case(text):
    case = validate(Case, only_record(text), "case")
    if case.structure is not None:
        with refusing(ValueError):
            load_kind(case.kind).compare(case.structure, figure_of(SPECIMENS[case.kind][0]))
    for question in case.questions:
        if question.marking not in ("code", "open"):
            marking.mark(case, question, "(0, 0), 12")


def _steps(kind, text):
    steps, last = Checker(BOARDS[kind], "Find x.").check(parse_chain(_decoded(text)))
    "".join(step.model_dump_json() for step in (*steps, last))


def _marked(text):
    answer = marking.answer_in(_decoded(text)) or _decoded(text)
    for question in seeds.MARKED.questions:
        assert 0 <= (marking.mark(seeds.MARKED, question, answer) or 0) <= 1


def _call(name, arguments):
    for tool in (tool for tool in TOOLS if tool.name == name):
        tool.call(BOARDS["all"], arguments).text.encode()


def _tools(text):
    for call in named.items() if isinstance(named := only_record(text), dict) else ():
        _call(*call)


def _completion(text):
    for call in calls_of(parse_completion(only_record(text))[0]):
        _call(call.name, call.arguments)


def _code(language, text):
    LANGUAGES[language].parse(_decoded(text))
    assert compare_code(language, _decoded(text), _decoded(text)).same


def _config(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "own.toml").write_text(_decoded(text), "utf-8")
        settings_for("pvd", "small", Path(folder, "own.toml"))


def _taken(source):
    """All that is done with a file that holds its own data."""
    data = _decoded(source).encode() if isinstance(source, str) else source
    for picture in files.decode(io.BytesIO(data)):
        if picture.embedded and (reading := read_embedded(picture, Options())):
            _saved(reading.to("jsonl"))


def _exported(text):
    """A source is laid on a picture that stays the same."""
    _taken(editors.svg(f"content={quoteattr(re.sub(r'[^ -~]', '', text))}"))


def _office(name, text):
    """The text is the first of the parts."""
    (first, _), *others = seeds.OFFICE[name]
    _archive(binaries.zipped([(first, _decoded(text)), *others]))


def _archive(data):
    _taken(data)
    without_hidden(data, lambda page, figure: "figure")


def _packed_source(data):
    in_png(io.BytesIO(data))  # A changed chunk fails its checksum, and the picture is then refused before its source.
    _taken(data)


def _pdf(data):
    pages = [picture.page for picture in open_figures(data, Options()) if not picture.refusal]
    stamped(without_hidden_text(data), [Stamp("figure", page, 0.5, 0.5) for page in pages])


def _binary(run, files):
    return Target(
        lambda text: run(text.encode("latin-1", errors="replace")), binaries.as_text(files), (InputError,), "latin-1"
    )


def _draft(text):
    table = draft_table(_decoded(text).encode())
    for reading in SPECIMENS["chart"]:
        pair_draft(table, reading.structure, reading.scene.texts).hosts()


@cache
def _corrector(name):
    path = EXAMPLES / f"{name}.png"
    return Corrector(derender.read(path), next(open_figures(path, Options())))


def corrected(name, text):
    """The edits are applied to the reading of an example, and verified."""
    result = _corrector(name).corrected(validate(Correction, only_record(text), "correction"))
    assert "internal_error" not in [problem.code for problem in result.reading.problems], result.reading.problems
    _saved(result.reading.to("jsonl"))
    return result


def _written(kind, *names):
    return [reading.to(name) for reading in SPECIMENS[kind] for name in names]


BOARDS = {kind: board_of(readings[0]) for kind, readings in SPECIMENS.items()}
BOARDS["all"] = board_of(*(readings[0] for readings in SPECIMENS.values()))
TRIANGLE = SPECIMENS["geometry"][0].structure


def _caption(text):
    caption = Caption(text, "a")
    return caption.interval("bar"), caption.average("box"), caption.size(["WT"], ["WT", "KO", text[:9]])


TARGETS = {
    "numbers": Target(
        _numbers, ["-$1,234.5 M", "(2×10⁻³)", "1e-5+2.01e3", "1.234,5%", "Mar '20;1 Apr;05/06/2021;2022-01"], ()
    ),
    "labels": Target(lambda text: (value_of(text), point_name(text)), ["(5x + 21)°", "AB = 3√2 cm²", "2½", "A1'"], ()),
    "choices": Target(lambda text: matching_choice(6, [text]), ["(A) 6.0 cm", r"\frac{3\sqrt{2}}{2}", "2^3 - π"], ()),
    "caption": Target(_caption, ["Fig. 1. Title. (A–C) WT (n = 5) and KO (n = 6). (D) Mean ± SD (D) or 95% CI."], ()),
    "pages": Target(lambda text: Pages.of(text).among(20), ["1-3,7, 10-"]),
    "question": Target(lambda text: _solve(TRIANGLE, _decoded(text)), seeds.QUESTIONS),
    "logic": Target(_logic, [write_logic(TRIANGLE), write_logic(batch.Labelled(**seeds.PROBLEM["diagram"]).diagram())]),
    "problem": Target(_problem, [json.dumps(seeds.PROBLEM)], (InputError,)),
    "hints": Target(_hints, [json.dumps(seeds.HINTS)], (InputError,)),
    **{
        f"edits-{name}": Target(partial(corrected, name), [json.dumps({"edits": one}) for one in lists], (InputError,))
        for name, lists in seeds.EDITS.items()
    },
    "draft": Target(
        _draft, [*seeds.TABLES, *_written("chart", "csv")[:3], *_written("chart", "json")[:1]], (InputError,)
    ),
    "flags": Target(_flags, ["4,0,64,40\nleft:412=1|left:6=1e3\nleft=log\n35,12=2.5\n#1f77b4=Men|2,9=A\nse"]),
    "case": Target(_case, seeds.CASES, (InputError,)),
    "config": Target(_config, ["steps = 5\n[small]\nlearning_rate = 1e-3\n"]),
    "claim-any": Target(
        lambda text: _judge(SPECIMENS["grid"][0], claims.parse_claim(_decoded(text))),
        [*seeds.TABLES, *seeds.MERMAID, seeds.DOT, MAZE, ARC, FEN],
        (InputError,),
    ),
    "claim-chart": Target(
        partial(_claim, "chart"), [*seeds.TABLES, *_written("chart", "csv"), SPECIMENS["chart"][0].to("csv-long")]
    ),
    "claim-table": Target(partial(_claim, "table"), [*seeds.TABLES, *_written("table", "csv", "html", "markdown")]),
    "claim-mermaid": Target(partial(_claim, "graph"), seeds.MERMAID),
    "claim-dot": Target(partial(_claim, "graph"), [seeds.DOT, SPECIMENS["graph"][0].to("dot")]),
    "claim-shapes": Target(
        partial(_claim, "shapes"), [*_written("shapes", "pvd"), json.dumps(json.loads(seeds.CASES[1])["structure"])]
    ),
    "claim-geometry": Target(partial(_claim, "geometry"), _written("geometry", "logic")),
    "claim-grid": Target(
        partial(_claim, "grid"), [ARC, "0 1\n2 0\n\n10\n02\n", "[[0, 1], [2, 0],]", "sep=;\n1.0;2.0e+00\n"]
    ),
    "claim-maze": Target(partial(_claim, "maze"), [MAZE, "(0, 0) -> (0, 1), [1, 1]", "S.#\n#.E\n"]),
    "claim-chess": Target(partial(_claim, "chess"), [FEN, f'[FEN "{FEN}"]']),
    "claim-molecule": Target(
        partial(_claim, "molecule"),
        [*_written("molecule", "smiles", "mol", "inchi"), "C/C=C/[13CH2]Cl.[OH-]>>c1ccccc1[*:1]"],
    ),
    "atom-label": Target(
        lambda text: [expand(text[:60], bonds) for bonds in ((), ((0, 1),), ((3, 1),), ((0, 2), (5, 1)))],
        ["CO2Et", "(H3C)2NOC", "P(O)(OC2H5)2", "¹³CH3", "NMe3+", "CH(CH2)3", ".2HCl", "OR¹"],
        (),
    ),
    "saved-formats": Target(_saved, [*_written("shapes", "pvd"), write_logic(TRIANGLE), MAZE, ARC, FEN], (InputError,)),
    **{f"saved-{kind}": Target(_saved, _written(kind, "jsonl"), (InputError,)) for kind in SPECIMENS},
    **{f"steps-{kind}": Target(partial(_steps, kind), texts) for kind, texts in seeds.STEPS.items()},
    "answer": Target(
        _marked, ["Answer: 12.5%", "(B) 2√3 cm", '{"solution": [[1, 2]]}', "(0, 0), (0, 1)", "1 2\n3 4"], ()
    ),
    "completion": Target(
        _completion,
        [
            json.dumps(calls(seeds.CALLS[3])),
            json.dumps(says('<tool_call>{"name": "calculate", "arguments": {"expression": "1"}}')),
        ],
        (ValueError, ModelError),
    ),
    "tools": Target(_tools, [json.dumps(dict([call])) for call in seeds.CALLS]),
    "calculator": Target(
        lambda text: _call("calculate", {"expression": text}),
        ["2 × [Circle 1 @1].radius^2 % 7", "round(mean(1, 2.5e3) // sqrt(2), 1) - atan2(1, π) + floor(tan(30°))"],
    ),
    "sql": Target(
        lambda text: _call("query", {"sql": text}),
        [
            "SELECT noun, count(*), round(sqrt(max(x)), 1), group_concat(token) FROM elements GROUP BY 1 ORDER BY 2",
            "WITH RECURSIVE n(k) AS (SELECT 1 UNION SELECT k + 1 FROM n WHERE k < 5) SELECT pow(k, 2), x'41' FROM n",
        ],
    ),
    "svg": Target(lambda text: list(files.decode(io.BytesIO(_decoded(text).encode()))), [seeds.SVG], (InputError,)),
    "pdf-content": Target(lambda text: _pdf(pdf_with(_decoded(text))), binaries.PDF_CONTENTS, (InputError,)),
    "binary-pdf": _binary(_pdf, binaries.PDFS),
    "binary-office": _binary(_archive, binaries.ARCHIVES),
    "binary-raster": _binary(lambda data: list(files.decode(io.BytesIO(data))), binaries.RASTERS),
    "binary-source": _binary(_packed_source, binaries.PACKED_SOURCES),
    "drawio": Target(_taken, [seeds.DRAWIO], (InputError,)),
    "excalidraw": Target(_taken, [seeds.EXCALIDRAW], (InputError,)),
    "embedded": Target(_exported, [seeds.DRAWIO], (InputError,)),
    **{name: Target(partial(_office, name), [parts[0][1]], (InputError,)) for name, parts in seeds.OFFICE.items()},
    **{f"code-{name}": Target(partial(_code, name), codes[:2]) for name, codes in CODES.items() if name not in HEAVY},
}
