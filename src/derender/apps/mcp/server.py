"""The tools over stdio, through the official SDK. Its low-level server is used, as the tools come from a table."""

from __future__ import annotations

import base64
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

import derender
from derender.apps.mcp.folders import Folders
from derender.apps.mcp.tools import Desk, marked
from derender.reason.tools.base import schema_of
from derender.reason.untrusted import WARNING

INSTRUCTIONS = (
    "Use these tools for exact values from pictures of charts and drawings, in place of reading them by eye. "
    "Start with `read`. Only a reading whose status is `checked` has passed its checks. "
    "Where a chart is `partial`, look at it with `view`, and give `read` your own rough table as `draft`: you supply "
    "the meaning, and get back measured values. Use those, and never your draft's. "
    "Pictures are given by path, and must be in: {folders}. "
)
HARMLESS = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)


def make_server(folders: Folders) -> Server[Any]:
    desk, lock = Desk(folders), anyio.Lock()
    tools = [
        types.Tool(
            name=name, description=offer.description, input_schema=schema_of(offer.arguments), annotations=HARMLESS
        )
        for name, offer in desk.offers.items()
    ]

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            async with lock:  # One picture at a time bounds the memory, and the thread leaves the protocol free.
                text, png = await anyio.to_thread.run_sync(desk.call, params.name, params.arguments or {})
        except ValueError as error:  # It may quote the figure's tokens.
            return types.CallToolResult(
                content=[types.TextContent(type="text", text=f"Error. {marked(str(error))}")], is_error=True
            )
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
        if png:
            content.append(types.ImageContent(type="image", data=base64.b64encode(png).decode(), mime_type="image/png"))
        return types.CallToolResult(content=content)

    instructions = INSTRUCTIONS.format(folders=folders) + WARNING
    return Server(
        "derender",
        version=derender.__version__,
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve(folders: Folders) -> None:
    async def run() -> None:
        server = make_server(folders)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)
