# shellcheck shell=bash
# The lmdb backend under the tool.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

game() {
    cat >keepsake.json <<'END'
{"stores": {"db": {"plugin": "lmdb", "path": "${folder:-disk}/saves.lmdb"}},
 "slots": {"save": {"store": "db", "codec": "json", "history": 2}}}
END
    printf '"%0600000d"' 0 >large.json
}

test_a_save_that_outgrew_the_map_exports_to_a_portable_file_and_imports_again() {
    game
    keepsake set save /gold 1
    keepsake set save /world - <large.json
    keepsake export save portable.json
    keepsake -D folder=elsewhere import save portable.json
    keepsake -D folder=elsewhere export save | cmp - portable.json
    holds "$(head -c 30 portable.json)" '"gold": 1'
}

test_a_full_disk_is_reported_as_one_and_keeps_the_save() {
    game
    mkdir disk
    mount -t tmpfs -o size=256k tmpfs disk 2>/dev/null || skip "cannot mount a tmpfs"
    trap 'umount disk' EXIT
    cat /dev/zero >disk/filler 2>/dev/null || true
    expect 1 keepsake --json set save /gold 1
    holds "$errors" '"status":"full"'

    rm disk/filler
    keepsake set save /gold 1
    expect 1 keepsake --json set save /world - <large.json
    holds "$errors" '"status":"full"'
    expect 0 keepsake --json get save
    same "$out" '{"gold":1}'
    keepsake set save /gold 2
}

test_the_ready_manifest_saves_a_chunk() {
    need_plugin codec cbor
    need_plugin filter zstd
    export XDG_DATA_HOME=$PWD HOME=$PWD
    expect 0 keepsake -m "$top_srcdir/conf/lmdb.json" set chunk-3_-4 /blocks '[1, 2]'
    expect 0 keepsake -m "$top_srcdir/conf/lmdb.json" get chunk-3_-4 /blocks/1
    same "$out" 2
}

test_a_store_copy_fails_rather_than_strand_a_damaged_save() {
    cat >keepsake.json <<'END'
{"stores": {"db": {"plugin": "lmdb", "path": "saves.lmdb"}, "disk": {"plugin": "file", "root": "new"}},
 "slots": {"a": {"store": "db", "codec": "json"}, "b": {"like": "a"}}}
END
    keepsake set a /name '"precious"'
    keepsake set b /gold 1
    LC_ALL=C sed -i.old s/precious/precioux/g saves.lmdb
    expect 1 keepsake copy --stores db disk
    holds "$errors" 'slot "a" was left behind'
    same "$(ls new)" b.json
}

run_tests lmdb-tool
