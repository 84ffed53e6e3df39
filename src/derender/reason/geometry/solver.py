"""Working one reading of a problem: state the givens, apply theorems until nothing is new, and trace the proof."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derender.kinds.geometry.forms import PI, Term, parse_form, term
from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.constructions import CONSTRUCTION, Construction
from derender.reason.geometry.figures import QUALITIES, SIDES, Figures, bare, points_of
from derender.reason.geometry.givens import Givens, mentioned_lines
from derender.reason.geometry.layout import Layout, Unknown
from derender.reason.geometry.linear import Clash, Support
from derender.reason.geometry.motions import state_motion
from derender.reason.geometry.nonlinear import is_measure
from derender.reason.geometry.polynomial import Poly
from derender.reason.geometry.quantities import Quantities, Ratio
from derender.reason.geometry.question import Question
from derender.reason.geometry.radians import gives_radians, in_radians, is_angular
from derender.reason.geometry.real import literal
from derender.reason.geometry.rereading import check_labels, with_major_arc
from derender.reason.geometry.sheet import FORMULA, GIVEN, SIMILAR, Exhausted, Sheet
from derender.reason.geometry.theorems import THEOREMS, TRIGONOMETRIC

MOST_PASSES = 150  # over the table of theorems
CHECKING_PASSES = 25  # after the answer is found, to meet any fact that clashes with it
SAME = 1e-3  # a relative difference between answers that agree
GOAL = "[Goal]"
Statement = tuple[Term, str]  # with the id of its fact, or its clause


@dataclass
class Attempt:
    """The working for one reading of the figure, and how it ended."""

    sheet: Sheet
    quantities: Quantities
    value: float | None = None
    goal: str = ""
    target: Ratio | None = None  # the goal as a form, once it is understood
    unit: str = ""  # of the value, if it is known and is not degrees
    support: Support = frozenset()
    clash: Clash | None = None
    unused: list[str] = field(default_factory=list)  # statements that could not be understood of this figure
    unusable: set[str] = field(default_factory=set)  # their sources
    missing: str = ""
    numeric: bool = False  # whether it took coordinates to learn that the facts fix the goal
    loose: bool = False  # whether lengths and angles were left unrelated
    reread: dict[str, str] = field(default_factory=dict)  # the runners-up that were taken, by the fact's id
    naming: dict[str, str] = field(default_factory=dict)  # the question's letters that were given to points
    constructed: tuple[tuple[str, str], ...] = ()  # the stretches of line that a construction added
    if_as_drawn: bool = False  # whether there would be an answer, were what looks square or parallel so
    rival: str = ""  # another reading that gives another answer, and so withholds this one


def agree(first: float, second: float) -> bool:
    return abs(first - second) < SAME * abs(first) + 1e-9


def attempt(
    diagram: Geometry,
    question: Question,
    reread: dict[str, str],
    added: Construction | None = None,
    loose: bool = False,
) -> Attempt:
    """With the facts read as `reread` says, by their ids, and with one construction if it is given.

    Authors often pick a figure's lengths and its angles apart. `loose` leaves out the trigonometry that relates them.
    """
    unused: list[str] = []
    facts = list(_facts(diagram, reread, unused))
    statements, goals, unit = _in_units([*facts, *question.statements], question)
    rows = [row for form in (*(form for form, _ in statements), *goals) for row in mentioned_lines(form)]
    sheet = Sheet(Layout(added.drawn_on(diagram) if added else diagram, rows))
    quantities = Quantities(sheet, Figures(sheet.layout))
    result = Attempt(sheet, quantities, unit=unit, unused=unused, reread=reread, loose=loose)
    try:
        state_givens(result, statements, goals)
        if len(goals) != 1:
            raise Unknown("the question asks for more than one thing" if goals else "it is not clear what is asked")
        goal = quantities.of(goals[0])
        drawing = _construct(quantities, added) if added else frozenset()
        _pursue(quantities, goal, result)
        result.support |= drawing
        check_labels(quantities, facts)
    except Unknown as error:
        result.missing = str(error)
    except Clash as clash:
        result.value, result.clash = None, clash
    except Exhausted:
        result.missing = "the problem is too large"
    return result


def _in_units(statements: list[Statement], question: Question) -> tuple[list[Statement], list[Term], str]:
    """The statements in degrees, the goals in the unit that is asked for, and that unit if it is known."""
    goals, units = question.goals, question.units
    radians = any(gives_radians(form) for form, _ in statements)
    if radians:
        statements = [(in_radians(form), source) for form, source in statements]
    if goals and all(map(is_angular, goals)):
        if question.angles_in == "radians" or (radians and not question.angles_in):
            return statements, [in_radians(goal) for goal in goals], "rad"
        return statements, goals, ""
    heads = {part.head for goal in goals for part in goal.walk()}
    if heads & {"SinOf", "CosOf", "TanOf", "ScaleFactorOf", "Div"} and not units.asked:
        return statements, goals, ""
    square = "AreaOf" in heads or units.square
    if (factor := units.factor(2 if square else 1)) != 1:
        scale = term("Div", term("Num", str(factor.numerator)), term("Num", str(factor.denominator)))
        goals = [term("Mul", goal, scale) for goal in goals]
    measured = units.asked or (units.working if any(head.endswith("Of") for head in heads) else "")
    return statements, goals, measured + ("²" if square and measured else "")


def _construct(quantities: Quantities, added: Construction) -> Support:
    sheet = quantities.sheet
    sheet.theorem = CONSTRUCTION
    step = sheet.note(added.text)
    for statement in added.statements:
        Givens(quantities).state(statement)
    return step


def _facts(diagram: Geometry, reread: dict[str, str], unused: list[str]) -> Iterator[Statement]:
    for fact in diagram.facts:
        try:
            if form := reread.get(fact.id, fact.form):
                yield parse_form(form) if fact.origin == "picture" else with_major_arc(parse_form(form)), fact.id
        except ValueError as error:
            unused.append(str(error))


def state_givens(result: Attempt, statements: Sequence[Statement], goals: Sequence[Term]) -> None:
    quantities = result.quantities
    sheet, givens = quantities.sheet, Givens(quantities)
    for form, _ in statements:
        quantities.numbered |= {p.args[0] for p in form.walk() if p.head == "AngleName" and form.args[0] != p}
        if form.head == "Equals" and form.args[0] == PI and getattr(form.args[-1], "head", "") == "Num":
            quantities.pi = literal(form.args[-1].args[0])
    sheet.theorem = GIVEN
    givens.usual_letters([*(form for form, _ in statements), *goals])
    moves = [(form, source) for form, source in statements if form.head == "Motion"]
    asked = [(Term("Find", (goal,)), "the question") for goal in goals]
    ordered = sorted([*(one for one in statements if one not in moves[1:]), *asked], key=lambda one: _stage(one[0]))
    for form, source in ordered:
        sheet.source = source
        try:
            if form.head == "Motion":
                state_motion(quantities, [move.args[0] for move, _ in moves if isinstance(move.args[0], Term)])
                continue
            if form.head not in (*SIDES, *QUALITIES, "IsBaseOf"):
                givens.figures_within(form)
            if form.head != "Find":
                givens.state(form)
        except Unknown as error:
            result.unused.append(f"{source if form.head == 'Motion' else form}: {error}")
            result.unusable.add(source)
    sheet.source = ""
    sheet.theorem = SIMILAR
    givens.similar_areas()


def _stage(form: Term) -> int:
    """Marks tell which sides of a named figure are parallel, and a named figure which angle one letter means."""
    if form.head in (*SIDES, *QUALITIES, "Similar", "Several"):
        return 1 if points_of(bare(form)) or form.head == "Similar" else 2
    return {"Parallel": 0, "IsBaseOf": 0, "Equals": 4}.get(form.head, 3)


def _pursue(quantities: Quantities, goal: Ratio, result: Attempt) -> None:
    sheet = quantities.sheet
    result.goal = str(goal.top) if not goal.bottom.names else f"({goal.top}) / ({goal.bottom})"
    if goal.top.degree > 1 and not goal.bottom.names:
        sheet.state(Poly.of(GOAL), goal.top, theorem=FORMULA)
        goal = Ratio(Poly.of(GOAL))
    result.target, left = goal, CHECKING_PASSES
    with contextlib.suppress(Exhausted):
        for _ in deduce(quantities, result.loose):
            if result.value is None:
                result.value = quantities.value(goal)
                result.support = sheet.why(goal.top - goal.bottom * (result.value or 0))
            elif not (left := left - 1):
                break
    if (
        result.value is not None
        and abs(result.value) < 1e-9
        and any(map(is_measure, goal.top.names))
        and len(goal.top.terms) == 1
    ):
        raise Clash(result.support, f"these make {result.goal} nothing")
    if result.value is None:
        result.missing = f"the facts do not fix {result.goal}"


def deduce(quantities: Quantities, loose: bool = False) -> Iterator[None]:
    """Apply the theorems, pausing after each that tells something new. Raises Clash or Exhausted."""
    sheet = quantities.sheet
    applied_at: dict[str, int] = {}
    theorems = [theorem for theorem in THEOREMS if not (loose and theorem.apply in TRIGONOMETRIC)]
    for _ in range(MOST_PASSES):
        sheet.solve_curved()
        sheet.check_signs()
        yield
        before = sheet.news
        sheet.theorem = "trigonometry"
        quantities.evaluate_functions()
        for theorem in theorems:
            now = len(sheet.layout.lines) + len(sheet.areas) if theorem.fixed else sheet.news
            if applied_at.get(theorem.name) != now and (theorem.fixed or sheet.news == before):
                applied_at[theorem.name], sheet.theorem = now, theorem.name
                theorem.apply(sheet)
        if sheet.news == before and all(
            applied_at.get(t.name) == len(sheet.layout.lines) + len(sheet.areas) for t in THEOREMS if t.fixed
        ):
            return


def trace(sheet: Sheet, support: Support) -> list[int]:
    """The steps that these rest on, themselves included, in the order of writing."""
    needed: set[int] = set()
    waiting = list(support)
    while waiting:
        if (step := waiting.pop()) not in needed:
            needed.add(step)
            waiting += sheet.lines[step].because
    return sorted(needed)
