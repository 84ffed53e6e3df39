"""From a seed to a sample: write the code, draw it, filter it, and ask about it."""

from __future__ import annotations

import io
import json
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING

from PIL import Image
from pydantic import Field, ValidationInfo, field_validator

from derender.draw.outside.needs import Needs, Unavailable
from derender.draw.outside.render import RENDERERS
from derender.kinds.code.drawing import draw_code, installed, needs
from derender.kinds.code.language import LANGUAGES, identify
from derender.kinds.code.structure import Code
from derender.lab.synth.recipe import Attempt, Dropped, Preset, Recipe, Sample, Settings
from derender.lab.synth.structvis import filters, writer
from derender.lab.synth.structvis.questions import TYPES, Item, caption, questions
from derender.lab.synth.structvis.subject import LEVELS
from derender.lab.synth.structvis.subjects import SUBJECTS, persona
from derender.reason.models.base import ModelError

if TYPE_CHECKING:
    from derender.reason.models.model import Model

NO_JUDGE = "none"
STYLE_TRIES = 3  # A picture that is too long or too faint may pass in another direction or pen.
BAD_REPLIES = ("empty", "malformed", "cut_off", "context", "refused")  # these lose one attempt, and others the run
SIZED = ("python-chess", "viennarna", "rdkit")  # the renderers whose style has the picture's side
_KNOWN = {"types": tuple(SUBJECTS), "questions": TYPES, "complexity": LEVELS, "renderers": tuple(RENDERERS)}


class StructvisSettings(Settings):
    types: tuple[str, ...] = Field(
        default=(), description="The types of diagram. By default, all that can be drawn here."
    )
    renderers: tuple[str, ...] = Field(default=(), description="Those to use. By default, all that are installed.")
    questions: tuple[str, ...] = Field(default=(), description=f"By default, all of {', '.join(TYPES)}.")
    complexity: tuple[str, ...] = Field(default=LEVELS, min_length=1, description="Each sample takes one of these.")
    plain: bool = Field(default=False, description="Whether each renderer keeps to one style.")
    size: int = Field(default=0, ge=0, le=2048, description="Pixels, of chess, rna and molecule. With 0, the style's.")
    copies: int = Field(default=3, ge=1, description="How many samples may have equal code, or one perceptual hash.")
    temperature: float = Field(default=0.8, ge=0, le=2, description="Of the model that writes.")
    judge: str = Field(
        default="", description=f"A model on the server of --model, or {NO_JUDGE}. By default, --model itself."
    )
    judge_least: int = Field(default=4, ge=1, le=5, description="The lowest of the judge's marks, of 5, that passes.")

    @field_validator(*_KNOWN)
    @classmethod
    def _known(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        known = _KNOWN[info.field_name or ""]
        if unknown := [name for name in names if name not in known]:
            raise ValueError(f"{unknown[0]!r} is none of {', '.join(known)}")
        return tuple(dict.fromkeys(names))


class Structvis(Recipe[StructvisSettings]):
    summary = "Diagrams of 21 types, each drawn from its code by a real renderer, with questions."
    columns = ("code", "language", "domain", "caption", "persona", "complexity", "writer", "renderer", "style")
    uses_model = True
    settings = StructvisSettings
    small = Preset(
        12_000,
        {"types": ("chess",), "complexity": ("low",), "questions": ("qa_detail", "structural")}
        | {"plain": True, "size": 128, "validation": 0.01, "test": 0.04},
    )

    def prepare(self, settings: StructvisSettings, model: Model | None) -> StructvisSettings:
        if settings.judge not in ("", NO_JUDGE) and not model:
            raise ValueError("A judge needs --model, whose server it is on.")
        usable = {
            type: [name for name in installed(LANGUAGES[type]) if name in (settings.renderers or RENDERERS)]
            for type in settings.types or SUBJECTS
        }
        lacking = [type for type, names in usable.items() if not names]
        if lacking and (settings.types or len(lacking) == len(usable)):
            how = " && ".join(_commands(lacking)) or "Name one of its own in --set renderers"
            raise ValueError(f"No renderer here draws {', '.join(lacking)}. {how}")
        renderers = sorted({name for names in usable.values() for name in names})
        return settings.model_copy(update={"types": tuple(filter(usable.get, usable)), "renderers": tuple(renderers)})

    def warning(self, given: StructvisSettings, prepared: StructvisSettings) -> str:
        left = [type for type in SUBJECTS if type not in prepared.types and not (given.types or given.renderers)]
        return f"No renderer here draws {', '.join(left)}. --list tells how to get them." * bool(left)

    def copies(self, settings: StructvisSettings) -> int:
        return settings.copies

    def listing(self) -> str:
        lines = [f"  {'type':<11}{'language':<48}renderers"]
        for type in SUBJECTS:
            language = LANGUAGES[type]
            states = [name if name in installed(language) else f"{name} (not installed)" for name in language.renderers]
            lines.append(f"  {type:<11}{language.name:<48}{', '.join(states)}")
        how = [f"  {command}" for command in _commands(list(SUBJECTS))]
        return "\n".join(["The types of structvis:", *lines, *(["", "To install the others:", *how] if how else [])])

    def make(self, attempt: Attempt, settings: StructvisSettings) -> Sample | Dropped:
        chance, type = attempt.random(), settings.types[attempt.number % len(settings.types)]
        item = Item(type, LEVELS.index(chance.choice(settings.complexity)), persona(type, chance), "")
        try:
            if not attempt.model:
                return _sample(replace(item, code=SUBJECTS[type].write(chance, item.level)), None, settings, chance)
            try:
                item = writer.write(replace(attempt.model, temperature=settings.temperature), item, chance)
            except ValueError as error:
                return Dropped("reply", str(error), type)
            return _sample(item, attempt.model, settings, chance)
        except ModelError as error:
            if error.code not in BAD_REPLIES:
                raise
            return Dropped("reply", str(error), type)


def _commands(types: list[str]) -> list[str]:
    every = Needs()
    for language in map(LANGUAGES.__getitem__, types):
        for name in language.renderers:
            every |= needs(language, name)
    return every.commands()


def _drawn(item: Item, settings: StructvisSettings, chance: Random) -> tuple[bytes, dict[str, str]] | Dropped:
    """The picture, and the columns that say how it was drawn. Raises ValueError."""
    language = LANGUAGES[item.type]
    for _ in range(STYLE_TRIES):
        renderer = chance.choice([name for name in language.renderers if name in settings.renderers])
        style = RENDERERS[renderer].style(None if settings.plain else chance)
        if settings.size and renderer in SIZED:
            style["size"] = settings.size
        picture = Image.open(io.BytesIO(png := draw_code(language, item.code, renderer, style)))
        if fault := filters.aspect_fault(SUBJECTS[item.type], picture):
            dropped = Dropped("aspect", fault, item.type)
        elif fault := filters.blank_fault(picture):
            dropped = Dropped("blank", fault, item.type)
        else:
            return png, {"renderer": renderer, "style": json.dumps(style)}
    return dropped


def _sample(item: Item, model: Model | None, settings: StructvisSettings, chance: Random) -> Sample | Dropped:
    subject, language = SUBJECTS[item.type], LANGUAGES[item.type]
    try:
        if identify(language.name, item.code) is not language:
            raise ValueError(f"it is not {subject.noun}")
        diagram = language.parse(item.code)
        if fault := filters.size_fault(subject, diagram):  # before the drawing, which costs far more
            return Dropped("size", fault, item.type)
        drawn = _drawn(item, settings, chance)
    except Unavailable:
        raise
    except ValueError as error:
        return Dropped("renders", f"It cannot be drawn: {str(error).rstrip('.')}.", item.type)
    if isinstance(drawn, Dropped):
        return drawn
    png, drawing = drawn
    asked = questions(item, diagram, settings.questions or TYPES, chance)
    judge = replace(model, name=settings.judge or model.name) if model and settings.judge != NO_JUDGE else None
    if judge and (fault := writer.judge(judge, item, asked, settings.judge_least)):
        return Dropped("judge", fault, item.type)
    texts = {"code": item.code, "language": language.name, "domain": subject.domain, "persona": item.persona}
    texts |= {"caption": caption(item.type, diagram), "complexity": LEVELS[item.level]}
    texts |= {"writer": model.name if model else "grammar"} | drawing
    marks = {"equal_code": filters.code_mark(item.type, diagram)}
    marks["perceptual_hash"] = filters.perceptual_hash(Image.open(io.BytesIO(png)))
    return Sample(png, "code", Code(language=language.name, text=item.code), asked, item.type, texts, marks)


RECIPE = Structvis()
