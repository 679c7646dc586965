# PostgreSQL's programs, for the tests, which start a server of their own. Needs environment.sh.

has_postgres() {
    command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
        [ -x "$(pg_config --bindir 2>/dev/null)/initdb" ]
}

provide_postgres() {
    if has_postgres; then return; fi
    if command -v apt-get >/dev/null && may_install; then
        # Debian would also make a cluster, and start it at each boot.
        local conf=/etc/postgresql-common/createcluster.d as_root=
        [ "$(id -u)" -eq 0 ] || as_root='sudo -n'
        install_packages postgresql-common
        $as_root sh -c "mkdir -p $conf && echo 'create_main_cluster = false' >$conf/memory-talk.conf"
        install_packages postgresql
        $as_root rm "$conf/memory-talk.conf"
    elif command -v dnf >/dev/null || command -v zypper >/dev/null; then install_packages postgresql-server
    else install_packages postgresql
    fi
}
