"""Requests out and replies in, as the files of OpenAI's Batch API."""

from __future__ import annotations

import json
import threading
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

from derender.lab.bench.cache import Cache
from derender.lab.bench.replies import keep_error, keep_reply
from derender.lab.bench.sets.files import json_lines
from derender.reason.models.base import Message, ModelError, pictures_of
from derender.reason.models.faults import explain
from derender.reason.models.model import Model
from derender.reason.models.server import adapt, cause_of, parse_completion
from derender.sources.limits import InputError, blaming

# The API's limits for one file.
MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000
# No later batch would mend these.
KEPT_FAULTS = ("context", "no_tools", "no_images")


class Outbox:
    """`requests-001.jsonl` and on: every request that lacks a reply, once. They replace those of the last run."""

    def __init__(self, folder: Path, cache: Cache) -> None:
        self._folder, self._cache, self._lock = folder, cache, threading.Lock()
        self.keys, self.paths = set[str](), list[Path]()
        self._file: BinaryIO | None = None
        self._held = 0
        for old in folder.glob("requests-[0-9][0-9][0-9].jsonl"):
            old.unlink()

    def post(self, key: str, model: Model, messages: Sequence[Message], tools: Sequence[Message]) -> None:
        settings: dict[str, Any] = {"temperature": model.temperature}
        settings |= {"max_tokens": model.max_tokens} if model.max_tokens else {}
        for said in self._cache.get("objections", model.name) or ():
            adapt(settings, said)
        body = {"model": model.name, "messages": list(messages), **settings, **({"tools": tools} if tools else {})}
        line = json.dumps({"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": body}) + "\n"
        asked = {"model": model.name, "settings": settings, "tools": bool(tools)}
        self._cache.put("asked", key, asked | {"pictures": any(map(pictures_of, messages))})
        with self._lock:
            if key not in self.keys:
                self.keys.add(key)
                self._with_room(len(line)).write(line.encode())

    def _with_room(self, size: int) -> BinaryIO:
        if self._file is None or self._held >= MOST_REQUESTS or self._file.tell() + size > MOST_BYTES:
            self.close()
            self.paths.append(self._folder / f"requests-{len(self.paths) + 1:03}.jsonl")
            self._file, self._held = self.paths[-1].open("wb"), 0
        self._held += 1
        return self._file

    def close(self) -> None:
        if self._file:
            self._file.close()


def take_replies(path: Path, cache: Cache) -> str:
    """Keep what a batch's output or error file holds, and say what that was. Raises InputError."""
    counts, first_fault = Counter[str](), ""
    for place, record in json_lines(path):
        with blaming(place):
            key = record.get("custom_id")
            if not isinstance(key, str) or not {"response", "error"} & record.keys():
                raise InputError("invalid", "A batch's reply has a custom_id, and a response or an error.")
            if (asked := cache.get("asked", key.encode(errors="replace").decode())) is None:
                raise InputError("invalid", "No run with this --output asked for this custom_id.")
        try:
            counts[_take(cache, key, asked, record)] += 1
        except ModelError as error:
            counts["failed, to be asked again"] += 1
            first_fault = first_fault or f" The first to fail, at {place}: {error}"
    return f"{path}: {', '.join(f'{count} {what}' for what, count in counts.items()) or 'no replies'}.{first_fault}"


def _take(cache: Cache, key: str, asked: dict[str, Any], record: dict[str, Any]) -> str:
    """Raises ModelError for a request that is worth asking again."""
    response = record["response"] if isinstance(record.get("response"), dict) else {}
    status = response.get("status_code", 200 if response else 500)
    try:
        if status != 200 or record.get("error"):
            said = cause_of(response.get("body")) or cause_of(record.get("error")) or ""
            objections = cache.get("objections", asked["model"]) or []
            if status == 400 and said not in objections and adapt(dict(asked["settings"]), said):
                cache.put("objections", asked["model"], [*objections, said])
            raise explain(
                status if type(status) is int else 500, said, tools=asked["tools"], pictures=asked["pictures"]
            )
        reply, usage = parse_completion(response.get("body"))
    except ModelError as error:
        if error.code not in (*KEPT_FAULTS, "refused") or "reply" in (cache.get("reply", key) or {}):
            raise
        keep_error(cache, key, error)
        return "refused"
    keep_reply(cache, key, reply, usage)
    return "cut off" if reply.cut_off else "answered"
