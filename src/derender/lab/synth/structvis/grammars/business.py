"""Business processes, Gantt charts and mind maps."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from random import Random

from derender.kinds.code.diagram import Diagram
from derender.lab.synth.structvis.grammars.themes import QUALITIES, THEMES, VERBS, Theme
from derender.lab.synth.structvis.subject import (
    Asked,
    Subject,
    amount,
    detail,
    labels,
    only_best,
    parts,
    problem,
    unique,
    words,
    yes,
)

TASKS = ("task", "task", "userTask", "serviceTask", "manualTask")
CHECKS = words("Complete?, Urgent?, Approved?, In stock?, Valid?, On time?")
GRADES = words("Risk?, Cost?, Priority?, Demand?, Damage?")


def _jobs(chance: Random, theme: Theme, count: int) -> list[str]:
    return chance.sample([f"{verb} {thing.lower()}" for verb in VERBS for thing in theme.things], count)


def write_bpmn(chance: Random, level: int) -> str:
    """Each split has its join. There are no positions, so the renderer lays it out."""
    jobs, nodes, flows = _jobs(chance, chance.choice(THEMES), 12), list[tuple[str, str]](), list[tuple[int, int, str]]()

    def node(tag: str, name: str, *sources: int, label: str = "") -> int:
        flows.extend((source, len(nodes), label) for source in sources)
        nodes.append((tag, name))
        return len(nodes) - 1

    last = node("startEvent", chance.choice(("Start", "Request", "New case")))
    blocks = ["split", *(chance.choice(("task", "task", "split")) if level > 1 else "task" for _ in range(level))]
    # A long process needs more branches, or its picture would be too wide.
    columns = sum(3 if block == "split" else 1 for block in blocks)
    branches = chance.randint(2, 3) if columns < 4 else 3 if columns < 6 else 4
    checks = chance.sample(CHECKS if branches == 2 else GRADES, len(blocks))
    for block, check in zip(chance.sample(blocks, len(blocks)), checks, strict=True):
        if block == "task":
            last = node(chance.choice(TASKS), jobs.pop(), last)
            continue
        gateway = chance.choice(("exclusiveGateway", "parallelGateway"))
        ways = ("yes", "no") if branches == 2 else ("high", "medium", "low", "none")[:branches]
        ways = ways if gateway == "exclusiveGateway" else ("",) * branches
        split = node(gateway, check * bool(ways[0]), last)
        last = node(gateway, "", *[node(chance.choice(TASKS), jobs.pop(), split, label=way) for way in ways])
    node("endEvent", chance.choice(("End", "Done", "Closed")), last)
    lines = [
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" id="d" targetNamespace="urn:example">',
        '<process id="p">',
    ]
    for k, (tag, name) in enumerate(nodes):
        lines.append(f'  <{tag} id="n{k}"{_name(name)}/>')
    lines += [
        f'  <sequenceFlow id="f{k}"{_name(name)} sourceRef="n{a}" targetRef="n{b}"/>'
        for k, (a, b, name) in enumerate(flows)
    ]
    return "\n".join([*lines, "</process>", "</definitions>"])


def _name(text: str) -> str:
    return f' name="{text}"' * bool(text)


def _flows(diagram: Diagram) -> list[tuple[int, int]]:
    return [
        link[:2]
        for link in diagram.links
        if link.label != "on" and not link.label.startswith(("message:", "association:"))
    ]


def _frames(diagram: Diagram) -> int:
    """The layout would not draw these, or what is in them."""
    return sum(part.detail in ("participant", "lane", "subProcess") for part in diagram.parts)


def ask_bpmn(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    flows, tasks = _flows(diagram), unique(diagram, "task")
    for k in tasks:
        if len(before := [a for a, b in flows if b == k]) == 1:
            sort = diagram.parts[before[0]].sort
            yield detail(
                f'Is it a task, an event or a gateway that comes just before "{diagram.label(k)}"?',
                sort,
                f"a {sort}",
                f"an {sort}",
            )
    if len(tasks) > 1:
        a, b = chance.sample(tasks, 2)
        reached = {a}
        while fresh := {end for start, end in flows if start in reached} - reached:
            reached |= fresh
        yield problem(
            f'Do the arrows lead, in any number of steps, from "{diagram.label(a)}" to "{diagram.label(b)}"?',
            yes(b in reached),
        )
        yield problem(
            f'How many other tasks can be reached from "{diagram.label(a)}"?',
            len(reached & set(diagram.of("task"))) - 1,
        )


def tell_bpmn(diagram: Diagram) -> list[str]:
    def called(index: int) -> str:
        part = diagram.parts[index]
        return f'"{part.label}"' if part.label else f"{'an' if part.sort == 'event' else 'a'} {part.sort}"

    flows = sorted(_flows(diagram), key=lambda flow: diagram.parts[flow[1]].sort != "task")
    return [f"{called(a)} leads to {called(b)}" for a, b in flows]


def write_gantt(chance: Random, level: int) -> str:
    """It has a tick for each day, so that every date can be read."""
    theme, start = chance.choice(THEMES), date(2024, 1, 1) + timedelta(chance.randrange(700))
    lines = [
        "gantt",
        f"  title {theme.name} plan {start.year}",
        "  dateFormat YYYY-MM-DD",
        "  axisFormat %d %b",
        "  tickInterval 1day",
    ]
    sections, count, day = words("Planning, Work, Handover")[: level + 1], amount(chance, level, 3, 9), 0
    lines[3] = "  axisFormat %m/%d" if chance.random() < 0.5 else lines[3]
    for k, job in enumerate(_jobs(chance, theme, count)):
        if (heading := f"  section {sections[k * len(sections) // count]}") not in lines:
            lines.append(heading)
        tag, length = chance.choice(("", "", "", "done, ", "active, ", "crit, ")), chance.randint(1, 4)
        lines.append(f"  {job} :{tag}t{k + 1}, {start + timedelta(day)}, {length}d")
        day = min(day + chance.randint(0, min(length, 3)), 9)
    return "\n".join(lines)


def _spans(diagram: Diagram) -> dict[int, list[datetime]]:
    return {k: [datetime.fromisoformat(one) for one in diagram.parts[k].detail.split()] for k in diagram.of("task")}


def ask_gantt(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    spans = _spans(diagram)
    days, named = {k: (end - start) / timedelta(1) for k, (start, end) in spans.items()}, unique(diagram, "task")
    # On a longer axis a day is too narrow to count.
    short = bool(spans) and max(end for _, end in spans.values()) - min(spans.values())[0] <= timedelta(21)
    for k in named:
        yield detail(f'In which section is "{diagram.label(k)}"?', labels(diagram, diagram.before(k)))
        yield from [detail(f'How many days does "{diagram.label(k)}" last?', f"{days[k]:g}")] * short
    if short and len(named) == len(spans) > 1:
        yield problem("Which task lasts longest?", only_best({diagram.label(k): days[k] for k in named}) or "")
        k = chance.choice(named)
        beside = sum(spans[k][0] < end and start < spans[k][1] for j, (start, end) in spans.items() if j != k)
        yield problem(f'How many other tasks overlap "{diagram.label(k)}" in time?', beside)


def tell_gantt(diagram: Diagram) -> list[str]:
    return [f'"{diagram.label(k)}" runs from {a.day} {a:%B} to {b.day} {b:%B}' for k, (a, b) in _spans(diagram).items()]


def write_mindmap(chance: Random, level: int) -> str:
    theme = chance.choice(THEMES)
    shape, leaves = chance.choice(("(({}))", "[{}]", "({})", "{{{{{}}}}}")), chance.sample(QUALITIES + VERBS, 25)
    lines = ["mindmap", f"  root{shape.format(theme.name)}"]
    for branch in chance.sample(theme.things + theme.actors, amount(chance, level, 2, 5)):
        lines.append(f"    {branch}")
        for _ in range(chance.randint(level == 0, 2 + (level > 0))):
            lines += [
                f"      {leaves.pop()}",
                *([f"        {leaves.pop()}"] if len(leaves) > 12 and chance.random() < 0.15 * level else []),
            ]
    return "\n".join(lines)


def _below(diagram: Diagram, index: int) -> int:
    return sum(1 + _below(diagram, child) for child in diagram.after(index))


def ask_mindmap(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    for k in unique(diagram, "node"):
        yield detail(f'From which node does "{diagram.label(k)}" branch off?', labels(diagram, diagram.before(k)))
        if count := _below(diagram, k):
            yield problem(f'How many nodes descend from "{diagram.label(k)}", at any depth?', count)


def tell_mindmap(diagram: Diagram) -> list[str]:
    return [
        f"{diagram.label(k)} branches to {labels(diagram, diagram.after(k))}"
        for k in diagram.of("node")
        if diagram.after(k)
    ]


def _tips(diagram: Diagram) -> int:
    return sum(not diagram.after(k) for k in diagram.of("node"))


SUBJECTS = {
    "bpmn": Subject(
        "a BPMN process",
        "business",
        write_bpmn,
        ask_bpmn,
        tell_bpmn,
        {
            "sequence flows": lambda diagram: len(_flows(diagram)),
            "tasks": parts("task"),
            "gateways": parts("gateway"),
            "events": parts("event"),
        },
        {"flows": (lambda diagram: len(_flows(diagram)), 1, 30), "pools, lanes or sub-processes": (_frames, 0, 0)},
        "One process, with no positions.",
    ),
    "gantt": Subject(
        "a Gantt chart",
        "business",
        write_gantt,
        ask_gantt,
        tell_gantt,
        {"tasks": parts("task"), "sections": parts("section")},
        {"bars": (parts("task", "milestone"), 1, 35)},
        "Exclude no days.",
        aspect=4,
    ),
    "mindmap": Subject(
        "a mind map",
        "business",
        write_mindmap,
        ask_mindmap,
        tell_mindmap,
        {"nodes": parts("node"), "end nodes": _tips},
        {"nodes": (parts("node"), 2, 110)},
        "No icons.",
    ),
}
