#!/bin/bash
# The ready manifest, as a team meets it through the tool.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

old_save='{"version": 1, "gold": 18446744073709551615, "inventory": {"sword": 1, "rope": 2}}'

begin() {
    sed 's|"root": "[^"]*"|"root": "."|' "$top_srcdir/conf/rules.json" >keepsake.json
    echo "$old_save" >progress.json
}

edit_manifest() {
    sed "$1" keepsake.json >edited && mv edited keepsake.json
}

test_the_ready_manifest_is_sound() {
    expect 0 keepsake -m "$top_srcdir/conf/rules.json" check --strict
    same "$errors" ""
}

test_check_finds_a_gap_in_the_chain() {
    begin
    edit_manifest 's/"version": 2/"version": 3/'
    expect 2 keepsake check
    holds "$errors" "no step to version 3"
}

test_check_names_a_misspelt_word() {
    begin
    edit_manifest 's/"rename_keys"/"rename_kyes"/'
    expect 2 keepsake check
    holds "$errors" '/migrations/0/do/1/rename_kyes'
    holds "$errors" 'did you mean "rename_keys"?'
}

test_a_strict_check_fails_on_a_save_that_would_be_pruned() {
    begin
    expect 0 keepsake check progress progress.json
    expect 1 keepsake check --strict progress progress.json
    holds "$out$errors" rope
}

test_a_dry_run_shows_each_change_and_makes_none() {
    begin
    expect 0 keepsake migrate --dry-run
    holds "$out" /player/gold
    holds "$out" iron_sword
    holds "$out" /inventory/rope
    same "$(cat progress.json)" "$old_save"
}

test_migrate_stores_the_current_version() {
    begin
    expect 0 keepsake migrate
    holds "$(tr -d ' \n' <progress.json)" '"version":2'
    expect 0 keepsake get progress /player/gold
    same "$out" 18446744073709551615
}

test_sections_are_purged_only_once_the_mods_are_named() {
    begin
    echo '{"version": 2, "mods": {"fishing": 1, "pets": 2}}' >progress.json
    expect 1 keepsake 'do' progress purge
    expect 0 keepsake --json -D mods=pets view progress
    holds "${out// /}" '"unknown_sections":["fishing"]'
    expect 0 keepsake -D mods=pets 'do' progress purge
    expect 0 keepsake --json get progress /mods
    same "${out// /}" '{"pets":2}'
}

run_tests 'rules: tool'
