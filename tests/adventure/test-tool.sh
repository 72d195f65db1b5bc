#!/bin/bash
# The keepsake tool on adventure saves: what a team runs before it ships a release.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

releases=$top_srcdir/tests/adventure/releases

# game [SED-SCRIPT]: a manifest in this folder, on the example's catalogue as edited.
game() {
    sed "${1:-}" "$top_srcdir/conf/adventure-catalogue.json" >content.json
    cat >keepsake.json <<'EOF'
{"stores": {"disk": {"plugin": "file", "root": "."}},
 "slots": {"auto": {"store": "disk", "codec": {"plugin": "adventure", "catalogue": "content.json"}},
           "slot-*": {"store": "disk",
                      "codec": {"plugin": "adventure", "catalogue": "content.json", "record": true}}}}
EOF
}

forget_a_rename='s/"renameItem": { "lamp": "lantern" }, //; s/"lamp"/"lantern"/'

test_a_stale_tail_is_refused_by_a_load_and_dropped_by_a_salvage() {
    game
    { cat "$releases/2.json" && echo '0}'; } >sent
    expect 1 keepsake check auto sent
    expect 0 keepsake salvage auto sent rescued
    holds "$out" "after the end of the JSON"
    expect 0 keepsake check auto rescued
}

test_a_dry_run_shows_each_change_and_writes_nothing() {
    game 's/"ticket", //'
    cp "$releases/1.json" auto.json
    expect 0 keepsake migrate --dry-run auto
    holds "$out" "drop /flags/cheat"
    holds "$out" 'rename /inventory/1: "candle" -> "lamp"'
    holds "$out" 'rename /room: "kitchen" -> "galley"'
    holds "$out" 'prune /inventory/0: "ticket"'
    cmp auto.json "$releases/1.json"
}

test_migrating_writes_schema_4_once_and_pins_the_old_bytes() {
    game
    cp "$releases/2.json" auto.json
    expect 0 keepsake migrate
    holds "$(cat auto.json)" $'"schema": 4,\n "gameId": "night-ferry",\n "gameSaveVersion": 3,'
    expect 0 keepsake --json history auto
    holds "$out" "$(wc -c <"$releases/2.json" | tr -d ' ')"
    expect 0 keepsake migrate auto
    same "$out" "auto: up to date"
}

test_every_shipped_release_still_loads() {
    game
    expect 0 keepsake check --strict auto "$releases"/*.json
    expect 0 keepsake check --strict slot-1 "$releases"/*.json
    [ ! -e auto.json ] || fail "checking wrote a save"
}

test_only_a_strict_check_fails_on_a_forgotten_rename() {
    game "$forget_a_rename"
    expect 0 keepsake check auto "$releases/2.json"
    holds "$errors" 'save adjusted after a content update: state.inventory "lamp"'
    expect 1 keepsake check --strict auto "$releases/2.json"
    holds "$errors" "/inventory/0"
}

test_a_release_that_no_longer_loads_fails_the_check() {
    game 's/"saveVersion": 3/"saveVersion": 4/'
    expect 1 keepsake --json check auto "$releases/1.json"
    holds "$errors" no_migration
    holds "$errors" "save version 1 cannot be migrated to 4"
}

test_a_mistake_in_a_step_fails_the_check_once_but_not_a_load() {
    game 's/dropFlag/dropFlags/'
    expect 2 keepsake check
    same "$(grep -c 'unknown field "dropFlags"' <<<"$errors")" 1
    cp "$releases/1.json" auto.json
    expect 0 keepsake get auto /flags/cheat
    same "$out" true
}

test_show_needs_no_catalogue_and_migrates_nothing() {
    echo "{\"meta\": {\"roomName\": \"Aloft\"}, \"envelope\": $(cat "$releases/2.json")}" >record
    for file in "$releases/1.json" "$releases/2.json" record; do
        expect 0 keepsake --json show "$file"
        holds "$out" '"adventure"'
        holds "$out" '"kitchen"'
    done
    holds "$out" '"night-ferry"'
    holds "$out" '"Aloft"'
}

test_show_calls_a_cut_envelope_damaged() {
    head -c 100 "$releases/2.json" >cut.json
    printf '\xEF\xBB\xBF\r\n' | cat - cut.json >marked.json
    for file in cut.json marked.json; do
        expect 1 keepsake --json show "$file"
        holds "$errors" corrupt
    done
}

test_a_file_goes_into_a_slot_and_out_again() {
    game
    expect 0 keepsake import slot-1 "$releases/2.json"
    expect 0 keepsake list
    holds "$out" "On deck"
    expect 0 keepsake export slot-1 out.json
    expect 0 keepsake import auto out.json
    expect 0 keepsake get auto /inventory/0
    same "$out" '"lantern"'
}

test_adoption_keeps_a_slots_date_and_revision() {
    game
    # shellcheck disable=SC2016 # A variable of the manifest.
    sed -i.old 's/"slot-\*": {/& "formerly": {"name": "old-${slot}"},/' keepsake.json
    printf '{"meta": {"at": 5, "revision": {"rev": 7, "fingerprint": "abc"}}, "state": %s}' \
        "$(cat "$releases/1.json")" >old-slot-1
    expect 0 keepsake migrate slot-1
    holds "$(cat slot-1.json)" '"at": 5,'
    holds "$(cat slot-1.json)" '"fingerprint": "abc"'
}

test_an_empty_flag_name_is_a_mistake_whatever_follows() {
    game 's/"from": 1,/& "renameFlag": {"a": ""},/; s/"from": 2,/& "renameFlag": {"": "z"},/'
    expect 2 keepsake check
    holds "$errors" "empty flag name"
}

run_tests "adventure tool"
