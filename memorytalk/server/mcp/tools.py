"""The table of tools. A new one is a function and a line here."""

from memorytalk.errors import Forbidden
from memorytalk.server.mcp import directing, memories, reading, writing
from memorytalk.server.mcp.tool import Call, Tool

TOOLS = (
    Tool(reading.recall, read_only=True, open_to_tool_keys=True),
    Tool(reading.search, read_only=True, open_to_tool_keys=True),
    Tool(reading.read, read_only=True, open_to_tool_keys=True),
    Tool(reading.why, read_only=True, open_to_tool_keys=True),
    Tool(memories.remember, open_to_tool_keys=True),
    Tool(memories.note),
    Tool(memories.list, read_only=True, open_to_tool_keys=True),
    Tool(memories.forget, destructive=True, open_to_tool_keys=True),
    Tool(writing.write_card),
    Tool(writing.raise_issue),
    Tool(writing.argue),
    Tool(writing.decide),
    Tool(writing.record_decision),
    Tool(writing.dispute),
    Tool(directing.inbox),
    Tool(directing.tell),
    Tool(directing.spawn),
    Tool(directing.wait, read_only=True),
    Tool(directing.finish, destructive=True),
)


def tools_for(call: Call) -> list[Tool]:
    return [tool for tool in TOOLS if tool.is_open_to(call)]


def find_tool(call: Call, name: str) -> Tool:
    tool = next(tool for tool in TOOLS if tool.name == name)
    if not tool.is_open_to(call):
        raise Forbidden(f"A tool's key may not call `{name}`.", hint="Use a key made without --tool.")
    return tool
