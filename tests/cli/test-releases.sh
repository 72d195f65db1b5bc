# shellcheck shell=bash
# Starting a game, looking into its files, and carrying them into a new release.
# shellcheck source=tests/cli/common.sh
. "${top_srcdir:?}/tests/cli/common.sh"

second_release() {
    need_plugin schema rules
    game "\"codec\": \"json\", ${1-}"' "schema": {"plugin": "rules", "version": 2, "version_at": "/v",
        "migrations": [{"to": 2, "do": [{"move": "/coins", "to": "/gold"}]}],
        "content": {"items": ["rope"]},
        "references": [{"keys": "/bag", "in": "items", "if_stale": "prune"}]}'
    echo '{"v": 1, "coins": 5}' >first.json
    echo '{"v": 2, "bag": {"lamp": 1}}' >stale.json
}

test_init_writes_a_manifest_that_works_and_never_overwrites() {
    export HOME=$PWD XDG_DATA_HOME=$PWD/data
    mkdir 'Star "Fall"!'
    cd Star*
    expect 0 keepsake init
    grep -q '"game": "star-fall"' keepsake.json
    gives "keepsake.json: ok" check --strict
    keepsake set save-1 /gold 5
    keepsake set settings /volume 0.5
    gives 5 get save-1 /gold
    refuses 1 "already exists" init other
    grep -q star-fall keepsake.json
    gives '{"manifest":"b.json","game":"other"}' init other -m b.json --json
    refuses 2 "needs a name" init ... -m c.json
}

test_plugins_lists_options_and_modules_that_do_not_load() {
    echo junk | tee codec-junk.dll >codec-junk.so
    KEEPSAKE_PLUGIN_PATH=$PWD expect 0 keepsake plugins
    holds "$out" "codec junk: does not load"
    holds "$out" "  option root "
}

test_plugins_lists_the_extension_for_backups() {
    expect 0 keepsake plugins --json
    holds "$out" '"extensions":["address","backups",'
}

test_show_sees_through_filters_with_no_manifest() {
    need_plugin filter frame
    need_plugin filter zstd
    game '"codec": "json", "filters": ["zstd", "frame"]'
    keepsake set save /gold 7
    echo "not a manifest" >keepsake.json
    expect 0 keepsake show saves/save.json
    holds "$out" $'codec: json\nfilters: zstd, frame\nmeta:\n'
    holds "$out" $'value: {\n  "gold": 7\n}'
    refuses 1 keepsake.json show keepsake.json
}

test_diff_lists_the_places_where_files_differ() {
    echo '{"a": 1, "b": [1], "c": 1}' >one.json
    echo '{"b": [1, 2], "a": 1.0}' >two.json
    gives $'/a: 1 -> 1.0\n/b/1: (absent) -> 2\n/c: 1 -> (absent)' diff one.json two.json
    gives '{"lineage":"unknown","differences":[]}' diff one.json one.json --json
    refuses 1 "cannot read three.json" diff one.json three.json
}

test_diff_tells_how_two_copies_are_related() {
    need_plugin filter frame
    relation() { keepsake diff "$@" | sed -n '1s/:.*//p'; }
    game '"codec": "json", "filters": ["frame"]'
    keepsake set save /gold 1
    cp saves/save.json base.sav
    same "$(relation save base.sav)" same
    keepsake set save /gold 2
    cp saves/save.json laptop.sav
    same "$(relation save base.sav)" ahead
    same "$(relation base.sav laptop.sav)" behind
    cp base.sav saves/save.json
    keepsake set save /gold 3
    same "$(relation save laptop.sav)" diverged
}

test_a_dry_run_shows_each_change_and_migrate_makes_them() {
    second_release
    cp first.json saves/save.json
    expect 0 keepsake migrate --dry-run save
    holds "$out" "save: would be migrated"
    holds "$out" "  move /coins"
    cmp first.json saves/save.json
    expect 0 keepsake migrate save
    grep -q gold saves/save.json
    gives "save: up to date" migrate save
}

test_one_refused_save_does_not_stop_the_others_migrating() {
    second_release
    echo '{"v": 3}' >saves/save-1.json
    cp first.json saves/save-2.json
    expect 1 keepsake migrate
    holds "$errors" save-1
    holds "$out" "save-2: migrated"
}

test_check_judges_every_file_and_strict_fails_on_pruning() {
    second_release
    echo '{"v": 3}' >later.json
    expect 0 keepsake check --strict save first.json
    expect 0 keepsake check save stale.json
    holds "$errors" "warning: stale.json: "
    expect 1 keepsake check --strict save stale.json
    holds "$errors" "prunes content at /bag/lamp"
    expect 1 keepsake check save later.json gone.json first.json
    holds "$out" $'later.json: too_new\ngone.json: missing\nfirst.json: ok'
    refuses 2 FILE check save
}

test_check_takes_a_file_as_stored_or_as_exported() {
    need_plugin filter base64
    second_release '"filters": [{"plugin": "base64", "prefix": "save:"}],'
    keepsake import save first.json
    expect 0 keepsake check save saves/save.json first.json
    echo '{"v": 3}' >later.json
    expect 1 keepsake check save later.json
    holds "$out" "later.json: too_new"
}

test_check_finds_a_gap_in_the_migrations() {
    need_plugin schema rules
    game '"codec": "json", "schema": {"plugin": "rules", "version": 3, "version_at": "/v",
        "migrations": [{"to": 3, "do": []}]}'
    refuses 2 "version 2" check
}

test_the_demo_keeps_a_change_and_spares_a_damaged_save() {
    need_plugin codec cartridge
    need_plugin schema quiz
    expect 0 "$top_srcdir/examples/demo/demo.sh" "$top_builddir"
    holds "$out" $'Hello, Ada.\nSaved launch number 2.'
    holds "$out" "Not saved (protected)"
    holds "$out" "The damaged save is untouched."
}

run_tests releases
