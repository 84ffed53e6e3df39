"""The layouts by name, and a set opened from a folder, an archive or the Hugging Face hub."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from derender.lab.bench.sets import documents, geometry, grids, scenes
from derender.lab.bench.sets.files import Copy, Entry, spellings
from derender.lab.cases import Case, Question, load_cases
from derender.pipeline.stored import validate
from derender.sources.limits import InputError, blaming

HUB = "hf:"
MOST_UNPACKED_BYTES = 50 * 10**9


class Layout(NamedTuple):
    load: Callable[[Copy], Iterator[Entry]]
    split: str  # by default
    expects: str  # for a user whose folder has none of it
    repository: str = ""  # on the hub
    files: str = "*SPLIT*.parquet"  # those of it to download


LAYOUTS = {
    "vdlm": Layout(scenes.vdlm, "test", "downstream_tasks/TASK.json", "mikewang/VDLM-raw", "downstream_tasks.zip"),
    "nlvr": Layout(scenes.nlvr, "dev", "SPLIT/SPLIT.json"),
    "shapeworld": Layout(scenes.shapeworld, "test", "agreement.txt"),
    "vgbench": Layout(scenes.vgbench, "svg", "data/SPLIT/final_dataset_TYPE.json"),
    "blindtest": Layout(scenes.blindtest, "valid", "SPLIT-*.parquet", "XAI/vlmsareblind"),
    "chartqa": Layout(documents.chartqa, "test", "SPLIT_human.json or SPLIT-*.parquet", "HuggingFaceM4/ChartQA"),
    "charxiv": Layout(documents.charxiv, "val", "reasoning_SPLIT.json or SPLIT.parquet", "princeton-nlp/CharXiv"),
    "docvqa": Layout(
        documents.docvqa, "val", "SPLIT_v1.0_withQT.json or SPLIT-*.parquet", "lmms-lab/DocVQA", "DocVQA/SPLIT*"
    ),
    "infovqa": Layout(
        documents.infovqa,
        "val",
        "infographicsVQA_SPLIT_v1.0_withQT.json or SPLIT-*.parquet",
        "lmms-lab/DocVQA",
        "InfographicVQA/SPLIT*",
    ),
    "geometry3k": Layout(geometry.geometry3k, "test", "SPLIT/N/data.json or SPLIT-*.parquet", "hiyouga/geometry3k"),
    "geoqa": Layout(geometry.geoqa, "test", "SPLIT.pk or SPLIT/N.json"),
    "geoqa+": Layout(geometry.geoqa, "test", "SPLIT.pk or SPLIT/N.json"),
    "wemath": Layout(geometry.wemath, "testmini", "SPLIT.json or SPLIT-*.parquet", "We-Math/We-Math"),
    "conceptarc": Layout(grids.conceptarc, "test", "corpus/CONCEPT/CONCEPT1.json"),
    "arc": Layout(grids.arc, "evaluation", "SPLIT/TASK.json or arc-agi_SPLIT_challenges.json"),
}


class Opened(NamedTuple):
    folder: Path  # that the cases' paths are from
    cases: list[Case]
    left_out: list[str]


def open_set(source: str, name: str | None, split: str | None, work: Path) -> Opened:
    """`name` is a layout, or None for our own. What must be unpacked or drawn goes under `work`.

    Raises InputError for a fault of the set, and ValueError for one of the arguments.
    """
    layout = _layout(name)
    if split and not re.fullmatch(r"[\w-]+", split):
        raise ValueError(f"{split!r} is no name of a split.")
    split = split or (layout and layout.split)
    root = _downloaded(source.removeprefix(HUB), name, split or "") if source.startswith(HUB) else Path(source)
    root = _unpacked(root, work) if root.is_file() and root.suffix.lower() == ".zip" else root
    if layout is None:
        cases = [case for case in load_cases(root) if not split or Path(case.image).parts[0] in spellings(split)]
        if not cases:
            raise InputError("empty", f"No case has its picture in the folder {split}.", source)
        return Opened(root, cases, [])
    if not root.is_dir():
        raise InputError("missing", "No such folder.", source)
    copy = Copy(root.absolute(), split or "", work.absolute() / "pictures")
    if not (cases := _merged(layout.load(copy))):
        wanted = f"There is no {layout.expects.replace('SPLIT', copy.split)} with a question in it."
        raise InputError("empty", copy.left_out[0] if copy.left_out else wanted, source)
    return Opened(copy.root, cases, copy.left_out)


def _layout(name: str | None) -> Layout | None:
    if name is not None and name not in LAYOUTS:
        raise ValueError(f"{name!r} is no layout. The layouts are: {', '.join(LAYOUTS)}.")
    return LAYOUTS[name] if name else None


def _merged(entries: Iterator[Entry]) -> list[Case]:
    cases, questions = dict[str, Case](), dict[str, list[Question]]()
    for row, record in entries:
        with blaming(row.place):
            case = validate(Case, record, "case")
            if cases.setdefault(case.id, case).image != case.image:
                raise InputError("invalid", f"The id {case.id!r} is used for two pictures.")
        questions.setdefault(case.id, []).extend(case.questions)
    return [case.model_copy(update={"questions": tuple(questions[name])}) for name, case in cases.items()]


def _downloaded(repository: str, name: str | None, split: str) -> Path:
    """With no repository, the set's usual one. Of that only the split is fetched, into the hub's own cache."""
    layout = _layout(name)
    if not (repository := repository or (layout.repository if layout else "")):
        raise ValueError(f"No copy on the hub is known for this layout. Give a folder, or {HUB}ORG/NAME.")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        hub: Any = import_module("huggingface_hub")
    except ImportError:
        raise ValueError("The hub needs the bench extra: pip install '.[bench]'.") from None
    own = layout.files if layout and repository == layout.repository else "*"
    patterns = [own.replace("SPLIT", spelt) for spelt in spellings(split)]
    try:
        root = Path(hub.snapshot_download(repository, repo_type="dataset", allow_patterns=patterns))
    except Exception as error:  # Those of its HTTP client share no base with its own.
        reason = f"It cannot be downloaded: {' '.join(str(error).split())[:300]}"
        raise InputError("unreadable", reason, HUB + repository) from None
    return root / own if own.endswith(".zip") else root


def _unpacked(archive: Path, work: Path) -> Path:
    with blaming(str(archive)), archive.open("rb") as file:
        folder = work / "unpacked" / hashlib.file_digest(file, "sha256").hexdigest()[:24]
    if not folder.is_dir():
        draft = folder.with_suffix(".part")
        try:
            with zipfile.ZipFile(archive) as members:
                if sum(one.file_size for one in members.infolist()) > MOST_UNPACKED_BYTES:
                    raise InputError("too_large", "It holds over 50 GB. Unpack it yourself.", str(archive))
                draft.mkdir(parents=True, exist_ok=True)
                members.extractall(draft)
            draft.rename(folder)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise InputError("invalid", f"This cannot be unpacked: {error}.", str(archive)) from None
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    inside = [path for path in folder.iterdir() if path.name != "__MACOSX"]
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else folder
