#!/bin/bash
# FXSV saves from the command line, and where conf/ferravex.json finds them.
# shellcheck source=tests/support/suite.sh
. "$top_srcdir/tests/support/suite.sh"

unset FERRAVEX_SAVE_DIR XDG_DATA_HOME XDG_CONFIG_HOME

ferravex() { HOME=$PWD/home keepsake -m "$top_srcdir/conf/ferravex.json" -D game=neon-swarm "$@"; }
compact() { tr -d ' \n' <<<"$out"; }
exists() { [ -f "$1" ] || fail "there is no $1"; }
on_linux() { [[ ${host_os:?} == linux* ]] || skip "these are the folders of Linux"; }

untyped_manifest() {
    cat >keepsake.json <<'END'
{
  "stores": {"disk": {"plugin": "file", "root": "."}},
  "slots": {
    "hero": {"store": "disk", "codec": {"plugin": "fxsv", "schema_id": 7, "version": 3}},
    "web": {"like": "hero", "filters": [{"plugin": "base64", "prefix": "fxsv1:"}]}
  }
}
END
}

# The tag of a save's only field, whose key has four bytes.
tag() { od -An -tu1 -j41 -N1 hero.fxsave | tr -d ' '; }

test_set_keeps_a_tag_while_the_number_fits() {
    untyped_manifest
    expect 0 keepsake set hero /gold 5 --as u64
    expect 0 keepsake set hero /gold 6
    expect 0 keepsake set hero /gold 7.0
    same "$(tag)" 1
    expect 0 keepsake set hero /gold -1
    same "$(tag)" 2
    expect 0 keepsake set hero /gold 0.5
    expect 0 keepsake set hero /gold 2
    same "$(tag)" 3
}

test_as_changes_a_tag_alone() {
    untyped_manifest
    expect 0 keepsake set hero /gold 5 --as i64
    same "$(tag)" 2
    expect 0 keepsake set hero /gold 5 --as u64
    same "$(tag)" 1
}

test_what_fxsv_cannot_hold_is_refused_with_its_class() {
    untyped_manifest
    expect 1 keepsake --json set hero /bag '[1]'
    holds "$errors" '"invalid_data"'
    holds "$errors" /bag
    [ ! -e hero.fxsave ] || fail "a save was written"
}

test_show_prints_the_header_tags_and_fields() {
    untyped_manifest
    for slot in hero web; do
        expect 0 keepsake set $slot /gold 250 --as u64
        expect 0 keepsake show $slot.fxsave
        for word in fxsv schema_id version generation gold u64 250; do
            holds "$out" $word
        done
    done
    holds "$out" base64
}

test_show_says_where_a_file_is_damaged() {
    untyped_manifest
    expect 0 keepsake set hero /gold 250
    head -c 50 hero.fxsave >cut.fxsave
    expect 1 keepsake show cut.fxsave
    holds "$errors" "offset 28"
}

test_actions_change_what_the_view_shows() {
    expect 0 ferravex "do" records record '{"id": "dunes", "context": "1", "score": "90"}'
    expect 0 ferravex "do" records record '{"id": "dunes", "context": 1, "score": 5, "time_us": 7}'
    expect 0 ferravex view records
    same "$(compact)" \
        '{"entries":[{"id":"dunes","context":"1","score":"90","fastest_us":"7","runs":"2"}]}'
    expect 1 ferravex --json "do" preferences set '{"quality": 4}'
    holds "$errors" '"invalid_data"'
}

test_saves_are_in_the_data_folder() {
    on_linux
    expect 0 ferravex "do" preferences commit
    exists home/.local/share/ferravex/saves/neon-swarm/preferences.fxsave
    XDG_DATA_HOME=$PWD/data expect 0 ferravex "do" records commit
    exists data/ferravex/saves/neon-swarm/records.fxsave
}

test_an_absolute_save_dir_outranks_the_data_folder() {
    export FERRAVEX_SAVE_DIR=$PWD/saves
    for slot in preferences best-lap checkpoint; do
        expect 0 ferravex "do" $slot commit
    done
    exists saves/neon-swarm/preferences.fxsave
    exists saves/pocket-rally/best-lap.fxsave
    exists saves/orchard-guard/checkpoint.fxsave
}

test_an_empty_or_relative_save_dir_is_skipped() {
    on_linux
    FERRAVEX_SAVE_DIR='' expect 0 ferravex "do" preferences commit
    FERRAVEX_SAVE_DIR=saves XDG_DATA_HOME=data expect 0 ferravex "do" records commit
    exists home/.local/share/ferravex/saves/neon-swarm/preferences.fxsave
    exists home/.local/share/ferravex/saves/neon-swarm/records.fxsave
}

test_with_no_folder_the_missing_variable_is_named() {
    on_linux
    expect 2 env -u HOME keepsake -m "$top_srcdir/conf/ferravex.json" get preferences
    holds "$errors" HOME
}

test_reading_creates_nothing() {
    expect 0 ferravex check
    expect 0 ferravex get preferences /quality
    same "$out" 0
    [ ! -e home ] || fail "something was written"
}

test_the_control_profile_is_carried_untouched() {
    on_linux
    printf 'FXIN\1\0\377\r\n%040d' 0 >profile
    FERRAVEX_SAVE_DIR=$PWD/saves expect 0 ferravex import controls profile
    cmp profile home/.config/ferravex/controls/neon-swarm.fxin
    expect 0 ferravex export controls again
    cmp profile again
}

test_a_games_name_cannot_lead_out_of_the_save_folder() {
    for name in ../outside Neon 'a b'; do
        FERRAVEX_SAVE_DIR=$PWD/saves expect 2 ferravex -D "game=$name" "do" preferences commit
        holds "$errors" "1 to 64 of a-z"
    done
    same "$(ls -A)" ""
}

run_tests "fxsv from the command line"
