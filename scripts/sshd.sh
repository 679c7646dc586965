# OpenSSH, for the tests of hosts. They start an sshd of their own, on loopback.

provide_sshd() {
    if command -v ssh >/dev/null && PATH="$PATH:/usr/sbin" command -v sshd >/dev/null; then return; fi
    if ! command -v apt-get >/dev/null; then
        say "Without OpenSSH's client and server, the tests of hosts are skipped."
        return
    fi
    # Debian starts a newly installed sshd, open to the network, unless it finds this file.
    local mark=/etc/ssh/sshd_not_to_be_run as_root=()
    [ "$(id -u)" -eq 0 ] || as_root=(sudo -n)
    if [ ! -e "$mark" ] && ! PATH="$PATH:/usr/sbin" command -v sshd >/dev/null; then
        if may_install; then "${as_root[@]}" install -D -m 644 /dev/null "$mark"
        else say "So that Debian does not start an sshd, first run: sudo install -D -m 644 /dev/null $mark"
        fi
    fi
    install_packages openssh-client openssh-server
}
