"""A recipe for the tests of the frame: grey squares, of which there are few, so that duplicates are soon met."""

import io
import os

from PIL import Image

from derender.kinds.code.structure import Code
from derender.lab.cases import Question
from derender.lab.synth.recipe import Dropped, Recipe, Sample, Settings


class ToySettings(Settings):
    shades: int = 200
    crash_at: int = -1
    words: tuple[str, ...] = ()


class Toy(Recipe):
    summary = "Grey squares."
    columns = ("note",)
    settings = ToySettings

    def make(self, attempt, settings):
        if attempt.number == settings.crash_at:
            os._exit(1)
        if attempt.number % 5 == 4:
            return Dropped("fifth", "Every fifth is dropped.")
        shade, picture = attempt.random().randrange(settings.shades), io.BytesIO()
        Image.new("L", (8, 8), shade).save(picture, "PNG")
        questions = (Question(question="Which shade?", answer=str(shade)),) * (shade % 2)
        texts = {"note": "odd\u2028é"} if shade % 2 else {}
        truth = Code(language="shade", text=str(shade))
        return Sample(picture.getvalue(), "code", truth, questions, "grey", texts, {"shade": str(shade)})


RECIPE = Toy()
