# shellcheck shell=bash
# Rollbacks, conflict copies and merging, through the tool.
# shellcheck source=tests/cli/common.sh
. "${top_srcdir:?}/tests/cli/common.sh"

copy=story-1.sync-conflict-20260102-101010-ABCDEFG.sav

laptop() { keepsake -D machine=laptop "$@"; }

# Two machines that have each played on from one save.
fork() {
    cat >keepsake.json <<'END'
{"stores": {"disk": {"plugin": "file", "root": "${machine:-desk}"}},
 "slots": {"story-*": {"store": "disk", "codec": "json", "filters": ["frame"], "name": "${slot}.sav",
   "schema": {"plugin": "rules", "merge": {"/won": "union", "/best/*": "max", "/kills": "sum"}}}}}
END
    keepsake set story-1 '' '{"won": ["a"], "best": {}, "kills": 10, "name": "Ada"}'
    mkdir laptop
    cp desk/story-1.sav laptop/
    cp desk/story-1.sav first.sav
    keepsake set story-1 /kills 11
    laptop set story-1 '' '{"won": ["a", "b"], "best": {"x": 7}, "kills": 20, "name": "Ada"}'
}

test_a_rollback_warns_and_is_taken_back() {
    fork
    cp first.sav desk/story-1.sav
    expect 0 keepsake get story-1 /kills
    same "$out" 10
    holds "$errors" "is older than the one that this machine last wrote"
    expect 0 keepsake conflicts
    holds "$out" "story-1  ahead     (rolled back) 000002-save"
    expect 0 keepsake resolve story-1 take
    gives 11 get story-1 /kills
    gives "" conflicts story-1
    refuses 1 "no rollback" resolve story-1 take
    refuses 2 "CHOICE is keep" resolve story-1 mine
}

test_a_copy_is_listed_with_its_summary_and_merged_away() {
    fork
    laptop label story-1 /title '"Cliff\u001b"'
    cp laptop/story-1.sav "desk/$copy"
    expect 0 keepsake conflicts
    holds "$out" "story-1  diverged  $copy"
    holds "$out" 'Cliff\u001b'
    expect 0 keepsake conflicts --json
    holds "$out" "\"file\":\"$copy\",\"lineage\":\"diverged\""
    gives "" resolve story-1 merge "desk/$copy"
    gives 21 get story-1 /kills
    same "$(ls desk)" story-1.sav
}

test_a_merge_is_rehearsed_made_and_not_made_twice() {
    fork
    local changes=$'/won/1: (absent) -> "b"\n/best/x: (absent) -> 7\n/kills: 11 -> 21'
    gives "$changes" merge story-1 laptop/story-1.sav --dry-run
    gives 11 get story-1 /kills
    gives "$changes" merge story-1 laptop/story-1.sav
    gives "" merge story-1 laptop/story-1.sav
    gives 21 get story-1 /kills
    expect 0 keepsake diff story-1 laptop/story-1.sav
    holds "$out" "ahead:"
}

test_what_no_rule_settles_is_listed_and_nothing_is_written() {
    fork
    keepsake set story-1 /name '"Bo"'
    laptop set story-1 /name '"Cy"'
    cp desk/story-1.sav before
    for flag in --dry-run --json; do
        expect 1 keepsake merge story-1 laptop/story-1.sav $flag
        holds "$errors" "cannot merge"
        holds "$out" "both changed it"
    done
    expect 1 keepsake merge story-1 laptop/story-1.sav
    same "$out" 'conflict /name: mine "Bo", theirs "Cy": both changed it'
    cmp before desk/story-1.sav
}

test_a_file_that_does_not_load_is_not_merged() {
    fork
    head -c 60 laptop/story-1.sav >cut.sav
    refuses 1 "cut.sav" merge story-1 cut.sav
    refuses 1 "nothing.sav" merge story-1 nothing.sav
    gives 11 get story-1 /kills
}

test_loading_a_slot_lists_no_folder_but_its_history() {
    strace -o /dev/null true 2>/dev/null || skip "strace cannot be run"
    fork
    cp laptop/story-1.sav "desk/$copy"
    # The leak sanitizer cannot run under a tracer.
    ASAN_OPTIONS=detect_leaks=0 strace -f -y -e trace=getdents64 -o trace keepsake get story-1 >/dev/null
    grep -q 'story-1.sav.history>' trace
    if grep getdents trace | grep -v 'story-1.sav.history>'; then fail "a folder was listed"; fi
}

run_tests "cloud saves"
