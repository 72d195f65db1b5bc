#!/bin/bash
# The example game, played with conf/adventure.json.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

# play COMMANDS [REV FINGERPRINT]: one session, with its commands between commas.
play() {
    unset XDG_DATA_HOME XDG_CONFIG_HOME
    HOME=$PWD expect 0 "$top_builddir/examples/adventure/adventure" \
        "$top_srcdir/conf/adventure.json" "${@:2}" <<<"${1//,/$'\n'}"
}

saves() { dirname "$(find . -name autosave.json)"; }

test_the_walkthrough_plays_every_flow() {
    play "$(cat "$top_srcdir/examples/adventure/walkthrough.txt")"
    same "$out" "You are in: quay
Saved.
Exported night-ferry-save.json.
Replace that save? (yes/no)
You are in: quay
Imported into slot-2.
You are in: galley
In galley, carrying: ticket lantern
slot-1: On deck
slot-2: The galley
You are in: deck
In deck, carrying: ticket
Deleted.
There is no save.
Updating."
    play continue,look
    holds "$out" "In deck, carrying: ticket"
    same "$(cat "$(find . -name lang)")" fr
    holds "$(cat "$(find . -name settings.json)")" true
}

test_an_import_whose_copy_fails_leaves_the_current_game() {
    play "new,go deck,export file.json,new,take key"
    # Far over the size limit of the shell below, which the rest of the game's files are under.
    sed "s/\"flags\": {}/\"flags\": {\"a\": \"$(printf %05000d 0)\"}/" file.json >large.json
    trap '' XFSZ
    ulimit -f 4
    play "continue,import large.json,look"
    holds "$out" "Import failed"
    holds "$out" "In quay, carrying: key"
}

test_with_no_free_slot_an_import_loads_with_no_copy() {
    play "new,save 1,save 2,save 3,go deck,export file.json,new,import file.json,list"
    holds "$out" "no copy.
You are in: deck
slot-1: The quay
slot-2: The quay
slot-3: The quay"
}

test_a_refused_import_changes_nothing() {
    echo '{}' >file.json
    play "new,take key,import file.json,look,list"
    holds "$out" "/v is missing"
    [[ $out == *"carrying: key" ]] || fail "$out"
}

test_a_first_release_save_is_adopted_from_the_older_store() {
    play new
    local folder
    folder=$(saves)
    mkdir "$folder/legacy"
    rm "$folder/autosave.json"
    cp "$top_srcdir/tests/adventure/releases/1.json" "$folder/legacy/night-ferry.save"
    play continue,look
    holds "$out" "In galley, carrying: ticket lantern"
    [ ! -e "$folder/legacy/night-ferry.save" ] || fail "the old copy was not retired"
}

test_another_revisions_save_asks_first() {
    play "new,save 1" 1 aaa
    play "continue,load 1" 1 aaa
    same "$out" $'You are in: quay\nYou are in: quay'
    play "continue,no,look" 1 bbb
    same "$out" $'The game has changed since this save. Resume here? (yes/no)\nNo game is in progress.'
    play "load 1,yes" 2 ccc
    holds "$out" "revision 1"
    holds "$out" "You are in: quay"
}

test_a_save_from_another_world_resumes_in_that_world() {
    play "new,go deck"
    sed 's/"mode": "story"/"mode": "remix"/' "$(saves)/autosave.json" >remix.json
    mv remix.json "$(saves)/autosave.json"
    play continue,no
    holds "$out" "does not load"
    play continue,yes
    holds "$out" "You are in: deck"
    holds "$(cat "$(saves)/autosave.json")" '"mode": "remix"'
}

test_an_update_waits_for_a_save_that_works() {
    play "new,go nowhere,update,go deck,update"
    holds "$out" $'Staying on this version.\nUpdating.'
}

run_tests "adventure example"
