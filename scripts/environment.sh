# Shared by `start` and `test`: system programs and the Python environment. Run from the project's root.

say() { printf '%s\n' "$*" >&2; }

# install_programs NAME...: install those that are missing where we may, else name the one command.
install_programs() {
    local missing=() name
    for name in "$@"; do command -v "$name" >/dev/null || missing+=("$name"); done
    [ ${#missing[@]} -eq 0 ] || install_packages "${missing[@]}"
}

may_install() { [ "$(id -u)" -eq 0 ] || sudo -n true 2>/dev/null; }

# install_packages NAME... ['&& COMMAND']
install_packages() {
    local install names="$*"
    names=${names%% &&*}
    if command -v apt-get >/dev/null; then install="apt-get update -qq && apt-get install -y -qq $*"
    elif command -v dnf >/dev/null; then install="dnf install -y -q $*"
    elif command -v pacman >/dev/null; then install="pacman -S --noconfirm --needed $*"
    elif command -v zypper >/dev/null; then install="zypper --non-interactive install $*"
    elif command -v apk >/dev/null; then install="apk add $*"
    elif command -v brew >/dev/null; then brew install "$@" >&2; return
    else say "Install $* (on macOS: brew install $*), then run this again."; exit 1
    fi
    if [ "$(id -u)" -eq 0 ]; then
        say "Installing $names"; DEBIAN_FRONTEND=noninteractive sh -c "$install" >&2
    elif sudo -n true 2>/dev/null; then
        say "Installing $names"; sudo DEBIAN_FRONTEND=noninteractive sh -c "$install" >&2
    else
        say "This needs $names. Run the next line, then this script again:"; say "  sudo sh -c '$install'"; exit 1
    fi
}

find_python() {
    local python
    for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"; return
        fi
    done
    say "This needs Python 3.11 or later. Install it, or name it in PYTHON, then run this again."
    return 1
}

make_venv() {
    local python
    if ! .venv/bin/python -m pip --version >/dev/null 2>&1; then
        python=$(find_python)
        # Debian ships `venv` without the part that installs pip.
        "$python" -c 'import ensurepip' 2>/dev/null ||
            install_packages "$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
        "$python" -m venv --clear .venv
    fi
}

# make_environment REQUIREMENT [PIP_OPTION...]: install it into .venv, unless that is up to date.
make_environment() {
    local stamp wanted
    make_venv
    stamp=".venv/installed-$(printf %s "$1" | cksum | cut -d' ' -f1)"
    wanted=$( (pwd; cat pyproject.toml constraints.txt) | cksum)
    if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
        say "Installing memory.talk into .venv"
        .venv/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e "$@" >&2
        echo "$wanted" >"$stamp"
    fi
}

# The worktree tests run on it too. Only conda-forge has it ready built, so elsewhere those runs skip.
provide_oldest_git() {
    [ ! -x .tools/oldest-git/bin/git ] && command -v micromamba >/dev/null || return 0
    local version
    version=$(.venv/bin/python -c 'from memorytalk.base.git import OLDEST_GIT; print(OLDEST_GIT)')
    say "Installing git $version into .tools"
    micromamba create --quiet --yes --prefix "$PWD/.tools/oldest-git" --channel conda-forge "git=$version" >&2
}
