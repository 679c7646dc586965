# Installs the real agent CLIs that tests/agents drives into .tools, at the versions that memorytalk/agents names.

install_agents() {
    [ "$(uname)" = Linux ] || return 0  # The tests need Linux's network namespaces, and skip elsewhere.
    command -v ip >/dev/null || [ -x /usr/sbin/ip ] || install_packages iproute2
    local packages
    packages=$(.venv/bin/python -c '
from memorytalk.agents import known_agents
names = {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex", "kimi": "@moonshot-ai/kimi-code"}
names |= {"copilot": "@github/copilot", "opencode": "opencode-ai", "qwen": "@qwen-code/qwen-code"}
names |= {"gemini": "@google/gemini-cli"}
print(*(f"{package}@{known_agents()[name].tested_version}" for name, package in names.items()))')
    provide_node
    if [ "$(cat .tools/agents/installed 2>/dev/null)" != "$packages" ]; then
        say "Installing $packages into .tools"
        # shellcheck disable=SC2086
        with_node npm install --silent --no-audit --no-fund --prefix .tools/agents $packages >&2
        echo "$packages" >.tools/agents/installed
    fi
}
