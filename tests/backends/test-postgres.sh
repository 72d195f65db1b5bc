# shellcheck shell=bash
# shellcheck source=tests/backends/server.sh
. "${top_srcdir:?}/tests/backends/server.sh"

need_postgres
status=0
for suite in postgres-extensions postgres; do
    "${top_builddir:?}/tests/backends/$suite" || status=1
done
exit "$status"
