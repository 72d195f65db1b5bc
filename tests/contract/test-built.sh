# shellcheck shell=bash
# Our own plugins keep their contracts. A backend that needs a server is tried beside that server.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

# passes KIND NAME [OPTIONS [FLAG...]]
passes() {
    need_plugin "$1" "$2"
    expect 0 keepsake test-plugin "$1" "{\"plugin\": \"$2\"${3:+, $3}}" "${@:4}"
    holds "$out" " passed, 0 failed"
}

test_the_memory_backend_passes_and_skipped_checks_say_why() {
    passes backend memory
    holds "$out" "threads_lose_no_update: the count is 1600"
    holds "$out" "skipped  a_save_outlives_its_context: it declares no durability"
}

test_the_posix_backend_passes_and_leaves_a_store_as_it_was() {
    mkdir saves scratch
    echo precious >saves/hero.sav
    TMPDIR=$PWD/scratch passes backend posix "\"root\": \"$PWD/saves\""
    holds "$out" "processes_lose_no_update: the count is 1600"
    holds "$out" "passed   a_killed_writer_leaves_a_whole_save"
    holds "$out" "passed   an_erased_save_leaves_not_even_its_name"
    holds "$out" "skipped  a_batch_is_all_or_nothing: it takes no batches with these options"
    same "$(find saves scratch -type f -size +0)" saves/hero.sav
    same "$(cat saves/hero.sav)" precious
}

test_the_file_backend_passes_with_batches() {
    [[ ${host_os:?} == mingw* ]] && backend=win32 || backend=posix
    passes backend "$backend" '"root": "saves", "batches": true'
    holds "$out" "passed   a_batch_is_all_or_nothing"
    holds "$out" "passed   an_erasure_harms_no_other_save_and_frees_the_name"
}

test_the_lmdb_backend_passes() {
    passes backend lmdb
    holds "$out" "passed   a_batch_is_all_or_nothing"
    [[ ${host_os:?} == mingw* ]] || holds "$out" "processes_lose_no_update: the count is 1600"
}

test_a_transient_run_is_not_mistaken_for_a_pass() {
    need_plugin backend posix
    KEEPSAKE_TRANSIENT=1 expect 1 keepsake test-plugin backend file
    holds "$out" KEEPSAKE_TRANSIENT
}

test_the_raw_codec_passes() { passes codec raw; }
test_the_json_codec_passes() { passes codec json; }
test_the_cartridge_codec_passes() { passes codec cartridge; }
test_the_fxsv_codec_passes() { passes codec fxsv; }
test_the_cbor_codec_passes() { passes codec cbor; }

test_the_adventure_codec_passes() {
    passes codec adventure "\"catalogue\": \"$top_srcdir/conf/adventure-catalogue.json\""
}

test_the_base64_filter_passes() { passes filter base64 '"prefix": "save:"'; }
test_the_frame_filter_passes() { passes filter frame; }
test_the_zstd_filter_passes() { passes filter zstd; }
test_the_seal_filter_passes() { passes filter seal '"keys": "key"' -D key=0123456789abcdef0123456789abcdef; }

test_the_deflate_filter_passes() {
    for format in gzip zlib raw; do
        passes filter deflate "\"format\": \"$format\""
    done
}

test_the_quiz_schema_passes() { passes schema quiz; }

test_the_rules_schema_passes() {
    passes schema rules '"version": 1, "shape": {"type": "object", "properties":
        {"gold": {"type": "integer", "minimum": 0, "default": 5}}}'
}

test_the_ferravex_schema_passes() {
    need_plugin codec fxsv
    for type in preferences records ghost orchard; do
        passes schema ferravex "\"type\": \"$type\""
    done
}

test_a_wrong_call_is_told_from_a_failed_check() {
    expect 2 keepsake test-plugin codek json
    holds "$errors" 'did you mean "codec"'
    expect 2 keepsake test-plugin codec ./codec-none.so
    expect 2 keepsake test-plugin codec '{"indent": 2}'
    expect 2 keepsake test-plugin codec json --timeout soon
    expect 2 keepsake test-plugin codec jsno
    holds "$out" 'the nearest is "json"'
}

run_tests contract
