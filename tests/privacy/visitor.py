"""Someone who tries every route and tool that the server has, so that a new one is tried as soon as it exists."""

import itertools
import re

from memorytalk.server.mcp.tools import TOOLS

MCP_HEADERS = {"Accept": "application/json, text/event-stream"}
# These act outside the home, end what the test needs, never end, or take a password.
_NOT_TRIED = re.compile(r"/(hosts|sync|spawn|handoff|storage|auth|password|events|extract|compress|transcript)\b")
_NOT_WRITTEN = re.compile(r"/(worklets|hooks|sources|notify|review/items|prune|erase|imports/(memorytalk|project))\b")
_GIT_OR_ACCOUNTS = re.compile(r"users|metas|promote|review|card|issue|position|argue|deci|dispute")
_TOOLS_NOT_CALLED = ("spawn", "finish", "forget", "wait")
# A caller's claim about the server's own files, which is not stored.
_NOT_TEXT = ("directory", "base_rev", "content_base64")


class Visitor:
    """`known` gives the values to try for a parameter, by its name."""

    def __init__(self, http, known):
        self._http, self._known = http, known | {"item_id": known["memory_id"]}
        self._known["target"] = known["card"]
        self._api = http.get("/openapi.json").json()

    def read_everything(self):
        """The replies, by what was asked."""
        replies = {}
        for method, route, operation in self._operations():
            if method == "get" or route.endswith("/search"):
                names = [each["name"] for each in operation.get("parameters", []) if each["required"]]
                for values in self._combinations([*names, *self._body(operation).get("required", [])]):
                    replies[f"{method} {route} {values}"] = self._send(method, route, values)
        for tool in TOOLS:
            if tool.read_only and tool.name not in _TOOLS_NOT_CALLED:
                for values in self._combinations(tool.schema.get("required", [])):
                    replies[f"{tool.name} {values}"] = self._mcp("tools/call", name=tool.name, arguments=values)
        return {asked: reply.text for asked, reply in replies.items()}

    def write_everywhere(self, text, *, erasable_only=False):
        """Puts it in each field that takes text, one at a time. Gives the fields that accepted it."""
        accepted = set()

        def passed_over(name):
            return erasable_only and _GIT_OR_ACCOUNTS.search(name)

        for method, route, operation in self._operations():
            if method in ("post", "put", "patch") and not _NOT_WRITTEN.search(route) and not passed_over(route):
                place = {name: self._known[name][0] for name in re.findall(r"{(\w+)}", route)}
                for field, body in self._fillings(self._body(operation), text):
                    if self._http.request(method, route.format(**place), json=body).is_success:
                        accepted.add(f"{route} {field}")
        for tool in (tool for tool in TOOLS if not passed_over(tool.name)):
            if not tool.read_only and tool.name not in _TOOLS_NOT_CALLED:
                for field, arguments in self._fillings(tool.schema, text):
                    if not self._mcp("tools/call", name=tool.name, arguments=arguments).json()["result"]["isError"]:
                        accepted.add(f"{tool.name} {field}")
        return accepted

    def _operations(self):
        for route, methods in self._api["paths"].items():
            if not _NOT_TRIED.search(route):
                yield from ((method, route, operation) for method, operation in methods.items())

    def _body(self, operation):
        names = re.findall(r"schemas/(\w+)", str(operation.get("requestBody")))
        return self._api["components"]["schemas"][names[0]] if names else {}

    def _combinations(self, names):
        for values in itertools.product(*(self._known[name] for name in names)):
            yield dict(zip(names, values, strict=True))

    def _fillings(self, schema, text):
        usual = {name: self._known.get(name, ["Plain"])[0] for name in schema.get("required", [])}
        for field, described in schema.get("properties", {}).items():
            shapes = {"string": text, "array": [text], "object": {"note": text}}
            for kind in {each.get("type") for each in described.get("anyOf", [described])} & shapes.keys():
                if field not in _NOT_TEXT:
                    yield field, usual | {field: shapes[kind]}

    def _send(self, method, route, values):
        rest = {name: value for name, value in values.items() if f"{{{name}}}" not in route}
        return self._http.request(method, route.format(**values), **{"params" if method == "get" else "json": rest})

    def _mcp(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self._http.post("/mcp", json=request, headers=MCP_HEADERS)
