"""Choosing between readings of the labels. An answer stands only if no reading that is as good gives another."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence

from derender.kinds.geometry.structure import Fact, Geometry
from derender.reason.geometry.belied import belied_angles
from derender.reason.geometry.coordinates import solve_in_coordinates
from derender.reason.geometry.misfit import misfit
from derender.reason.geometry.polynomial import decimal
from derender.reason.geometry.question import Question
from derender.reason.geometry.rereading import SET_ASIDE, on_right_angle, runners_up
from derender.reason.geometry.sheet import NONE
from derender.reason.geometry.solver import Attempt, agree, attempt, trace
from derender.scene.base import Problem

MOST_REREADINGS, MOST_EFFORT = 48, 20_000  # and equations tried in all of them
# In misfit: a reading that is to scale; how much worse a rival may be; and how much better one that overrules.
TO_SCALE, AS_GOOD, PLAINLY_BETTER = 0.6, 0.4, 0.6
BELIED = 1.0  # the misfit from which a measure is drawn nothing like its value
MISREAD = 2.0  # the misfit from which labels that disagree are no longer an author's looseness
Reread = dict[str, str]


class Rivals:
    def __init__(self, diagram: Geometry, question: Question, doubts: Sequence[Problem], effort: int) -> None:
        """`doubts` are the problems of the diagram's reading, and `effort` is the cost of one attempt."""
        self.diagram, self.question, self.verified = diagram, question, not doubts
        boxes = {doubt.box for doubt in doubts}
        self.doubtful = [fact for fact in diagram.facts if fact.box and fact.box in boxes]
        self.misread = {doubt.box for doubt in doubts if doubt.code in ("wrong_text", "doubtful_text")}
        self.left = min(MOST_REREADINGS, MOST_EFFORT // max(effort, 1))

    def _tried(self, readings: Iterable[Reread]) -> list[Attempt]:
        """None are tried unless all can be, since one that is left out may be the rival."""
        distinct = list({frozenset(one.items()): one for one in readings}.values())
        if len(distinct) > self.left:
            return []
        self.left -= len(distinct)
        return [attempt(self.diagram, self.question, one) for one in distinct]

    def _moved(self, base: Attempt, facts: Iterable[Fact]) -> list[Reread]:
        """Each with one label read another way. An angle's name that nothing speaks of would only hide the label."""
        return [
            base.reread | {fact.id: form}
            for fact in facts
            if fact.id not in base.reread
            for form in runners_up(fact, base.quantities)
            if "(angle " not in form or "(angle " in fact.form
        ]

    def _blamed(self, failed: Attempt) -> list[Fact]:
        steps = trace(failed.sheet, failed.clash.support if failed.clash else failed.support)
        sources = {failed.sheet.lines[step].source for step in steps}
        return [fact for fact in self.diagram.facts if fact.id in sources]

    def _set_aside(self, base: Attempt) -> list[Reread]:
        labels = (fact for fact in self._blamed(base) if fact.form.startswith("Equals") and fact.id not in base.reread)
        return [base.reread | {fact.id: SET_ASIDE} for fact in labels]

    def _cut_at_incentres(self) -> Geometry:
        """A bisector and the radius to the far side are often drawn so nearly in line that they are read as one."""
        rows = list(self.diagram.lines)
        for centre in (form.args[0] for form, _ in self.question.statements if form.head == "IsIncenterOf"):
            cuts = [(row, row.index(centre) if centre in row else 0) for row in rows]
            rows = [part for row, k in cuts for part in (row[: k + 1], row[k:]) if len(part) > 1]
        return self.diagram.model_copy(update={"lines": tuple(rows)})

    def _loosened(self, failed: Attempt) -> list[Attempt]:
        """If a given angle is in the clash: without trigonometry, and with no line taken to run through an incentre."""
        lines = [
            failed.sheet.lines[step] for step in trace(failed.sheet, failed.clash.support if failed.clash else NONE)
        ]
        if not any(line.source and "[Angle" in str(line) for line in lines):
            return []
        self.left -= 1
        loose = attempt(self._cut_at_incentres(), self.question, failed.reread, loose=True)
        if misfit(loose.sheet) > MISREAD:
            loose.rival = "the labels disagree with each other and with the drawing, so one may be misread"
        return [loose]

    def mended(self, first: Attempt) -> Attempt:
        """For facts that clash: a reading that holds together, or failing that one that says why none was taken."""
        found = self._least_changed(first)
        if found.value is not None and not found.rival:
            # Another program that has misplaced one label may have misplaced more.
            foreign = any(fact.origin == "model" and fact.id in found.reread for fact in self.diagram.facts)
            return self.weighed(found) if foreign else found
        rest = self._without_belied_angles(first) if found.loose else None
        return rest if rest and agree(rest.value or 0, found.value or 0) else found

    def _without_belied_angles(self, first: Attempt) -> Attempt | None:
        """An answer from the facts that suit the drawing holds wherever the angles that do not may belong."""
        if not (belied := belied_angles(self.diagram)):
            return None
        rest = attempt(self._cut_at_incentres(), self.question, first.reread | belied)
        return rest if rest.value is not None and misfit(rest.sheet) < BELIED else None

    def _least_changed(self, first: Attempt) -> Attempt:
        """The fewest changes that give an answer. A move is a lesser change than a removal."""
        moved = self._tried(self._moved(first, self._blamed(first)))
        later = [{fact.id: form} for fact in self.diagram.facts for form in fact.alternatives[1:]]
        likeliest = [one for one in moved if not any(first.reread | move == one.reread for move in later)]
        if chosen := self._chosen(first, [*self._loosened(first), *likeliest]) or self._chosen(first, moved):
            return chosen
        loosened = [loose for one in moved[: self.left] if one.clash for loose in self._loosened(one)]
        if chosen := self._chosen(first, loosened):
            return chosen
        removed = self._tried(self._set_aside(first))
        if chosen := self._chosen(first, removed):
            # If the label at fault may be one that the answer needs, there is none.
            needed = any(one.value is None and not one.clash for one in removed)
            return first if chosen.rival or needed else chosen
        # Two labels are changed only if the first change has met a clash in which it has no part.
        further = [one for one in moved if one.clash and not one.reread.keys() & {f.id for f in self._blamed(one)}]
        again = [reading for one in further for reading in self._moved(one, self._blamed(one))]
        if chosen := self._chosen(first, self._tried(again)):
            return chosen
        twice = [reading for one in removed if one.clash for reading in self._set_aside(one)]
        chosen = self._chosen(first, self._tried(twice))
        return chosen if chosen and not chosen.rival else first

    def _chosen(self, first: Attempt, others: Sequence[Attempt]) -> Attempt | None:
        """The answer that suits the drawing best, marked with any that suits it as well and differs."""
        answered = [one for one in others if one.value is not None and len(one.unused) <= len(first.unused)]
        ranked = sorted(((misfit(one.sheet), k) for k, one in enumerate(answered)), key=lambda pair: round(pair[0], 1))
        if not ranked:
            return None
        best = answered[ranked[0][1]]
        # A reading that has a label fewer has less to be wrong about, so no fit speaks for it.
        slack = math.inf if SET_ASIDE in best.reread.values() else AS_GOOD
        self._contest(best, [answered[k] for size, k in ranked if size < ranked[0][0] + slack])
        return best

    def _contest(self, found: Attempt, others: Iterable[Attempt]) -> None:
        assert found.value is not None
        for other in others:
            if other.value is not None and not agree(found.value, other.value):
                forms = {fact.id: fact.form for fact in self.diagram.facts}
                changes = [f"{forms[name]} may be {form or 'wrong'}" for name, form in other.reread.items()]
                found.rival = f"{' and '.join(changes) or 'the labels may be as they were read'}, which gives "
                found.rival += f"{decimal(other.value)} and not {decimal(found.value)}"
                return

    def weighed(self, first: Attempt) -> Attempt:
        """For facts that hold together: `first`, withheld if it has a rival, or the reading that overrules it."""
        if first.value is not None and (misread := [f for f in self._blamed(first) if f.box and f.box in self.misread]):
            first.rival = f"it rests on {misread[0].form}, and the picture may say otherwise"
            return first
        own = misfit(first.sheet)
        facts = [fact for fact in self.diagram.facts if fact.origin != "user"]
        unusable = [fact for fact in facts if fact.id in first.unusable or on_right_angle(fact, first.quantities)]
        suspects = list(self.doubtful)
        if first.value is not None and not self.verified:
            suspects += self._blamed(first)
        if own > PLAINLY_BETTER:
            suspects += facts if first.value is None else [f for f in self._blamed(first) if f in facts]
        others = [
            one
            for one in self._tried(self._moved(first, [*unusable, *suspects])[: self.left])
            if not one.clash and len(one.unused) <= len(first.unused)
        ]
        fits = [(misfit(one.sheet), one) for one in others]
        slack = {fact.id: AS_GOOD for fact in self.doubtful} | {fact.id: math.inf for fact in unusable}
        as_good = [one for fit, one in fits if any(fit < own + slack.get(name, -math.inf) for name in one.reread)]
        better = [one for fit, one in fits if fit < min(TO_SCALE, own - PLAINLY_BETTER)]
        if first.value is None:
            return self._chosen(first, [*better, *as_good]) or first
        if first.numeric:
            for one in (one for one in as_good if one.value is None and one.target):
                unique = solve_in_coordinates(one.quantities, one.target)  # type: ignore[arg-type]
                one.value = unique and unique.value
        read = {fact.id for fact in facts if fact.origin == "picture"}
        # Another program's number that is drawn beside its angle, and not in it, is plainly misplaced.
        degrees = {fact.id for fact in facts if fact.id not in read and re.search(r"MeasureOf.*, [\d.]+\)$", fact.form)}
        chosen = self._chosen(first, [one for one in better if degrees & one.reread.keys()])
        if chosen and not agree(chosen.value or 0, first.value):
            return chosen
        self._contest(first, [*as_good, *(one for one in better if not (self.verified and read & one.reread.keys()))])
        return first
