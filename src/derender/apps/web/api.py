"""The routes. Nothing that a client sends is opened or drawn in this process: workers do that."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

import derender
from derender.apps.web import editing, jobs, messages, questions, wording
from derender.apps.web.guard import API, Guard, Refusal
from derender.apps.web.uploads import MOST_BYTES, Uploads
from derender.apps.web.work import Work
from derender.kinds.chart.edits import AddSeries
from derender.kinds.registry import READ_KINDS
from derender.reason.models.model import Model

STATIC = Path(__file__).with_name("static")
BYTES: dict[str, Any] = {"schema": {"type": "string", "format": "binary"}}


@dataclass(frozen=True)
class Settings:
    jobs: int = 1
    time_limit: float = 120
    token: str = field(default="", repr=False)
    model: Model | None = None


def routes(settings: Settings, work: Work, uploads: Uploads) -> APIRouter:
    api = APIRouter(prefix=API, responses={"4XX": {"model": messages.Trouble}, "5XX": {"model": messages.Trouble}})

    @api.get("/about")
    async def about() -> messages.About:
        kinds, model = tuple(READ_KINDS), settings.model.name if settings.model else None
        return messages.About(version=derender.__version__, kinds=kinds, model=model, most_bytes=MOST_BYTES)

    @api.post("/files", status_code=201, openapi_extra={"requestBody": {"content": {"*/*": BYTES}, "required": True}})
    async def upload(request: Request) -> messages.Upload:
        """Keep a picture or a document. The body is the file itself."""
        name, path = uploads.new(int(request.headers.get("content-length", 0)))
        try:
            async with await anyio.open_file(path, "wb") as file:
                async for block in request.stream():
                    await file.write(block)
            return messages.Upload(file=name, pages=tuple(await work.reading.do(partial(jobs.pages_of, path))))
        except (Refusal, ClientDisconnect):
            uploads.remove(name)
            raise

    @api.delete("/files/{file}", status_code=204)
    async def remove(file: str) -> None:
        uploads.remove(file)

    @api.post("/read")
    async def read(asked: messages.ReadRequest) -> messages.Figures:
        """Read the figures of a file or of one page, under some hints."""
        return messages.Figures(
            figures=tuple(await work.reading.do(partial(jobs.read, uploads.path(asked.file), asked)))
        )

    @api.post("/image", response_class=Response, responses={200: {"content": {"image/png": BYTES}}})
    async def image(asked: messages.ImageRequest) -> Response:
        """A figure's picture, its redraw, or where the two differ."""
        (png,) = await work.reading.do(partial(jobs.image, uploads.path(asked.file), asked))
        return Response(png, media_type="image/png")

    @api.post("/page", response_class=Response, responses={200: {"content": {"image/png": BYTES}}})
    async def page(asked: messages.PageRequest) -> Response:
        """A whole page or picture. For a PDF, the header `dpi` has its pixels to an inch."""
        ((png, dpi),) = await work.reading.do(partial(jobs.page, uploads.path(asked.file), asked))
        return Response(png, media_type="image/png", headers={"dpi": str(dpi)} if dpi else None)

    @api.post("/correct")
    async def correct(asked: messages.CorrectRequest) -> messages.Corrected:
        """Apply edits to a reading, and verify the result."""
        return (await work.editor(asked.file).do(partial(editing.correct, uploads.path(asked.file), asked)))[0]

    @api.post("/alike")
    async def alike(asked: messages.AlikeRequest) -> AddSeries:
        """The edit that would add the marks of a chart which are like the one at a place."""
        return (await work.editor(asked.file).do(partial(editing.alike, uploads.path(asked.file), asked)))[0]

    @api.post("/route")
    async def route(asked: messages.RouteRequest) -> messages.Route:
        """The way along the ink from one node of a graph to another."""
        return (await work.editor(asked.file).do(partial(editing.route, uploads.path(asked.file), asked)))[0]

    @api.post("/formats")
    async def formats(asked: messages.Shown) -> messages.Formats:
        """Those that this very reading can be written in."""
        return messages.Formats(formats=tuple(await work.reading.do(partial(jobs.usable_formats, asked))))

    @api.post("/export", response_class=Response, responses={200: {"content": {"application/octet-stream": BYTES}}})
    async def export(asked: messages.ExportRequest) -> Response:
        """A reading in one of its formats."""
        (data,) = await work.reading.do(partial(jobs.export, uploads.path(asked.file), asked))
        return Response(data, media_type="application/octet-stream")

    @api.post("/ask")
    async def ask(asked: messages.Question, request: Request) -> messages.Reply:
        """Answer by the solver, or else by the server's model. Closing the connection cancels it."""
        return (await work.questions.do(partial(questions.answer, asked, settings.model), request.receive))[0]

    return api


def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = Refusal(422, "invalid", wording.invalid(error.errors()))
    return (error if isinstance(error, Refusal) else Refusal(400, "cut_off", "The upload was cut off.")).response()


def make_app(settings: Settings) -> Guard:
    work, uploads = Work(settings.jobs, settings.time_limit), Uploads()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        work.close()
        uploads.close()

    pages: dict[str, Any] = {"openapi_url": f"{API}/openapi.json", "docs_url": None, "redoc_url": None}
    app = FastAPI(title="derender", version=derender.__version__, lifespan=lifespan, **pages)
    for trouble in (Refusal, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(trouble, _refused)
    app.include_router(routes(settings, work, uploads))
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return Guard(app, settings.token, MOST_BYTES)
