# Installs the real agent CLIs that tests/agents drives into .tools, at the versions that memorytalk/agents names.

has_node_22() { "$1" -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 22019)' 2>/dev/null; }

# Kimi needs Node 22.19. Where the system has none, it comes from conda-forge, or else from npm.
provide_node() {
    mkdir -p .tools/node/bin
    if has_node_22 .tools/node/bin/node; then return
    elif has_node_22 node; then ln -sf "$(command -v node)" .tools/node/bin/node
    elif command -v micromamba >/dev/null; then
        rm -rf .tools/node
        micromamba create --quiet --yes --prefix "$PWD/.tools/node" --channel conda-forge 'nodejs=22' >&2
    else
        install_programs npm
        npm install --silent --no-audit --no-fund --prefix .tools/node-package node@22 >&2
        ln -sf "$PWD/.tools/node-package/node_modules/node/bin/node" .tools/node/bin/node
    fi
}

install_agents() {
    [ "$(uname)" = Linux ] || return 0  # The tests need Linux's network namespaces, and skip elsewhere.
    command -v ip >/dev/null || [ -x /usr/sbin/ip ] || install_packages iproute2
    local packages
    packages=$(.venv/bin/python -c '
from memorytalk.agents import known_agents
names = {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex", "kimi": "@moonshot-ai/kimi-code"}
print(*(f"{package}@{known_agents()[name].tested_version}" for name, package in names.items()))')
    provide_node
    if [ "$(cat .tools/agents/installed 2>/dev/null)" != "$packages" ]; then
        say "Installing $packages into .tools"
        [ -x .tools/node/bin/npm ] || install_programs npm
        # shellcheck disable=SC2086
        PATH="$PWD/.tools/node/bin:$PATH" npm install --silent --no-audit --no-fund --prefix .tools/agents $packages >&2
        echo "$packages" >.tools/agents/installed
    fi
}
