"""What a server's refusal of a request means. Servers agree on neither status nor code, so their words decide."""

from __future__ import annotations

import re

from derender.reason.models.base import ModelError

LONGEST_QUOTE = 300
_CONTEXT = re.compile(
    r"context[ _-]?(?:length|size|window)|maximum (?:context|model len)|max.model.len|prompt is too long|"
    r"too many tokens"
    r"|input token count|exceeds the maximum number of tokens|reduce the length|request too large",
    re.IGNORECASE,
)
_UNABLE = (
    r"not (?:\w+ ){0,2}(?:support|enabled|allowed|available)|n't support|unsupported|only supported|"
    r"requires --|unrecognized"
)
_BAD_KEY = re.compile(r"api.key.(?:not valid|invalid|expired)|(?:valid|incorrect) api.key", re.IGNORECASE)
_TOOLS = re.compile(r"\btool|function.call", re.IGNORECASE)
_IMAGES = re.compile(r"image|vision|multi-?modal", re.IGNORECASE)
_NO_EYES = re.compile(
    r"not a multi-?modal|at most 0 image|missing data required for image|no endpoints found", re.IGNORECASE
)


def explain(status: int, said: str, variable: str = "", *, tools: bool, pictures: bool) -> ModelError:
    """`said` has had its secrets taken out, and `variable` is where this server's key is looked for.

    `tools` and `pictures` are whether the request had any.
    """
    quote = f"(HTTP {status}: {' '.join(said.split())[:LONGEST_QUOTE] or 'no message'})"
    unable = re.search(_UNABLE, said, re.IGNORECASE)
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(said)):
        where = f" Its key belongs in {variable}." if variable else ""
        return ModelError("key", f"The server did not accept the key {quote}.{where}")
    if status == 429:
        return ModelError("rate_limit", f"The server's rate limit or quota is reached {quote}.")
    if status == 413 or _CONTEXT.search(said):
        return ModelError("context", f"The prompt is too long for the model {quote}.")
    if pictures and _IMAGES.search(said) and (unable or _NO_EYES.search(said)):
        return ModelError("no_images", f"The model takes no pictures {quote}.")
    if tools and _TOOLS.search(said) and (unable or _NO_EYES.search(said)):
        return ModelError("no_tools", f"The server takes no tools {quote}.")
    if status == 404:
        return ModelError("not_found", f"The server has no such model, or its address lacks the /v1 {quote}.")
    return ModelError("server", f"The server {'failed' if status >= 500 else 'rejected the request'} {quote}.")
