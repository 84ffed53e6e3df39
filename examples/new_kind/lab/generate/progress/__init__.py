"""Pictures with their truth, drawn by a renderer that shares no code with the reader."""

import io
import random
from collections.abc import Iterator

from derender.kinds.progress.kind import Progress
from PIL import Image

from derender.lab.generate.samples import Sample


def samples(seeds: range) -> Iterator[Sample]:
    for seed in seeds:
        percent, image, file = random.Random(seed).randint(10, 90), Image.new("RGB", (340, 60), "white"), io.BytesIO()
        image.paste("silver", (20, 20, 320, 40))
        image.paste("green", (20, 20, 20 + 3 * percent, 40))
        image.save(file, "PNG")
        yield Sample(f"bar-{seed}", "plain", file.getvalue(), Progress(share=percent / 100))
