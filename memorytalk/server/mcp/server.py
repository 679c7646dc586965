"""Serve the tools with the official MCP SDK. It is slow to import, so `http/mcp.py` loads this module on first use."""

import logging
from typing import Any

import mcp.types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from memorytalk import __version__
from memorytalk.base import limits
from memorytalk.base.text import printable, shorten, tidy
from memorytalk.server.failures import explain_failure
from memorytalk.server.mcp.tool import Call, Tool
from memorytalk.server.mcp.tools import TOOLS, find_tool, instructions_for, tools_for
from memorytalk.server.parts import Parts
from memorytalk.worklets.states import States

log = logging.getLogger(__name__)


async def serve(call: Call, parts: Parts, scope: Scope, receive: Receive, send: Send) -> None:
    """Answer one HTTP request. No session is stored between requests, so an agent never notices a restart."""

    async def list_tools(_context: ServerRequestContext[Any], _page: object) -> types.ListToolsResult:
        if call.by.worklet:
            parts[States].tools_listed(call.by.worklet)
        return types.ListToolsResult(tools=[_describe(tool) for tool in tools_for(call)])

    async def call_tool(
        _context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if request.name not in (tool.name for tool in TOOLS):
            names = [tool.name for tool in tools_for(call)]
            raise MCPError(
                types.INVALID_PARAMS, f"There is no tool {shorten(request.name)!r}. The tools are: {', '.join(names)}."
            )
        try:
            return _result(await find_tool(call, request.name).run(call, parts, request.arguments or {}))
        except Exception as error:
            refusal = explain_failure(error)
            if refusal.code == "internal":
                log.exception("The tool %s failed", request.name)
            return _result(f"error ({refusal.code}): {refusal.message}\nhint: {refusal.hint}", is_error=True)

    server = Server(
        "memory.talk",
        version=__version__,
        instructions=instructions_for(call),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    transport = StreamableHTTPSessionManager(
        server, stateless=True, json_response=True, max_request_body_size=limits.REQUEST_BYTES
    )
    async with transport.run():
        await transport.handle_request(scope, receive, send)


def _describe(tool: Tool) -> types.Tool:
    hints = (
        types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        if tool.read_only
        else types.ToolAnnotations(destructive_hint=tool.destructive, open_world_hint=False)
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints)


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=printable(tidy(text)))], is_error=is_error)
