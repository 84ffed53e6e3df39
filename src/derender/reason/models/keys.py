"""Which secrets go to which server. A provider's key goes only to that provider, and only over TLS."""

from __future__ import annotations

import os
from urllib.parse import SplitResult

from derender.reason.models.base import ModelError

OPENAI_VARIABLE = "OPENAI_API_KEY"
PROVIDERS = {
    "api.openai.com": OPENAI_VARIABLE,
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
}
OWN_VARIABLE = "DERENDER_API_KEY"  # for any other server
NO_KEY = "no-key"  # The SDK insists on one, and local servers ignore it.


def key_variable(url: SplitResult) -> str:
    """A provider may have a host for each region, such as eu.api.openai.com."""
    own = (variable for host, variable in PROVIDERS.items() if f".{url.hostname}".endswith(f".{host}"))
    return next(own, OWN_VARIABLE)


def key_for(url: SplitResult, given: str | None) -> str:
    """Raises ModelError."""
    variable = key_variable(url)
    key = (given or os.environ.get(variable) or "").strip()
    if variable != OWN_VARIABLE and url.scheme != "https":
        raise ModelError("settings", f"The base URL of {url.hostname} must begin with https. Nothing was sent.")
    if variable != OWN_VARIABLE and not key:
        reason = f"{url.hostname} needs a key in {variable}. For another server, give --base-url. Nothing was sent."
        raise ModelError("key", reason)
    if not (key.isascii() and key.isprintable()):
        raise ModelError("key", "The key has a character that no key has. Copy it again.")
    return key or NO_KEY


def withheld_headers(url: SplitResult) -> list[str]:
    """Those that the SDK takes from OpenAI's variables and sends to any server, unless this one is OpenAI's."""
    if key_variable(url) == OPENAI_VARIABLE:
        return []
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    return ["OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0].strip() for line in lines if ":" in line)]
