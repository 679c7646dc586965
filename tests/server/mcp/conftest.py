import asyncio
from dataclasses import replace

import pytest

from memorytalk.server.long_polls import LongPolls
from memorytalk.server.mcp.tool import Call
from memorytalk.server.mcp.tools import find_tool


@pytest.fixture
def use(bench, alice):
    """Call a tool in this process, by default as alice outside any work."""

    def use(tool, /, by=alice, cwd=None, **arguments):
        call = Call(bench, LongPolls(), bench.accounts.in_work(replace(by, through_agent=True, directory=cwd), by.work))
        return asyncio.run(find_tool(call, tool).run(call, arguments))

    return use
