# gh and glab, which the tests of pull requests run against a mock forge. Needs environment.sh.
# They go into .tools and not on PATH, so that each test chooses which it has.

provide_forges() {
    provide_debian_gh
    [ ! -x .tools/forges/bin/glab ] || return 0
    if command -v micromamba >/dev/null; then
        say "Installing gh and glab into .tools"
        micromamba create --quiet --yes --prefix "$PWD/.tools/forges" --channel conda-forge gh glab >&2
    else
        say "Without micromamba, the tests of pull requests use the gh and glab on PATH, and skip one that is missing."
    fi
}

# Debian's gh is years behind, and is the one that many users have.
provide_debian_gh() {
    [ ! -x .tools/debian-gh/usr/bin/gh ] && command -v apt-get >/dev/null || return 0
    say "Unpacking Debian's gh into .tools"
    local as_root=()
    [ "$(id -u)" -eq 0 ] || as_root=(sudo -n)
    if may_install; then "${as_root[@]}" apt-get update -qq >&2; fi
    mkdir -p .tools/debian-gh
    (cd .tools/debian-gh && apt-get download -qq gh && dpkg-deb --extract gh_*.deb . && rm gh_*.deb) >&2 ||
        say "It could not be fetched, so its tests are skipped."
}
