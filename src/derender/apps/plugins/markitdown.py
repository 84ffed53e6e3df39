"""A markitdown plug-in. Its own converters still write the text, and each figure's reading is put in its place."""

from __future__ import annotations

import base64
import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

from markitdown import DocumentConverter, DocumentConverterResult, MarkItDown, StreamInfo
from markitdown.converters import DocxConverter, PdfConverter, PptxConverter

import derender

if TYPE_CHECKING:
    from derender.pipeline.reading import Reading

__plugin_interface_version__ = 1

BEFORE_BUILT_INS = -1.0
_INLINE = re.compile(
    r'!\[(?P<alt>[^\n]{0,2000}?)\]\((?P<head>data:[\w/+.-]*;base64),(?P<data>[\w+/=]*)(?: "[^\n]*?")?\)'
)


def register_converters(markitdown: MarkItDown, **options: Any) -> None:
    """With `derender_partial=False`, readings that are not checked are left out, and not only marked."""
    partial = bool(options.get("derender_partial", True))
    converters = [Pictures(partial), Pdf(partial), Office(partial, DocxConverter), Office(partial, PptxConverter)]
    for converter in converters:
        markitdown.register_converter(converter, priority=BEFORE_BUILT_INS)


class _Reader(DocumentConverter):
    def __init__(self, partial: bool) -> None:
        self._partial = partial

    def _readings(self, data: bytes) -> list[Reading]:
        from derender.apps.plugins.passages import is_wanted

        return [reading for reading in derender.read_all(data) if is_wanted(reading, self._partial)]


def _passages(readings: Sequence[Reading]) -> str:
    from derender.apps.plugins.passages import passage

    return "\n\n".join(map(passage, readings))


class Pictures(_Reader):
    def accepts(self, file_stream: BinaryIO, stream_info: StreamInfo, **options: Any) -> bool:
        from derender.sources.inputs import PICTURE_ENDINGS

        ending, type = (stream_info.extension or "").lower(), stream_info.mimetype or ""
        return ending in PICTURE_ENDINGS or type.startswith("image/")

    def convert(self, file_stream: BinaryIO, stream_info: StreamInfo, **options: Any) -> DocumentConverterResult:
        """Raising hands the picture on to the next converter."""
        if not (readings := self._readings(file_stream.read())):
            raise ValueError("derender found no chart or diagram in the picture.")
        return DocumentConverterResult(_passages(readings))


class Pdf(_Reader):
    """A word is written over each figure, in a copy, and is found again in what markitdown makes of that."""

    def accepts(self, file_stream: BinaryIO, stream_info: StreamInfo, **options: Any) -> bool:
        return PdfConverter().accepts(file_stream, stream_info, **options)

    def convert(self, file_stream: BinaryIO, stream_info: StreamInfo, **options: Any) -> DocumentConverterResult:
        from derender.sources.pdf.stamps import Stamp, stamped

        data, figures = file_stream.read(), dict[str, list["Reading"]]()
        for reading in self._readings(data):
            word = f"derender{reading.sha256[:8]}p{reading.page}f{reading.figure}x"
            figures.setdefault(word, []).append(reading)
        stamps = [
            Stamp(word, one.page or 1, *((one.box[k] + one.box[k + 2]) / 2 / one.size[k] for k in (0, 1)))
            for word, (one, *_) in figures.items()
        ]
        result = PdfConverter().convert(io.BytesIO(stamped(data, stamps) if stamps else data), stream_info, **options)
        if not all(word in result.markdown for word in figures):  # A word was broken up, and its pieces would stay.
            whole = [stamp for stamp in stamps if stamp.word in result.markdown]
            result = PdfConverter().convert(io.BytesIO(stamped(data, whole) if whole else data), stream_info, **options)
        result.markdown = _placed(result.markdown, {word: _passages(own) for word, own in figures.items()})
        return result


class Office(_Reader):
    def __init__(self, partial: bool, converter: type[DocumentConverter]) -> None:
        super().__init__(partial)
        self._converter = converter()

    def accepts(self, file_stream: BinaryIO, stream_info: StreamInfo, **options: Any) -> bool:
        return self._converter.accepts(file_stream, stream_info, **options)

    def convert(self, file_stream: BinaryIO, stream_info: StreamInfo, **options: Any) -> DocumentConverterResult:
        from derender.apps.plugins.office import OfficeFigures, file_digest

        data, passages = file_stream.read(), dict[str, str]()
        result = self._converter.convert(io.BytesIO(data), stream_info, **options | {"keep_data_uris": True})
        # markitdown has written a document's own tables, and those of a slide's charts that it knows.
        known = isinstance(self._converter, PptxConverter) and "[unsupported chart]" not in result.markdown
        written = ("table", "chart") if known else ("table",)
        readings = (one for one in self._readings(data) if one.embedded != "office" or one.kind not in written)
        figures = OfficeFigures(data, readings)

        def shortened(found: re.Match[str]) -> str:
            readings, word = figures.take(file_digest(base64.b64decode(found["data"]))), f"\0{len(passages)}\0"
            passages[word] = _passages(readings)
            return (found[0] if options.get("keep_data_uris") else f"![{found['alt']}]({found['head']}...)") + word

        markdown = _INLINE.sub(shortened, result.markdown)
        result.markdown = _placed(markdown, passages | {"\0rest\0": _passages(figures.rest())})
        return result


def _placed(markdown: str, passages: dict[str, str]) -> str:
    """Each passage after the line that holds its word, or after the table that this is a row of."""
    if not passages:
        return markdown
    words, left = re.compile("|".join(map(re.escape, passages))), dict(passages)
    lines: list[str] = []
    waiting: list[str] = []
    for line in [*markdown.split("\n"), ""]:
        if not line.startswith("|"):
            lines, waiting = lines + waiting if waiting else lines, []
        waiting += [f"\n{text}\n" for word in words.findall(line) if (text := left.pop(word, ""))]
        lines.append(words.sub("", line))
    return "\n".join([*lines, *(f"{text}\n" for text in left.values() if text)])
