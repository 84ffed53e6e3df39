"""Any OpenAI-compatible server, through the official SDK.

The SDK retries time-outs, lost connections, 429 and 5xx, and waits as Retry-After says, for up to two minutes.
"""

from __future__ import annotations

import json
import math
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import openai
from pydantic import BaseModel, ValidationError

from derender.reason.briefing import count_tokens
from derender.reason.models.base import Call, Message, ModelError, Odds, Reply, Usage, pictures_of, text_of, user
from derender.reason.models.faults import explain
from derender.reason.models.keys import key_for, key_variable, withheld_headers
from derender.reason.models.settings import Settings

OPENAI = "https://api.openai.com/v1"
LEAST_SECRET = 8  # characters; a shorter key is a stand-in such as "ollama", and an ordinary word
CONNECT_S = 10.0
MOST_REPLY_BYTES = 4_000_000
# A picture costs at least this many tokens, and no tokeniser makes text this much dearer than our estimate.
LEAST_PICTURE_TOKENS, MOST_TOKENS_PER_ESTIMATE = 60, 1.5
# Under this share of our estimate, a server cannot have read the whole of a long prompt.
LEAST_TOKENS_PER_ESTIMATE, LONG_PROMPT_TOKENS = 0.5, 2000


class _Function(BaseModel):
    name: str
    arguments: Any = None


class _Call(BaseModel, extra="allow"):
    id: str | None = None
    function: _Function


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None


class _Piece(BaseModel):
    token: str = ""
    logprob: float = 0
    top_logprobs: list[_Piece] | None = None


class _Logprobs(BaseModel):
    content: list[_Piece] | None = None


class _Choice(BaseModel):
    logprobs: _Logprobs | None = None
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None

    def counted(self) -> Usage:
        """Gemini leaves its thinking out of `completion_tokens`, but not out of the total."""
        rest = (self.total_tokens or 0) - self.prompt_tokens if self.prompt_tokens else 0
        return Usage(input_tokens=self.prompt_tokens or 0, output_tokens=max(self.completion_tokens or 0, rest))


class _Completion(BaseModel):
    """The SDK does not check what it is sent, and compatible servers leave much out."""

    choices: list[_Choice]
    usage: _Usage | None = None


class ServerChat:
    def __init__(self, model: Settings, rivals: int = 0) -> None:
        """`rivals` is how many of the likeliest pieces each place of a reply should tell."""
        self.usage, self.notes = Usage(), list[str]()
        self._model, self._sees = model, False
        address = (model.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI).strip()
        try:
            url = urlsplit(address)
            usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise ModelError("settings", "The base URL must be an address such as http://localhost:11434/v1.")
        self._place, key = url.netloc.rpartition("@")[2], key_for(url, model.api_key)
        query = dict(parse_qsl(url.query))
        self._secrets = [s for s in (key, unquote(url.password or ""), *query.values()) if len(s) >= LEAST_SECRET]
        self._variable = key_variable(url)
        headers: dict[str, Any] = dict.fromkeys(withheld_headers(url), openai.omit)
        if any(name.lower() == "authorization" for name in headers):
            headers = {name: headers[name] for name in headers if name.lower() != "authorization"}
            headers["Authorization"] = f"Bearer {key}"
        self._client = openai.OpenAI(
            api_key=key,
            base_url=url._replace(query="", path=url.path.rstrip("/").removesuffix("/chat/completions")).geturl(),
            default_query=query,
            default_headers=headers,
            max_retries=model.retries,
            timeout=openai.Timeout(model.timeout, connect=min(CONNECT_S, model.timeout)),
        )
        self._settings: dict[str, Any] = {"temperature": model.temperature}
        self._settings |= {"max_tokens": model.max_tokens} if model.max_tokens else {}
        self._settings |= {"logprobs": True, "top_logprobs": rivals} if rivals else {}

    def close(self) -> None:
        self._client.close()

    def complete(self, messages: Sequence[Message], tools: Sequence[Message] = (), tokens: Sequence[str] = ()) -> Reply:
        completion = self._request(messages, tools, self._settings)
        if not completion.choices:
            raise ModelError("empty", "The model's reply was empty.")
        self._check_intake(messages, tools, (completion.usage and completion.usage.prompt_tokens) or 0)
        return replace(_reply(completion.choices[0]), odds=_odds(completion.choices[0]))

    def _request(self, messages: Sequence[Message], tools: Sequence[Message], settings: dict[str, Any]) -> _Completion:
        offered = {"tools": list(tools), "pictures": any(map(pictures_of, messages))}
        body: dict[str, Any] = {"model": self._model.name, "messages": list(messages), **settings}
        try:
            status, said = self._post(body | ({"tools": offered["tools"]} if tools else {}))
        finally:
            self.usage += Usage(requests=1)
        said = self._scrubbed(said)
        try:
            record = json.loads(said)
        except (ValueError, RecursionError):
            record = None
        record = record[0] if isinstance(record, list) and record else record  # as Gemini sends its errors
        # Some gateways send their errors with the status 200.
        if status != 200 or (isinstance(record, dict) and record.get("error")):
            if status == 400 and adapt(settings, said):
                return self._request(messages, tools, settings)
            pictured = bool(offered["pictures"])
            raise explain(status, cause_of(record) or said, self._variable, tools=bool(tools), pictures=pictured)
        try:
            completion = _Completion.model_validate(record)
        except ValidationError:
            raise ModelError(
                "malformed", f"What {self._place} sent is no chat completion. Is the base URL right?"
            ) from None
        self.usage += (completion.usage or _Usage()).counted()
        return completion

    def _post(self, body: dict[str, Any]) -> tuple[int, str]:
        """The SDK's exceptions hold the request and its key, so none is raised from, or even during, one of them."""
        try:
            with self._client.chat.completions.with_streaming_response.create(**body) as response:
                return 200, self._drain(response)
        except openai.APIStatusError as error:
            wait = error.response.headers.get("retry-after", "")[:40]
            if error.status_code != 429 or not wait:
                return error.status_code, error.response.text
            return 429, f"Retry-After is {wait}. {cause_of(error.body) or ''}"
        except openai.APITimeoutError:
            fault = self._late()
        except openai.APIConnectionError as error:
            cause = self._scrubbed(str(error.__cause__ or error))[:120].rstrip(".")
            fault = ModelError("connection", f"Cannot reach {self._place} ({cause}). Is the server running?")
        raise fault

    def _drain(self, response: openai.APIResponse[Any]) -> str:
        """The SDK's time-out is for each read, so a server that trickles could go on for ever."""
        data, deadline = bytearray(), time.monotonic() + self._model.timeout
        try:
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MOST_REPLY_BYTES or time.monotonic() > deadline:
                    break
        except Exception:  # Whatever the transport beneath the SDK raises, the body is broken off and will not parse.
            data.clear()
        if time.monotonic() > deadline:
            raise self._late()
        return data.decode(errors="replace")

    def _late(self) -> ModelError:
        return ModelError("timeout", f"{self._place} gave no reply in {self._model.timeout:g} s. Raise --timeout.")

    def _scrubbed(self, text: str) -> str:
        """Servers like to quote a key back."""
        for secret in self._secrets:
            text = text.replace(secret, "***").replace(json.dumps(secret)[1:-1].replace("/", "\\/"), "***")
        return text

    def _check_intake(self, messages: Sequence[Message], tools: Sequence[Message], counted: int) -> None:
        """Some servers drop pictures, or the start of a long prompt, and say nothing. Only their counts tell."""
        estimate = sum(count_tokens(text_of(message)) for message in messages)
        most = MOST_TOKENS_PER_ESTIMATE * (estimate + count_tokens(json.dumps(list(tools)))) + LEAST_PICTURE_TOKENS
        if 0 < counted < most and not self._sees and any(map(pictures_of, messages)):
            if self._refuses_pictures():
                raise ModelError("no_images", "The model takes no pictures (the server drops them without a word).")
            self._sees = True
        if estimate > LONG_PROMPT_TOKENS and 0 < counted < LEAST_TOKENS_PER_ESTIMATE * estimate:
            note = "The server counted far fewer tokens than were sent, and may have cut the prompt. Raise its context."
            self.notes += [note] * (note not in self.notes)

    def _refuses_pictures(self) -> bool:
        """Whether a one-word prompt costs the same with a picture as without."""
        import numpy as np

        from derender.pipeline.outputs import to_png

        limit = "max_completion_tokens" if "max_completion_tokens" in self._settings else "max_tokens"
        try:
            counts = [
                self._request([user("Hello", pictures)], (), {limit: 1}).usage
                for pictures in ([], [to_png(np.zeros((64, 64, 3), np.uint8))])
            ]
        except ModelError:
            return False
        without, pictured = (count and count.prompt_tokens for count in counts)
        return bool(without) and without == pictured


def adapt(settings: dict[str, Any], said: str) -> bool:
    """OpenAI's reasoning models refuse a temperature, and `max_tokens`, which is the only name that Ollama knows."""
    if "max_completion_tokens" in said and "max_tokens" in settings and "context" not in said:
        settings["max_completion_tokens"] = settings.pop("max_tokens")
        return True
    if "logprobs" in said and settings.pop("logprobs", None):
        del settings["top_logprobs"]
        return True
    return "temperature" in said and settings.pop("temperature", None) is not None


def cause_of(record: object) -> str | None:
    while isinstance(record, dict):
        record = record.get("error") or record.get("message") or record.get("detail")
    return record if isinstance(record, str) else None


def parse_completion(record: object) -> tuple[Reply, Usage]:
    """The body of a response that came by another way, as in a batch. Raises ModelError."""
    try:
        completion = _Completion.model_validate(record)
    except ValidationError:
        raise ModelError("malformed", "This is no chat completion.") from None
    usage = Usage(requests=1) + (completion.usage or _Usage()).counted()
    return _reply(completion.choices[0]) if completion.choices else Reply(""), usage


def _odds(choice: _Choice) -> Odds:
    pieces = (choice.logprobs and choice.logprobs.content) or ()
    return tuple((one.token, {r.token: math.exp(min(0, r.logprob)) for r in one.top_logprobs or ()}) for one in pieces)


def _reply(choice: _Choice) -> Reply:
    message = choice.message
    if message.refusal or (choice.finish_reason or "").startswith(("content_filter", "refusal")):
        raise ModelError("refused", f"The model refused: {(message.refusal or 'a content filter stopped it.')[:300]}")
    if choice.finish_reason == "error":
        raise ModelError("malformed", "The server broke off its reply with an error.")
    parts = message.content if isinstance(message.content, list) else [{"text": message.content}]
    text = "".join(str(part["text"]) for part in parts if isinstance(part.get("text"), str))
    calls, echoes = [], []
    for k, call in enumerate(message.tool_calls or ()):
        arguments = call.function.arguments
        try:
            arguments = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
        except (ValueError, RecursionError):
            arguments = None
        calls.append(Call(call.id or f"call_{k}", call.function.name, arguments))
        # Gemini wants its signatures back, and many servers fail on arguments that are not JSON.
        function = {
            "name": call.function.name,
            "arguments": json.dumps(arguments if isinstance(arguments, dict) else {}),
        }
        kept = {name: value for name, value in (call.model_extra or {}).items() if name == "extra_content"}
        echoes.append(kept | {"id": calls[-1].id, "type": "function", "function": function})
    return Reply(text, tuple(calls), choice.finish_reason == "length", {"tool_calls": echoes} if echoes else {})
