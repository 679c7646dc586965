import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support import git, make_repository
from tests.support.instance import Instance

BRIDGE = [sys.executable, "-m", "memorytalk", "mcp"]
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    instance = Instance(tmp_path_factory.mktemp("i"))
    try:
        instance.start().client().users.add("alice")
        yield instance
    finally:
        instance.close()


@pytest.fixture(scope="module")
def key(server):
    return server.client(user="alice").auth.create_key().token


@asynccontextmanager
async def over_http(server, key, work, mode):
    headers = {"Authorization": f"Bearer {key}", "X-Memory-Talk-Work": work}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


def over_stdio(server, _key, work, mode):
    environment = server.env | {"MEMORY_TALK_USER": "alice", "MEMORY_TALK_WORK": work}
    return Client(StdioServerParameters(command=BRIDGE[0], args=BRIDGE[1:], env=environment), mode=mode)


@contextmanager
def bridge(instance, *options, cwd=None):
    """Gives a function that sends lines, and returns the next answer."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*BRIDGE, *options], env=instance.env, cwd=cwd, text=True, **pipes) as process:

        def exchange(*messages):
            for message in messages:
                print(message if isinstance(message, str) else json.dumps(message), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield exchange
        process.stdin.close()
        assert process.stdout.read() == "", "an answer that nobody waited for"


def request(method, number=1, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def tool_call(name, number=1, **arguments):
    return request("tools/call", number, name=name, arguments=arguments)


def cancellation(number):
    return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": number}}


def text_of(answer):
    return answer["result"]["content"][0]["text"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("connect", [over_http, over_stdio])
def test_a_call_from_the_sdk_makes_a_commit_with_the_user_and_the_work(server, key, connect, mode):
    work = server.client().works.create("Take notes").id

    async def talk():
        async with connect(server, key, work, mode) as client:
            written = await client.call_tool("write_card", {"path": f"笔记/{work}", "body": "重试两次。"})
            return client.protocol_version, written, await client.call_tool("read", {"id": "absent"})

    version, written, refused = asyncio.run(talk())
    assert (version >= "2026") == (mode == "auto")
    assert (written.is_error, refused.is_error) == (False, True)
    assert refused.content[0].text.endswith("'absent'.\nhint: Search for it, and use the id that the result gives.")
    commit = git(server.home / "metas", "log", "-1", "--format=%an%n%B", "layer/card")
    assert commit.startswith(f"alice\n[card] write 笔记/{work}")
    assert f"Work: {work}" in commit


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18"])
def test_an_older_client_is_answered_in_its_version_and_given_no_session(server, key, version):
    hello = request("initialize", protocolVersion=version, capabilities={}, clientInfo={"name": "old", "version": "1"})
    with server.http(key) as http:
        greeted = http.post("/mcp", json=hello, headers=ACCEPT)
        found = http.post("/mcp", json=tool_call("search", query="zebra"), headers=ACCEPT)
        assert http.get("/mcp", headers=ACCEPT).status_code == 405
    assert greeted.json()["result"]["protocolVersion"] == version
    assert "mcp-session-id" not in greeted.headers
    assert text_of(found.json()) == "Nothing matches."


def test_outside_a_work_the_tool_list_costs_little_context(server):
    with bridge(server) as exchange:
        listed = exchange(request("tools/list"))["result"]
    assert len(json.dumps(listed)) < 4800
    assert {tool["name"] for tool in listed["tools"] if tool["annotations"].get("readOnlyHint")} == {
        "recall",
        "read",
        "why",
    }


def test_a_tool_that_is_not_listed_can_be_called(server):
    work = server.client().works.create("Listen").id
    with bridge(server) as exchange:
        assert "tell" not in {tool["name"] for tool in exchange(request("tools/list"))["result"]["tools"]}
        assert text_of(exchange(tool_call("tell", work=work, text="News."))) == f"Sent to {work}."
        assert text_of(exchange(tool_call("list", tags=["unused"]))) == "No memories."


def test_a_tools_key_lists_only_its_tools_and_learns_nothing_from_naming_a_work(server):
    key = server.client().auth.create_key(tool="desktop").token
    with bridge(server, "--token", key, "--work", "work_0") as exchange:
        tools = exchange(request("tools/list"))["result"]["tools"]
        assert [tool["name"] for tool in tools] == ["recall", "read", "why", "remember", "forget"]
        assert text_of(exchange(tool_call("inbox"))).startswith("error (forbidden)")


def test_a_bad_token_is_refused_with_the_next_step(server):
    with server.http() as http:
        assert http.post("/mcp", json=request("tools/list"), headers=ACCEPT).status_code == 401
    with bridge(server, "--token", "wrong") as exchange:
        answer = exchange(request("tools/list", 7))
    assert answer["id"] == 7
    assert "memory.talk" in answer["error"]["message"]


@pytest.mark.parametrize("foreign", [{"Origin": "https://other.test"}, {"Origin": "null"}, {"Host": "other.test"}])
def test_another_site_is_refused_even_with_a_key(server, key, foreign):
    with server.http(key) as http:
        assert http.post("/mcp", json=request("tools/list"), headers=ACCEPT | foreign).status_code == 403


def test_the_bridge_recalls_by_the_project_of_its_directory(server):
    for name in ("商店", "blog"):
        server.client().metas.write("card", f"{name}/deploys", body="Deploy on Mondays.")
        with bridge(server, cwd=make_repository(server.root / name)) as exchange:
            brief = text_of(exchange(tool_call("recall", query="deploy")))
    assert "blog/deploys" in brief
    assert "商店" not in brief


def test_a_wait_holds_up_no_other_call(server):
    work = server.client().works.create("Listen").id
    with bridge(server, "--work", work) as exchange:
        assert exchange(tool_call("wait", 1), request("ping", 2))["id"] == 2
        server.client().works.tell(work, "News.")
        assert text_of(exchange()) == "1 unread: call `inbox`."


def test_a_cancelled_call_is_not_answered_and_the_others_are(server):
    work = server.client().works.create("Listen").id
    of_nothing = [cancellation(number) for number in (9, None, [], {})]
    with bridge(server, "--work", work) as exchange:
        waits = [tool_call("wait", 1), tool_call("wait", "1")]
        assert exchange(*waits, cancellation(1), *of_nothing, request("ping", 2))["id"] == 2
        server.client().works.tell(work, "News.")
        assert exchange()["id"] == "1"
        assert exchange(cancellation(2), request("ping", 3))["id"] == 3


def test_when_its_input_ends_the_bridge_finishes_what_was_not_cancelled(server):
    work = server.client().works.create("Listen").id
    lines = [tool_call("wait", 1), tool_call("wait", 2, seconds=0.2), cancellation(1)]
    printed = server.cli("mcp", "--work", work, stdin="\n".join(map(json.dumps, lines)))
    assert [json.loads(line)["id"] for line in printed.splitlines()] == [2]


def test_the_bridge_outlives_bad_lines(server):
    with bridge(server) as exchange:
        assert exchange("", "{oops")["error"]["code"] == -32700
        assert exchange("[]")["error"]["code"] == -32600
        assert exchange({"id": 3, "method": "ping\n"})["id"] == 3
        notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
        assert exchange(notification, f"\ufeff{json.dumps(request('ping'))}\r")["result"] == {}


def test_the_bridge_names_the_next_step_while_the_server_is_down_and_then_recovers(instance):
    with bridge(instance) as exchange:
        assert "memory.talk server start" in exchange(request("ping"))["error"]["message"]
        instance.start()
        assert text_of(exchange(tool_call("search", query="zebra"))) == "Nothing matches."


def test_an_unknown_tool_is_an_error_of_the_protocol(server):
    with bridge(server) as exchange:
        error = exchange(tool_call("forgive"))["error"]
    assert (error["code"], "forget" in error["message"], "spawn" in error["message"]) == (-32602, True, False)
