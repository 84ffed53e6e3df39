"""What must hold of every language and every grammar. Those that need Yosys or RDKit are checked in tests/full."""

import re
from random import Random

from codes import CODES

from derender.kinds.code.language import LANGUAGES, canonical, compare_code, identify
from derender.lab.synth.structvis.filters import size_fault
from derender.lab.synth.structvis.questions import TYPES, Item, questions
from derender.lab.synth.structvis.subjects import SUBJECTS


def check_comparison(type):
    codes, name = CODES[type], LANGUAGES[type].name
    assert identify(name, codes.plain) is identify(name, codes.respelt) is LANGUAGES[type]
    saved = "\ufeff```text\r\n" + codes.respelt.replace("\n", "\r\n") + "\r\n```\r\n\r\n"
    assert canonical(name, codes.plain) == canonical(name, codes.respelt) == canonical(name, saved)
    assert compare_code(name, codes.plain, codes.respelt) == (True, 1, "")
    slip = compare_code(name, codes.plain, codes.wrong)
    assert not slip.same and not slip.fault and 0.2 < slip.fidelity < 1
    for junk in ("", "I cannot tell (sorry!) {"):
        assert compare_code(name, codes.plain, junk).fault


def check_grammar(type, count):
    subject, language, seen = SUBJECTS[type], LANGUAGES[type], set()
    for seed in range(count):
        code = subject.write(chance := Random(seed), seed % 3)
        assert code == subject.write(Random(seed), seed % 3) and identify(language.name, code) is language
        diagram = language.parse(code)
        assert size_fault(subject, diagram) is None, code
        asked = questions(Item(type, seed % 3, "someone", code), diagram, TYPES, chance)
        assert all(one.answer and len(set(one.choices)) == len(one.choices) for one in asked)
        seen |= {one.tags["type"] for one in asked}
    assert seen == set(TYPES)


def check_damage(type, count):
    """Whatever a model writes is refused with a reason, or can be compared and asked about."""
    language, chance = LANGUAGES[type], Random(type)
    for _ in range(count):
        words = re.findall(r"\w+|\W", chance.choice(CODES[type][:2]))
        for _ in range(chance.randint(1, 3)):
            at, new = chance.randrange(len(words)), chance.choice([*words, "0", "null", "[]", "1e999", "é"])
            words[at : at + chance.randint(0, 2)] = [new] * chance.randint(0, 1)
        code = "".join(words)
        if compare_code(language.name, CODES[type].plain, code).fault or type not in SUBJECTS:
            continue
        if not size_fault(SUBJECTS[type], diagram := language.parse(code)):
            assert questions(Item(type, 0, "someone", code), diagram, TYPES[:6], chance), code
