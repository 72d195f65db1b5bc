# shellcheck shell=bash
# The save menu, through the tool.
# shellcheck source=tests/cli/common.sh
. "${top_srcdir:?}/tests/cli/common.sh"

menu() {
    cat >keepsake.json <<'END'
{"profiles": "profile-*",
 "stores": {"shared": {"plugin": "file", "root": "saves"},
            "own": {"plugin": "file", "root": "saves/${name:profile}"}},
 "slots": {"manual-*": {"store": "own", "codec": "json", "filters": ["frame"]},
           "auto-*": {"like": "manual-*", "rotate": 2},
           "settings": {"store": "shared", "codec": "json"},
           "profile-*": {"store": "shared", "codec": "json"}}}
END
    gives 1 profiles add Ada
}

# answering TEXT COMMAND: run it on a terminal, where TEXT is typed.
answering() {
    on_terminal true
    echo "$1" | script -qec "$2" /dev/null
}

test_a_label_is_a_place_in_the_summary() {
    menu
    gives manual-1 save 'manual-*' '{}'
    gives "" label manual-1 '' '{"a": 1}'
    gives "" label manual-1 /b 2
    gives "" label manual-1 /summaryc 3
    refuses 2 'did you mean "/d"' label manual-1 d 4
    refuses 2 'did you mean "/d"' label manual-1 /summary/d 4
    expect 0 keepsake list manual-1 --json
    holds "$out" '"summary":{"a":1,"b":2,"summaryc":3}'
}

test_autosaves_rotate_and_continue_ignores_file_times() {
    menu
    refuses 1 "no save to continue" latest
    for slot in auto-1 auto-2 auto-1; do gives "$slot" save 'auto-*' '{}'; done
    gives manual-1 save 'manual-*' '{}'
    keepsake set auto-2 /gold 1
    keepsake set settings /volume 1
    touch -t 200001010000 saves/1/auto-2.json
    gives "" label manual-1 /title '"Quay"'
    gives auto-2 latest
    gives '{"slot":"manual-1"}' latest 'manual-*' --json
    expect 0 keepsake list --newest 'auto-*,manual-*'
    same "$(cut -d ' ' -f 1 <<<"$out" | xargs)" "auto-2 manual-1 auto-1"
}

test_a_save_that_fails_is_reported_once() {
    menu
    mkdir -p saves/1
    echo '{}' >saves/1/manual-1.json
    refuses 1 "not overwritten" save manual-1 2
    same "$(grep -c "not overwritten" <<<"$errors")" 1
}

test_a_thumbnail_is_listed_by_its_size() {
    menu
    local summary="{\"title\":\"Quay\\u001b\",\"thumbnail\":{\"\$bytes\":\"iVBORw0KGgo=\"}}"
    keepsake save manual-1 1 --summary "$summary" >/dev/null
    keepsake pin manual-1 $'boss\e[2J'
    for command in list "history manual-1"; do
        # shellcheck disable=SC2086
        expect 0 keepsake $command
        holds "$out" '{"title":"Quay\u001b","thumbnail":"(8 bytes)"}'
    done
    holds "$out" ' UTC  pinned  "boss\u001b[2J"'
    expect 0 keepsake list --json
    holds "$out" "$summary"
    gives "" unpin manual-1 2
    gives "" history manual-1
}

test_only_a_full_listing_finds_damage_deep_in_a_large_save() {
    menu
    printf '"%0100000d"' 0 | keepsake save manual-1 - >/dev/null
    printf x | dd of=saves/1/manual-1.json bs=1 seek=90000 conv=notrunc 2>/dev/null
    expect 0 keepsake list manual-1
    holds "$out" unloaded
    expect 0 keepsake list manual-1 --load
    holds "$out" damaged
}

test_a_title_survives_export_import_and_a_move() {
    menu
    keepsake save manual-1 '{"gold":1}' --summary '{"title":"Quay"}' >/dev/null
    keepsake export manual-1 shared.sav
    gives manual-2 import 'manual-*' shared.sav
    gives "" move manual-2 manual-3
    expect 0 keepsake list manual-3
    holds "$out" '{"title":"Quay"}'
    expect 0 keepsake export manual-3 --bare
    same "$(tr -d ' \n' <<<"$out")" '{"gold":1}'
    keepsake export manual-3 --stored | cmp - saves/1/manual-3.json
}

test_erase_takes_what_was_removed_earlier() {
    menu
    keepsake set manual-1 /gold 1
    keepsake set manual-2 /gold 2
    keepsake remove manual-2
    expect 0 keepsake list --removed
    same "$(cut -d ' ' -f 1 <<<"$out")" manual-2
    gives $'would erase manual-1\nwould erase manual-2' erase 'manual-*' --dry-run
    gives $'erased manual-1\nerased manual-2' erase 'manual-*' </dev/null
    same "$(find saves -name '*manual*')" ""
    gives "there is nothing to erase" erase 'manual-*' </dev/null
}

test_on_a_terminal_erase_asks_first() {
    menu
    keepsake set manual-1 /gold 1
    on_terminal true
    for answer in "" n; do
        expect 1 answering "$answer" "keepsake erase 'manual-*'"
        holds "$out" "will erase manual-1"
        gives 1 get manual-1 /gold
    done
    expect 0 answering y "keepsake erase 'manual-*'"
    gives "" list 'manual-*'
    keepsake set manual-1 /gold 1
    expect 0 answering n "keepsake erase --yes 'manual-*'"
    gives "" list 'manual-*'
}

test_commands_act_on_the_profile_that_was_switched_to() {
    menu
    keepsake set manual-1 /gold 1
    gives '{"id":2}' profiles add $'../Bo\n' --json
    gives "" profiles switch 2
    keepsake set manual-1 /gold 2
    gives 1 get manual-1 /gold -D profile=1
    gives $'*   2  ../Bo\\u000a\n    1  Ada' profiles
    refuses 2 "an ID is a number" profiles erase Ada
    gives $'erased manual-1 of profile 2\nerased profile-2' profiles erase 2 --yes
    gives 1 get manual-1 /gold
}

test_check_notices_profiles_that_share_their_saves() {
    menu
    expect 0 keepsake check --strict
    sed -i.old 's,/.{name:profile},,' keepsake.json
    expect 0 keepsake check
    holds "$out$errors" "all the profiles share their saves"
}

run_tests menu
