import asyncio
from dataclasses import replace

import pytest

from memorytalk.server.http.app import create_app
from memorytalk.server.mcp.tool import Call
from memorytalk.server.mcp.tools import find_tool


@pytest.fixture
def use(bench, alice):
    """Call a tool in this process, by default as alice outside any work."""
    parts = create_app(bench, "127.0.0.1").state.parts

    def use(tool, /, by=alice, cwd=None, **arguments):
        call = Call(bench.accounts.actor_in_work(replace(by, through_agent=True, directory=cwd), by.work))
        return asyncio.run(find_tool(call, tool).run(call, parts, arguments))

    return use
