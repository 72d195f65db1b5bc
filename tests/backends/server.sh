# shellcheck shell=bash
# Sourced by a test script, to give it a throw-away PostgreSQL on a Unix socket.

# start_postgres: point the PG* variables at a new server, which goes when the script ends.
# `$PGHOST/ctl` is its pg_ctl. Fails if PostgreSQL is not installed.
start_postgres() {
    local bin as=
    bin=$(pg_config --bindir) && [ -x "$bin/initdb" ] || return 1
    # Nothing that the user has set may lead the tests to a server of theirs.
    unset "${!PG@}"
    PGHOST=$(mktemp -d /tmp/keepsake-postgres.XXXXXX)
    export PGHOST PGUSER=test PGDATABASE=postgres PATH=$PATH:$bin:/usr/sbin:/sbin
    if [ "$(id -u)" = 0 ]; then
        chown nobody "$PGHOST"
        as='runuser -u nobody --'
    fi

    cat >"$PGHOST/ctl" <<END
#!/bin/sh
cd $PGHOST && exec $as $bin/pg_ctl -s -w -D data -l log "\$@"
END
    chmod +x "$PGHOST/ctl"
    trap '"$PGHOST/ctl" -m immediate stop; rm -rf "$PGHOST"' EXIT
    "$PGHOST/ctl" initdb -o '-U test -A trust -N -E UTF8 --no-locale' &&
        printf '%s\n' "unix_socket_directories = '$PGHOST'" "listen_addresses = ''" \
            >>"$PGHOST/data/postgresql.conf" &&
        "$PGHOST/ctl" start || exit 1
}

need_postgres() {
    start_postgres || {
        echo "postgres: SKIPPED, since no PostgreSQL server is installed"
        exit 77
    }
}
