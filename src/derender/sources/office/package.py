"""The archive of an Office file, and the links between its parts."""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Mapping
from typing import BinaryIO
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from derender.sources.limits import MOST_BYTES, InputError
from derender.sources.markup import MOST_XML_BYTES, parse_xml

MOST_MEMBERS = 20_000
# No real part is both this large and packed this tightly. XML packs to a fiftieth.
BOMB_BYTES, BOMB_RATIO = 20_000_000, 300


class Package:
    def __init__(self, file: BinaryIO) -> None:
        try:
            self._zip = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise InputError("damaged", "The document is cut off or damaged.") from None
        members = self._zip.infolist()
        self._left = 2 * MOST_BYTES  # a part may be shown many times
        packed = any(m.file_size > max(BOMB_BYTES, BOMB_RATIO * m.compress_size) for m in members)
        if packed or len(members) > MOST_MEMBERS or sum(member.file_size for member in members) > MOST_BYTES:
            message = f"The archive unpacks past the limit of {MOST_BYTES // 10**6} MB, {MOST_MEMBERS:,} parts"
            raise InputError("too_large", f"{message}, or {BOMB_RATIO} times a large part's size.")
        self._members = {member.filename.casefold(): member for member in members if member.filename}

    def read(self, name: str) -> bytes:
        if (member := self._members.get(name.casefold())) is None:
            raise InputError("damaged", f"The document lacks its part {name}.")
        self._left -= member.file_size
        if member.file_size > MOST_XML_BYTES or self._left < 0:
            raise InputError("too_large", f"The part {name} is past the limit of {MOST_XML_BYTES // 10**6} MB.")
        return self._unpacked(member)

    def _unpacked(self, member: zipfile.ZipInfo) -> bytes:
        if member.flag_bits & 1:
            raise InputError("encrypted", "The document needs a password. Save a copy without one.")
        # Office allows no other methods, and zipfile does not bound the memory that they take.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("damaged", f"The document's part {member.filename} is not compressed as Office's are.")
        try:
            with self._zip.open(member) as part:
                return part.read(member.file_size)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
            raise InputError("damaged", f"The document's part {member.filename} is damaged.") from None

    def with_parts(self, parts: Mapping[str, bytes]) -> bytes:
        """A copy of the archive in which those parts are replaced."""
        replaced = {name.casefold(): data for name, data in parts.items()}
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as archive:
            for name, member in self._members.items():
                archive.writestr(member.filename, replaced.get(name) or self._unpacked(member))
        return copy.getvalue()

    def xml(self, name: str) -> Element:
        return parse_xml(self.read(name), "document")

    def links(self, name: str) -> dict[str, str]:
        """The parts that a part refers to, by id. Links to other files and to addresses are left out."""
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{base}.rels")
        links = self.xml(listing) if listing.casefold() in self._members else Element("")
        return {
            link.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", ""))))[1:]
            for link in links
            if link.get("TargetMode") != "External"
        }

    @staticmethod
    def is_named(part: str, stem: str) -> bool:
        """As styles.xml and styles2.xml are `styles`."""
        return bool(re.fullmatch(rf"{stem}\d*\.xml", posixpath.basename(part)))

    def linked(self, links: Mapping[str, str], stem: str) -> Element:
        """The first of those parts that is so named. It is empty if there is none."""
        names = (part for part in links.values() if self.is_named(part, stem) and part.casefold() in self._members)
        return next(map(self.xml, names), Element(""))

    def main(self) -> tuple[str, Element]:
        for name in self.links("").values():
            if posixpath.basename(name).startswith(("document", "presentation", "workbook")) and name.endswith(".xml"):
                return name, self.xml(name)
        raise InputError("not_a_picture", "This is a ZIP archive, and no DOCX, PPTX or XLSX file.")
