# shellcheck shell=bash
# The contract suites pass sound plugins, and fail each flaw in the check that is meant for it.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

# try STATUS KIND FLAW [FLAG...]
try() {
    cp "$top_builddir/tests/contract/.libs/flawed.so" "$2-flawed.so"
    expect "$1" keepsake test-plugin "$2" \
        "{\"plugin\": \"./$2-flawed.so\", \"flaw\": \"$3\", \"root\": \"store\"}" "${@:4}"
}

# caught KIND FLAW WORDS [FLAG...]
caught() {
    try 1 "$1" "$2" "${@:4}"
    holds "$out" "FAILED   $3"
}

test_plugins_with_no_flaw_pass() {
    for kind in backend filter codec schema; do
        try 0 "$kind" none
        holds "$out" " passed, 0 failed"
    done
}

test_flawed_codecs_fail() {
    caught codec reads-doubles "hard_values_come_back_or_are_refused"
    caught codec lacks-bytes "it_holds_each_kind_that_it_declares: it declares the kind bytes"
    caught codec writes-too-deep "deep_and_large_values_come_back_or_are_refused"
    caught codec starts-afresh "noise_is_refused: it loads random bytes as {}"
    caught codec blames-storage "damaged_input_is_survived: loading a save cut at byte 0 answered"
}

test_flawed_filters_fail() {
    caught filter stops-at-nul "any_bytes_come_back"
    caught filter understates-bound "a_save_at_the_limit_comes_back_from_storage"
    caught filter crashes-on-damage "damaged_input_is_survived: it crashed"
}

test_flawed_schemas_fail() {
    caught schema starts-invalid "its_default_is_saved_and_loaded"
    caught schema saves-anything "what_it_saves_it_loads"
    caught schema loads-anything "what_it_loads_it_saves"
    caught schema loads-later "a_later_version_is_too_new"
    caught schema trusts-args "actions_and_the_view_survive_wrong_arguments: it crashed"
}

test_flawed_backends_fail() {
    caught backend takes-no-lock "processes_lose_no_update: 1600 updates"
    caught backend writes-in-place "a_killed_writer_leaves_a_whole_save: a kill left"
    caught backend cuts-at-limit "a_save_past_the_limit_is_refused_and_kept"
    caught backend hoards-history "history_is_kept_trimmed_and_purged"
    caught backend remembers-erased-names "an_erased_save_leaves_not_even_its_name"
    caught backend scrubs-everything "an_erasure_harms_no_other_save_and_frees_the_name"
}

test_a_crash_fails_only_its_own_check() {
    caught codec crashes-on-damage "damaged_input_is_survived: it crashed"
    holds "$out" "passed   instances_are_independent"
}

test_a_plugin_that_dies_or_hangs_at_once_fails_and_the_rest_is_skipped() {
    caught codec crashes "it_loads_and_accepts_its_options: it crashed"
    caught codec exits "it_loads_and_accepts_its_options: it ended the process"
    caught codec hangs "it_loads_and_accepts_its_options: it hung" --timeout 1
    holds "$out" "skipped  noise_is_refused: it depends on the check that failed"
}

test_what_a_plugin_prints_stays_out_of_the_result() {
    try 0 filter chatters --json
    [[ $out == '{"passed":'* ]] || fail "$out"
    holds "$errors" hello
}

test_a_backend_that_gives_a_strangers_save_is_never_written_to() {
    cp "$top_builddir/tests/contract/.libs/flawed.so" backend-flawed.so
    mkdir store
    echo precious >store/save@
    expect 1 keepsake test-plugin backend \
        "{\"plugin\": \"./backend-flawed.so\", \"flaw\": \"ignores-names\", \"root\": \"$PWD/store\"}"
    holds "$out" "FAILED   a_save_never_written_is_missing"
    same "$(ls store)" save@
    same "$(cat store/save@)" precious
}

run_tests flawed
