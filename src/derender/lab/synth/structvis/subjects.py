"""The 21 types, and the people for whom they are drawn."""

from __future__ import annotations

from random import Random

from derender.lab.synth.structvis.grammars import (
    biology,
    business,
    chemistry,
    computing,
    data,
    electrical,
    pastimes,
    software,
)
from derender.lab.synth.structvis.subject import Subject, words

_DOMAINS = (electrical, biology, chemistry, computing, pastimes, software, business, data)
SUBJECTS: dict[str, Subject] = {type: subject for domain in _DOMAINS for type, subject in domain.SUBJECTS.items()}

# Each type's own trades, and what its domain works on. A persona is one of each.
_ROLES = {
    "circuit": "an analogue circuit designer, an electronics technician, a power supply engineer",
    "digital": "an FPGA developer, a chip designer, a hardware verification engineer",
    "logic": "a teacher of digital logic, a designer of safety interlocks, a student of switching theory",
    "quantum": "a quantum algorithm researcher, a quantum software developer, a physicist who tests qubits",
    "tree": "an evolutionary biologist, a taxonomist, a curator of natural history",
    "logo": "a bioinformatician, a researcher of binding motifs, a protein scientist",
    "rna": "an RNA biologist, a designer of aptamers, a researcher of ribozymes",
    "molecule": "a medicinal chemist, a flavour chemist, a toxicologist",
    "reaction": "a synthetic chemist, a process chemist, a teacher of organic chemistry",
    "network": "a machine learning engineer, a deep learning researcher, an engineer who deploys neural models",
    "knowledge": "an ontology engineer, a linked data librarian, a semantic web developer",
    "chess": "a chess coach, a composer of chess problems, a tournament chess player",
    "score": "a folk fiddler, a music teacher, a composer of tunes",
    "class": "a software architect, a teacher of object-oriented design, a library maintainer",
    "sequence": "an API designer, an integration engineer, a protocol developer",
    "schema": "a database administrator, a data modeller, a back-end developer",
    "bpmn": "a business process analyst, an operations manager, a compliance officer",
    "gantt": "a project manager, a site planner, an event organiser",
    "mindmap": "a workshop facilitator, a product strategist, a study coach",
    "chart": "a data journalist, a market analyst, a statistician",
    "table": "an accountant, a stock controller, a report writer",
}
_SETTINGS = words(
    "at a university, at a start-up, in a hospital, at a school, in a public agency, at a large manufacturer, "
    "at a charity, in a museum, at a farming cooperative, at an airline, at a publisher, at an energy company"
)


def persona(type: str, chance: Random) -> str:
    return f"{chance.choice(words(_ROLES[type]))} {chance.choice(_SETTINGS)}"
