"""The real agent CLIs, against a mock model.

Each test runs again in a child pytest with an empty environment, in network and PID namespaces of its own. So no
agent has a route to another host, and none outlives its test.
"""

import os
import socket
import subprocess
import sys
from functools import cache

import pytest

from memorytalk.agents import known_agents
from tests.agents.lab import TOOLS, Lab
from tests.support import ROOT

_INSIDE = "AGENT_TESTS_ARE_ISOLATED"
_CACHES = "AGENT_TESTS_CACHES"
_ENVIRONMENT = {
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
    "LANG": "C.UTF-8",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    _INSIDE: "1",
}


def isolated(*command, **variables):
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", *user, "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
    script = ["sh", "-ec", 'ip link set lo up; "$@"', "sh", *map(str, command)]
    environment = _ENVIRONMENT | variables
    return subprocess.run([*unshare, *script], env=environment, cwd=ROOT, capture_output=True, text=True, timeout=600)


@cache
def obstacle():
    if not (TOOLS / "agents/node_modules/.bin/kimi").exists():
        return "the agent CLIs are not installed; scripts/test --all installs them on Linux"
    try:
        probe = isolated("true")
    except FileNotFoundError:
        return "this machine has no `unshare`, so the network cannot be isolated"
    return f"this machine cannot isolate the network: {probe.stderr.strip()}" if probe.returncode else None


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if os.environ.get(_INSIDE):
        return None
    if reason := obstacle():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    scratch = pyfuncitem.funcargs["tmp_path"] / "t"
    options = ["-q", "--tb=short", "-p", "no:cacheprovider", "--basetemp", scratch]
    caches = pyfuncitem.funcargs["tmp_path"].parent / "agent-caches"  # Each pytest worker has its own.
    result = isolated(sys.executable, "-m", "pytest", *options, pyfuncitem.nodeid, **{_CACHES: str(caches)})
    assert result.returncode == 0 and "1 passed" in result.stdout, result.stdout + result.stderr
    return True


@pytest.fixture(params=list(known_agents()))
def agent(request):
    return request.param


@pytest.fixture
def lab(make_instance):
    if not os.environ.get(_INSIDE):
        return None
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    # With these, Copilot unpacks itself and Node compiles each agent only for the first test.
    caches = os.environ[_CACHES]
    return Lab(make_instance(COPILOT_PKG_CACHE_HOME=f"{caches}/copilot", NODE_COMPILE_CACHE=f"{caches}/node"))
