"""Routes and tools are given the parts of the workbench that their signatures name."""

import asyncio
import inspect

import pytest

from memorytalk.server.http.app import create_app
from memorytalk.server.http.routes import LazyRoute
from memorytalk.server.mcp.tool import Call, Tool
from memorytalk.server.mcp.tools import TOOLS
from memorytalk.server.parts import Part, Parts, part_class
from memorytalk.works.tree import Works


def test_the_workbench_has_every_part_that_a_route_or_a_tool_names(bench):
    app = create_app(bench, "127.0.0.1")
    functions = [route.prepared.endpoint for route in app.routes if isinstance(route, LazyRoute)]
    functions += [tool.function for tool in TOOLS]
    named = {part_class(p.annotation) for each in functions for p in inspect.signature(each).parameters.values()}
    assert Works in named
    for kind in named - {None}:
        assert isinstance(app.state.parts[kind], kind)


def test_a_new_tool_gets_its_parts_and_its_callers_do_not_see_them(bench, alice):
    def goal(call: Call, works: Part[Works], work: str) -> str:
        return f"{call.by.name} asked about {works.get(work).goal}"

    tool, work = Tool(goal), bench.works.create("Ship", by=alice).id
    assert list(tool.schema["properties"]) == ["work"]
    assert asyncio.run(tool.run(Call(alice), Parts([bench.works]), {"work": work})) == "alice asked about Ship"


def test_a_class_with_two_instances_is_no_part():
    parts = Parts([1, 2, "one"])
    assert parts[str] == "one"
    with pytest.raises(KeyError):
        parts[int]
