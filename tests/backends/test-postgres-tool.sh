# shellcheck shell=bash
# The postgres backend under the tool: its contract, and moving a store in and out of it.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"
# shellcheck source=tests/backends/server.sh
. "$top_srcdir/tests/backends/server.sh"

test_it_keeps_the_backend_contract() {
    expect 0 keepsake test-plugin backend postgres
    holds "$out" " passed, 0 failed, "
    same "$(grep ^skipped <<<"$out" | grep -Ev 'not offer the extension|prefix to vary')" ""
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
    local conninfo said leaks="" here=${PWD//\//%2F} ours="?host=$PGHOST&port=$PGPORT&user=test"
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
        [[ $said != *hunter2* ]] || leaks+=$'\n'$said
    done
    same "$leaks" ""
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

test_nothing_that_the_server_says_as_it_greets_reaches_stderr() {
    psql -qX -c 'CREATE ROLE warned SUPERUSER LOGIN' \
        -c "ALTER ROLE warned SET default_tablespace = 'nowhere'" 2>/dev/null
    expect 0 psql -X -U warned -c ''
    holds "$errors" WARNING
    database '"table": "warned", "conninfo": "user=warned"'
    expect 0 keepsake set save-1 /gold 1
    same "$errors" ""
}

test_a_password_file_that_others_can_read_is_named_in_the_error_and_not_on_stderr() {
    echo '*:*:*:*:hunter2' >.pgpass
    chmod 644 .pgpass
    database '"table": "lax"'
    PGPASSFILE=$PWD/.pgpass expect 0 keepsake set save-1 /gold 1
    same "$errors" ""
    HOME=$PWD PGPASSFILE='' expect 0 keepsake set save-1 /gold 2
    same "$errors" ""
    HOME=$PWD PGPASSFILE='' PGUSER=stranger expect 1 keepsake set save-1 /gold 3
    holds "$errors" "the password file was ignored"
}

test_a_private_password_file_is_used() {
    psql -qX -c "CREATE ROLE guarded SUPERUSER LOGIN PASSWORD 'hunter2'"
    "$PGHOST/run" sed -i.old '1i local all guarded scram-sha-256' data/pg_hba.conf
    "$PGHOST/run" pg_ctl -s -w -t 300 -D data -l log -m fast restart
    database '"table": "guarded", "conninfo": "user=guarded"'
    expect 1 keepsake set save-1 /gold 1
    (umask 077 && echo '*:*:*:guarded:hunter2' >.pgpass)
    HOME=$PWD PGPASSFILE=$PWD/.pgpass expect 0 keepsake set save-1 /gold 1
}

test_an_answer_that_tls_has_decrypted_is_not_waited_for() {
    command -v python3 >/dev/null || skip "there is no python3"
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem \
        2>/dev/null || skip "openssl cannot make a certificate"
    # The relay ends with its standard input, and so with this test.
    coproc python3 "$top_srcdir/tests/backends/tls-relay.py" cert.pem key.pem "$PGHOST/.s.PGSQL.$PGPORT"
    local port tls="host=127.0.0.1 gssencmode=disable sslmode=verify-full sslrootcert=cert.pem"
    read -r port <&"${COPROC[0]}"
    database "\"table\": \"tls\", \"conninfo\": \"$tls port=$port\""

    expect 0 keepsake set save-1 /gold 1
    psql -qX -c "INSERT INTO tls SELECT 'other-' || n, '', '' FROM generate_series(1, 1000) AS n"
    expect 0 keepsake list
    holds "$out" save-1

    head -c 3000000 /dev/urandom >sent
    expect 0 keepsake import --stored blob sent
    expect 0 keepsake export blob received
    cmp sent received
    # A client that stalls may be woken by the server giving up on it, and then seem to succeed.
    expect 1 grep idle-in-transaction "$PGHOST/log"
}

need_postgres
run_tests postgres-tool
