"""UML's class and sequence diagrams, and database schemas."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from random import Random

from derender.kinds.code.diagram import Diagram, Link
from derender.lab.synth.structvis.grammars.themes import FIELDS, THEMES, VERBS
from derender.lab.synth.structvis.subject import (
    Asked,
    Subject,
    amount,
    detail,
    labels,
    links,
    only_best,
    parts,
    problem,
    unique,
)

RELATIONS = ("inheritance", "realization", "composition", "aggregation", "association", "dependency")
REFERENCES = ("many to", "one to")


def write_classes(chance: Random, level: int) -> str:
    names, lines, relations = chance.sample(chance.choice(THEMES).things, amount(chance, level, 2, 6)), [], []
    for k in range(1, len(names)):
        owner, arrow = chance.choice(names[:k]), chance.choice(("<|--", "*--", "o--", "-->", "..>"))
        if arrow == "<|--":
            names[k] = chance.choice(("Special", "Basic", "Shared", "Urgent")) + owner
            names[k] += "2" * (names[k] in names[:k])
        counted = arrow in ("*--", "o--") and chance.random() < 0.5
        relations.append(
            f'{owner} "1" {arrow} "{chance.choice(("*", "1..*", "0..1"))}" {names[k]}'
            if counted
            else f"{owner} {arrow} {names[k]}"
        )
    for name in names:
        fields = [
            f"  {chance.choice('+-#')}{one} : {FIELDS[one][0]}"
            for one in chance.sample(list(FIELDS), chance.randint(1, 3))
        ]
        lines += [
            f"class {name} {{",
            *fields,
            *(f"  +{one.lower()}()" for one in chance.sample(VERBS, chance.randint(0, 2))),
            "}",
        ]
    if level and chance.random() < 0.5:
        face, method = chance.choice((("Printable", "print"), ("Storable", "save"), ("Traceable", "trace")))
        lines += [f"interface {face} {{", f"  +{method}()", "}"]
        relations.append(f"{face} <|.. {chance.choice(names)}")
    return "\n".join(["@startuml", *lines, *relations, "@enduml"])


def _between(diagram: Diagram, sorts: tuple[str, ...]) -> list[Link]:
    return [link for link in diagram.links if link.label.startswith(sorts)]


def ask_classes(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    relations = _between(diagram, RELATIONS)
    pairs = Counter(frozenset(link[:2]) for link in relations)
    for link in (one for one in relations if pairs[frozenset(one[:2])] == 1):
        question = (
            f"Which relation joins {labels(diagram, sorted(link[:2]))}: {', '.join(RELATIONS[:-1])} or {RELATIONS[-1]}?"
        )
        yield detail(question, link.label.split()[0])
    members = {diagram.label(k): len(set(diagram.after(k)) - set(diagram.of("class"))) for k in diagram.of("class")}
    if len(members) > 1:
        yield problem("Which box lists the most members, attributes and methods together?", only_best(members) or "")
    for k in unique(diagram, "class"):
        yield problem(
            f"How many relations does {diagram.label(k)} take part in?", sum(k in link[:2] for link in relations)
        )


def tell_classes(diagram: Diagram) -> list[str]:
    verbs = dict(
        zip(
            RELATIONS,
            ("extends", "implements", "is a part of", "is held by", "is linked to", "depends on"),
            strict=True,
        )
    )
    related = [
        f"{diagram.label(a)} {verbs[label.split()[0]]} {diagram.label(b)}"
        for a, b, label, _ in _between(diagram, RELATIONS)
    ]
    return related + _members(diagram, "class")


def _members(diagram: Diagram, sort: str) -> list[str]:
    held = {
        k: [link.end for link in diagram.links if link.start == k and link.label == "has"] for k in diagram.of(sort)
    }
    return [f"{diagram.label(k)} has {labels(diagram, members)}" for k, members in held.items() if members]


def write_sequence(chance: Random, level: int) -> str:
    """Calls nest, and each is answered."""
    theme = chance.choice(THEMES)
    cast = chance.sample(theme.actors, amount(chance, level, 2, 5))
    lines = [
        f"{chance.choice(('participant', 'actor' if not k else 'participant'))} {name}" for k, name in enumerate(cast)
    ]
    stack, steps = [(cast[0], "")], []
    for verb in chance.sample(VERBS, amount(chance, level, 2, 7)):
        while len(stack) == len(cast) or (stack[1:] and chance.random() < 0.5):
            callee, reply = stack.pop()
            steps += [f"{callee} --> {stack[-1][0]} : {reply}"] * (chance.random() < 0.8)
        callee, thing = (
            chance.choice([name for name in cast if name not in dict(stack)]),
            chance.choice(theme.things).lower(),
        )
        steps.append(f"{stack[-1][0]} -> {callee} : {verb.lower()} {thing}")
        stack.append((callee, f"{thing} {chance.choice(('ready', 'accepted', 'found', 'done'))}"))
    steps += [f"{stack[k][0]} --> {stack[k - 1][0]} : {stack[k][1]}" for k in range(len(stack) - 1, 0, -1)]
    if level and chance.random() < 0.4:
        steps[1:3] = [chance.choice(("loop daily", "opt if needed", "loop until done")), *steps[1:3], "end"]
    return "\n".join(["@startuml", *lines, *steps, "@enduml"])


def ask_sequence(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    for k in unique(diagram, "message"):
        verb, ends = chance.choice((("sends", diagram.before(k)), ("receives", diagram.after(k))))
        yield detail(f'Who {verb} the message "{diagram.label(k)}"?', labels(diagram, ends))
    sent = {diagram.label(k): len(diagram.after(k)) for k in diagram.of("participant")}
    yield problem("Who sends the most messages?", only_best(sent) or "")
    for k in unique(diagram, "participant"):
        yield problem(f"How many messages does {diagram.label(k)} receive?", len(diagram.before(k)))


def tell_sequence(diagram: Diagram) -> list[str]:
    return [
        f'{labels(diagram, diagram.before(k))} sends "{diagram.label(k)}" to {labels(diagram, diagram.after(k))}'
        for k in diagram.of("message")
    ]


def write_schema(chance: Random, level: int) -> str:
    names = [name.lower() for name in chance.sample(chance.choice(THEMES).things, amount(chance, level, 2, 6))]
    lines, references = [], []
    for k, name in enumerate(names):
        parents = chance.sample(names[:k], min(k, chance.choice((1, 1, 2))))
        columns = [f"{one} {FIELDS[one][1]}" for one in chance.sample(list(FIELDS), chance.randint(1, 3))]
        lines += [
            f"Table {name} {{",
            *(f"  {one}" for one in ("id int [pk]", *(f"{parent}_id int" for parent in parents), *columns)),
            "}",
        ]
        references += [f"Ref: {name}.{parent}_id {chance.choice('>>>-')} {parent}.id" for parent in parents]
    return "\n".join([*lines, *references])


def _table_of(diagram: Diagram, column: int) -> str:
    return next(diagram.label(k) for k in diagram.before(column) if diagram.parts[k].sort == "table")


def ask_schema(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    for k in diagram.of("column"):
        question = f"What is the type of the column {diagram.label(k)} in the table {_table_of(diagram, k)}?"
        yield detail(question, diagram.parts[k].detail.removesuffix(" key"))
    sizes = {diagram.label(k): len(diagram.after(k)) for k in diagram.of("table")}
    yield problem("Which table has the most columns?", only_best(sizes) or "")
    pairs = [{_table_of(diagram, k) for k in link[:2]} for link in _between(diagram, REFERENCES)]
    for name in sizes:
        others = {other for pair in pairs if name in pair for other in pair} - {name}
        yield problem(f"To how many other tables is {name} joined directly?", len(others))


def tell_schema(diagram: Diagram) -> list[str]:
    ends = [[f"{_table_of(diagram, k)}.{diagram.label(k)}" for k in link[:2]] for link in _between(diagram, REFERENCES)]
    return [f"{a} is joined to {b}" for a, b in ends] + _members(diagram, "table")


SUBJECTS = {
    "class": Subject(
        "a UML class diagram",
        "software engineering",
        write_classes,
        ask_classes,
        tell_classes,
        {
            "class boxes": parts("class"),
            "relations": links(*RELATIONS),
            "attributes": parts("attribute"),
            "methods": parts("method"),
        },
        {"classes": (parts("class"), 1, 15)},
        "No preprocessor lines, styles or notes.",
    ),
    "sequence": Subject(
        "a UML sequence diagram",
        "software engineering",
        write_sequence,
        ask_sequence,
        tell_sequence,
        {"messages": parts("message"), "participants": parts("participant")},
        {"messages": (parts("message"), 1, 20)},
        "No preprocessor lines, styles or notes.",
    ),
    "schema": Subject(
        "a database schema",
        "software engineering",
        write_schema,
        ask_schema,
        tell_schema,
        {"columns": parts("column"), "tables": parts("table"), "references": links(*REFERENCES)},
        {"tables": (parts("table"), 1, 13), "references": (links(*REFERENCES), 1, 100)},
        "Only tables and references.",
    ),
}
