# shellcheck shell=bash
# shellcheck source=tests/backends/server.sh
. "${top_srcdir:?}/tests/backends/server.sh"

need_postgres
"${top_builddir:?}/tests/backends/postgres-standby"
