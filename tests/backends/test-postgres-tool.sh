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

# database OPTIONS: write a manifest whose slots are in a postgres store with these options.
database() {
    cat >keepsake.json <<END
{"stores": {"db": {"plugin": "postgres", $1}},
 "slots": {"save-*": {"store": "db", "codec": "json"}, "blob": {"store": "db", "codec": "raw"}}}
END
}

# However libpq cuts these up, the host that it finds is a folder of ours.
test_no_message_shows_a_password() {
    local conninfo said here=${PWD//\//%2F} ours="?host=$PGHOST&port=$PGPORT&user=test"
    for conninfo in "host=$PWD password=hunter2" "password=hunter2 hots=x" "password='hunter2" \
        "password=hunter2 dbname=nowhere" "user= password=hunter2" "sslmode= password=hunter2" \
        "dbname=postgresql://ada:hunter2@/game" \
        "postgresql://ada:hunter2@/game?host=$PWD" \
        "postgresql://ada:hunter2/x@/game?host=$PWD" \
        "postgresql://ada:x@$here%2Fhunter2@/game" \
        "postgresql://ada:x@y/hunter2@/game$ours" \
        "postgresql://ada:1/hunter2@/game$ours" \
        "postgresql://?password=x@$here%2Fhunter2"; do
        database "\"conninfo\": \"$conninfo\""
        said=$(keepsake check 2>&1; keepsake set save-1 /gold 1 2>&1) && fail "$conninfo worked"
        [[ $said != *hunter2* ]] || fail "it said: $said"
    done
}

test_an_at_sign_is_taken_wherever_it_is_unambiguous() {
    local conninfo
    for conninfo in "password=a@b/c" "postgresql://test:a%40b%2Fc@/postgres?host=$PGHOST" \
        "postgresql://test:x@/postgres?host=$PGHOST&application_name=a@b" \
        "postgresql:///postgres?host=$PGHOST&password=a@b"; do
        database "\"table\": \"signs\", \"conninfo\": \"$conninfo\""
        expect 0 keepsake set save-1 /gold 1
    done
}

need_postgres
run_tests postgres-tool
