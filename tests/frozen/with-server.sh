# shellcheck shell=bash
# Runs samples.c, with a server that holds the PostgreSQL sample if one can be started.
# shellcheck source=tests/backends/server.sh
. "${top_srcdir:?}/tests/backends/server.sh"

unset KEEPSAKE_FROZEN_POSTGRES
if start_postgres; then
    psql -qX -v ON_ERROR_STOP=1 -o /dev/null <"$top_srcdir/tests/frozen/1.0/postgres/dump.sql" || exit
    export KEEPSAKE_FROZEN_POSTGRES=yes
fi
"${top_builddir:?}/tests/frozen/samples"
