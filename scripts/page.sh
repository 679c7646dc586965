# What the web page needs: Node to build it, and Chromium to test it. Run from the project's root.

has_node_22() { "$1" -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 1000 + +b < 22019))' 2>/dev/null; }

# Node 22.19 suits both Vite and Kimi. Where the system has none, it comes from conda-forge, or else from npm.
provide_node() {
    mkdir -p .tools/node/bin
    if has_node_22 .tools/node/bin/node; then :
    elif has_node_22 node; then ln -sf "$(command -v node)" .tools/node/bin/node
    elif command -v micromamba >/dev/null; then
        say "Installing Node into .tools"
        rm -rf .tools/node
        micromamba create --quiet --yes --prefix "$PWD/.tools/node" --channel conda-forge 'nodejs=22' >&2
    else
        install_programs npm
        say "Installing Node into .tools"
        npm install --silent --no-audit --no-fund --prefix .tools/node-package node@22 >&2
        ln -sf "$PWD/.tools/node-package/node_modules/node/bin/node" .tools/node/bin/node
    fi
    [ -x .tools/node/bin/npm ] || install_programs npm
}

with_node() { PATH="$PWD/.tools/node/bin:$PATH" "$@"; }

build_page() {
    local status=0 no_node=3
    with_node .venv/bin/python scripts/build_page.py || status=$?
    [ $status -eq $no_node ] || return $status
    provide_node && with_node .venv/bin/python scripts/build_page.py
}

provide_debian_chromium() {
    command -v chromium >/dev/null || ! grep -qsx ID=debian /etc/os-release || install_packages chromium
}

# Elsewhere the tests use Playwright's build, since Ubuntu has Chromium only as a snap.
provide_playwright_chromium() {
    if command -v chromium >/dev/null; then return; fi
    # Not under HOME, which each test replaces.
    export PLAYWRIGHT_BROWSERS_PATH="$PWD/.tools/browsers"
    [ -d "$PLAYWRIGHT_BROWSERS_PATH" ] || ! command -v apt-get >/dev/null || .venv/bin/playwright install-deps chromium >&2
    .venv/bin/playwright install chromium >&2
}
