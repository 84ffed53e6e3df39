"""Turn a picture of a figure back into the structure that drew it.

The names in `__all__` are the public API. Each is imported when it is first used, so `import derender` loads nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "Hints",
    "InputError",
    "Model",
    "ModelError",
    "Reading",
    "Solution",
    "Verdict",
    "ask",
    "check",
    "enrich_docling",
    "read",
    "read_all",
    "solve",
]

_HOMES = {
    "Hints": "pipeline.hints",
    "InputError": "sources.limits",
    "Reading": "pipeline.reading",
    "Answer": "reason.answer",
    "Model": "reason.models.model",
    "ModelError": "reason.models.base",
    "Verdict": "reason.claims",
    "ask": "reason.api",
    "check": "reason.api",
    "enrich_docling": "apps.plugins.docling",
    "Solution": "reason.geometry.solution",
    "solve": "reason.solving",
    "read": "pipeline.api",
    "read_all": "pipeline.api",
}

if TYPE_CHECKING:
    from derender.apps.plugins.docling import enrich_docling
    from derender.pipeline.api import read, read_all
    from derender.pipeline.hints import Hints
    from derender.pipeline.reading import Reading
    from derender.reason.answer import Answer
    from derender.reason.api import ask, check
    from derender.reason.claims import Verdict
    from derender.reason.geometry.solution import Solution
    from derender.reason.models.base import ModelError
    from derender.reason.models.model import Model
    from derender.reason.solving import solve
    from derender.sources.limits import InputError
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
