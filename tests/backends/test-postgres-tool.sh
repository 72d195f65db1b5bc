# shellcheck shell=bash
# The postgres backend under the tool: its contract, and moving a store in and out of it.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"
# shellcheck source=tests/backends/server.sh
. "$top_srcdir/tests/backends/server.sh"

test_it_keeps_the_backend_contract() {
    expect 0 keepsake test-plugin backend postgres
    holds "$out" " passed, 0 failed, 0 skipped"
    holds "$out" "processes_lose_no_update: the count is 1600"
    same "$(psql -XAtc 'SELECT count(*) FROM keepsake')" 0
}

test_a_store_goes_through_lmdb_and_postgres_and_comes_back_byte_for_byte() {
    need_plugin backend lmdb
    cat >keepsake.json <<'END'
{"stores": {"first": {"plugin": "posix", "root": "first"},
            "lmdb": {"plugin": "lmdb", "path": "saves.lmdb"},
            "postgres": {"plugin": "postgres", "table": "journey"},
            "last": {"plugin": "posix", "root": "last"}},
 "slots": {"story-*": {"store": "first", "codec": "json", "history": 2},
           "blob": {"store": "first", "codec": "raw"}}}
END
    for gold in 1 2 3; do keepsake set story-1 /gold "$gold"; done
    keepsake set story-2 /seed 18446744073709551615
    head -c 300000 /dev/urandom >first/blob.sav
    printf '{"cut sh' >first/story-3.json

    expect 0 keepsake copy --stores first lmdb
    expect 0 keepsake copy --stores lmdb postgres
    expect 0 keepsake --json copy --stores postgres last
    holds "$out" '"copied":4'
    diff -r -x '*.lock' first last
}

test_the_ready_manifest_saves_a_player() {
    need_plugin codec cbor
    expect 0 keepsake -m "$top_srcdir/conf/postgres.json" set player-7 /gold 5
    expect 0 keepsake -m "$top_srcdir/conf/postgres.json" get player-7 /gold
    same "$out" 5
}

test_no_message_shows_a_password() {
    local conninfo
    for conninfo in "host=$PWD password=hunter2" "password=hunter2 hots=x" "password='hunter2" \
        "postgresql://ada:hunter2@/game?host=$PWD" "postgresql://ada:hunter2/x@/game" \
        "password=hunter2 dbname=nowhere"; do
        cat >keepsake.json <<END
{"stores": {"db": {"plugin": "postgres", "conninfo": "$conninfo"}},
 "slots": {"save": {"store": "db", "codec": "json"}}}
END
        said=$(keepsake check 2>&1; keepsake set save /gold 1 2>&1) && fail "$conninfo worked"
        [[ $said != *hunter2* ]] || fail "it said: $said"
    done
}

need_postgres
run_tests postgres-tool
