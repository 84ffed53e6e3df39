"""A model behind the cache. A run resumes by going through its conversations again, on the replies that it has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from derender.lab.bench.cache import Cache, key_of
from derender.reason.models.base import Call, Chat, Message, ModelError, Reply, Usage
from derender.reason.models.model import Model

AWAITED = "awaited"
# These are the model's own doing, and would come again. Any other fault is tried anew by the next run.
LASTING = ("refused", "no_tools")
# After one of these, no question would fare better, or the condition would not be the one that it is called.
FATAL = ("key", "not_found", "settings", "connection", "rate_limit", "no_images")
# The caller mends these by another request.
MENDABLE = ("no_tools", "context", "empty", "malformed", "refused")

Post = Callable[[str, Model, Sequence[Message], Sequence[Message]], None]


def keep_reply(cache: Cache, key: str, reply: Reply, usage: Usage) -> None:
    cache.put("reply", key, {"reply": asdict(reply), "usage": usage.model_dump()})


def keep_error(cache: Cache, key: str, error: ModelError) -> None:
    cache.put("reply", key, {"error": [error.code, error.reason]})


class CachedChat:
    """A `Chat` for one trial. With `post`, a request that has no reply yet goes there, and nothing is contacted."""

    def __init__(self, model: Model, cache: Cache, post: Post | None = None) -> None:
        self.model, self._cache, self._post = model, cache, post
        self.usage, self.notes = Usage(), list[str]()
        self.replies: list[Reply] = []
        self.fault: ModelError | None = None  # Agents and repairs go on without a reply, and a trial must not.
        self._sent = Counter[str]()
        self._chat: Chat | None = None
        # A folder that is trained further keeps its name.
        self._name = f"{model.name} {card.made}" if (card := model._card()) else model.name

    def complete(self, messages: Sequence[Message], tools: Sequence[Message] = (), tokens: Sequence[str] = ()) -> Reply:
        if self.fault:
            raise self.fault
        request = key_of(self._name, float(self.model.temperature), self.model.max_tokens, messages, tools)
        self._sent[request] += 1
        key = key_of(request, self._sent[request])  # A request that is sent again wants another reply.
        try:
            kept = self._cache.get("reply", key) or self._fetch(key, messages, tools, tokens)
            if "error" in kept:
                raise ModelError(*kept["error"])
        except ModelError as error:
            self.fault = None if error.code in MENDABLE else error
            raise
        self.usage += Usage(**kept["usage"])
        self.replies.append(Reply(**kept["reply"] | {"calls": tuple(Call(**one) for one in kept["reply"]["calls"])}))
        return self.replies[-1]

    def _fetch(self, key: str, messages: Sequence[Message], tools: Sequence[Message], tokens: Sequence[str]) -> Any:
        if self._post:
            self._post(key, self.model, messages, tools)
            raise ModelError(AWAITED, "The reply is awaited.")
        self._chat = self._chat or self.model._connect()
        self._chat.usage, self._chat.notes = Usage(), self.notes
        try:
            keep_reply(self._cache, key, self._chat.complete(messages, tools, tokens), self._chat.usage)
        except ModelError as error:
            if error.code not in LASTING:
                raise
            keep_error(self._cache, key, error)
        return self._cache.get("reply", key)

    def close(self) -> None:
        if self._chat:
            self._chat.close()
        self._chat = None

    def as_model(self) -> Model:
        """For the agents, which take a model and make their own connection."""
        return _OnLine(**{one.name: getattr(self.model, one.name) for one in fields(Model)}, line=self)


@dataclass(frozen=True)
class _OnLine(Model):
    line: CachedChat = field(kw_only=True)

    def _connect(self) -> Chat:
        return self.line
