# shellcheck shell=bash
# Sourced by a test script, to give it a throw-away PostgreSQL on a Unix socket.

# start_postgres: point the PG* variables at a new server, whose files are in $PGHOST/data.
# `$PGHOST/run COMMAND` runs a command in $PGHOST as the server's user. Every server with a folder
# there goes when the script ends. Fails if PostgreSQL is not installed.
start_postgres() {
    local bin as=
    bin=$(pg_config --bindir) && [ -x "$bin/initdb" ] || return 1
    # Nothing that the user has set may lead the tests to a server of theirs.
    unset "${!PG@}"
    PGHOST=$(mktemp -d /tmp/keepsake-postgres.XXXXXX) || exit 1
    export PGHOST PGPORT=5432 PGUSER=test PGDATABASE=postgres PGPASSFILE=$PGHOST/no-passwords
    export PATH=$PATH:$bin:/usr/sbin:/sbin
    if [ "$(id -u)" = 0 ]; then
        chown nobody "$PGHOST"
        as='runuser -u nobody --'
    fi

    cat >"$PGHOST/run" <<END
#!/bin/sh
cd $PGHOST && exec $as env PATH="$bin:\$PATH" "\$@"
END
    chmod 755 "$PGHOST/run"
    trap remove_postgres EXIT
    "$PGHOST/run" initdb -D data -U test -A trust -N -E UTF8 --no-locale --wal-segsize=1 >/dev/null &&
        printf '%s\n' "unix_socket_directories = '$PGHOST'" "listen_addresses = ''" \
            >>"$PGHOST/data/postgresql.conf" &&
        "$PGHOST/run" pg_ctl -s -w -t 300 -D data -l log start || exit 1
}

remove_postgres() {
    local running
    for running in "$PGHOST"/*/postmaster.pid; do
        [ ! -e "$running" ] || "$PGHOST/run" pg_ctl -s -w -D "${running%/*}" -m immediate stop
    done
    rm -rf "$PGHOST"
}

need_postgres() {
    start_postgres || {
        echo "postgres: SKIPPED, since no PostgreSQL server is installed"
        exit 77
    }
}
