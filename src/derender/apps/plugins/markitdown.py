"""A markitdown plug-in. Its own converters write the text that shows, and each figure's reading is put in its place."""

from __future__ import annotations

import base64
import io
import re
from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

from markitdown import DocumentConverter, DocumentConverterResult, MarkItDown, MissingDependencyException, StreamInfo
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


class _Document(_Reader):
    def convert(self, file_stream: BinaryIO, stream_info: StreamInfo, **options: Any) -> DocumentConverterResult:
        """Raising would hand the file on to markitdown's own converter, which gives hidden text too."""
        from derender.kinds.chart.formats.text import plain
        from derender.sources.limits import InputError

        try:
            return self._converted(file_stream.read(), stream_info, options)
        except InputError as error:
            reason = error.reason
        except MissingDependencyException:  # Its own converter lacks the same.
            raise
        except Exception as error:  # Parsers of damaged files raise errors of any type.
            reason = f"{type(error).__name__}: {error}"
        return DocumentConverterResult(f"**Not converted:** {plain(reason)}")

    @abstractmethod
    def _converted(self, data: bytes, stream_info: StreamInfo, options: dict[str, Any]) -> DocumentConverterResult: ...


class Pdf(_Document):
    """A word is written over each figure, in a copy, and is found again in what markitdown makes of that."""

    def accepts(self, file_stream: BinaryIO, stream_info: StreamInfo, **options: Any) -> bool:
        return PdfConverter().accepts(file_stream, stream_info, **options)

    def _converted(self, data: bytes, stream_info: StreamInfo, options: dict[str, Any]) -> DocumentConverterResult:
        from derender.sources.pdf.redaction import without_hidden_text
        from derender.sources.pdf.stamps import Stamp, stamped

        shown, figures = without_hidden_text(data), dict[str, list["Reading"]]()
        for reading in self._readings(data):
            word = f"derender{reading.sha256[:8]}p{reading.page}f{reading.figure}x"
            figures.setdefault(word, []).append(reading)
        stamps = [
            Stamp(word, one.page or 1, *((one.box[k] + one.box[k + 2]) / 2 / one.size[k] for k in (0, 1)))
            for word, (one, *_) in figures.items()
        ]
        result = PdfConverter().convert(io.BytesIO(stamped(shown, stamps)), stream_info, **options)
        if not all(word in result.markdown for word in figures):  # A word was broken up, and its pieces would stay.
            whole = [stamp for stamp in stamps if stamp.word in result.markdown]
            result = PdfConverter().convert(io.BytesIO(stamped(shown, whole)), stream_info, **options)
        result.markdown = _placed(result.markdown, {word: _passages(own) for word, own in figures.items()})
        return result


class Office(_Document):
    def __init__(self, partial: bool, converter: type[DocumentConverter]) -> None:
        super().__init__(partial)
        self._converter = converter()

    def accepts(self, file_stream: BinaryIO, stream_info: StreamInfo, **options: Any) -> bool:
        return self._converter.accepts(file_stream, stream_info, **options)

    def _converted(self, data: bytes, stream_info: StreamInfo, options: dict[str, Any]) -> DocumentConverterResult:
        from derender.apps.plugins.office import OfficeFigures, file_digest
        from derender.sources.office.redaction import without_hidden

        marked: dict[str, tuple[int | None, int]] = {}
        start = f"derender{file_digest(data).hex()[:8]}"

        def marker(page: int | None, figure: int) -> str:
            marked[word := f"{start}p{page}f{figure}x"] = page, figure
            return word

        def is_written(one: Reading) -> bool:
            """markitdown writes the tables that are left in the document."""
            return one.embedded == "office" and one.kind == "table" and (one.page, one.figure) not in marked.values()

        shown = io.BytesIO(without_hidden(data, marker))
        result = self._converter.convert(shown, stream_info, **options | {"keep_data_uris": True})
        figures = OfficeFigures(data, (one for one in self._readings(data) if not is_written(one)))
        passages = {word: _passages(figures.take_numbered(*place)) for word, place in marked.items()}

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
