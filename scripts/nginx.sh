# nginx, for the test of deploy/nginx.conf. Needs environment.sh.

provide_nginx() {
    PATH="$PATH:/usr/sbin" command -v nginx >/dev/null && return
    if command -v apt-get >/dev/null; then
        # Debian starts the service on installing it. The tests run their own.
        install_packages nginx-light "&& { service nginx stop; update-rc.d nginx disable; true; }"
    else
        install_packages nginx
    fi
}
