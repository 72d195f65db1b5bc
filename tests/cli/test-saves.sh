# shellcheck shell=bash
# Reading, changing, repairing and moving saves.
# shellcheck source=tests/cli/common.sh
. "${top_srcdir:?}/tests/cli/common.sh"

test_a_change_is_there_in_the_next_run() {
    game
    gives "" set save "" '{"gold": 1, "bag": ["rope"]}'
    echo '"lamp"' | gives "" set save /bag/- -
    gives '{"slot":"save","state":"loaded"}' unset save /gold --json
    gives $'{\n  "bag": [\n    "rope",\n    "lamp"\n  ]\n}' get save
    gives '"lamp"' get save /bag/1
    refuses 1 "nothing at /gold" get save /gold
    refuses 1 /gold unset save /gold
}

test_numbers_and_bytes_pass_through_exactly() {
    local value='[9007199254740993,-9223372036854775808,18446744073709551615,1,1.0,-0.0,'
    value+="{\"\$bytes\":\"AP8=\"}]"
    game
    keepsake set save "" "$value"
    gives "$value" get save --json
}

test_infinity_is_printed_as_it_can_be_set() {
    game
    keepsake set save "" '[1e99999, -1e99999]'
    gives '[1e99999,-1e99999]' get save --json
    keepsake set plain "" '[1e99999, 2]'
    gives '/1: -1e99999 -> 2' diff save plain
}

test_nan_is_printed_as_text_with_one_warning() {
    need_plugin codec cbor
    local warning='JSON has no NaN, so that number is printed as the text "NaN"'
    game '"codec": "cbor"'
    # {"a": [NaN, Infinity], "b": NaN}
    printf '\xd9\xd9\xf7\xa2\x61a\x82\xf9\x7e\x00\xf9\x7c\x00\x61b\xf9\x7e\x00' >saves/save.sav
    expect 0 keepsake get save /b
    same "$out" '"NaN"'
    same "$errors" "keepsake: warning: $warning"
    expect 0 keepsake show saves/save.sav --json
    holds "$out" '"value":{"a":["NaN",1e99999],"b":"NaN"}'
    holds "$errors" '{"warning":"JSON has no NaN'
    keepsake set plain "" '{"a": [1, 1e99999], "b": null}'
    expect 0 keepsake diff save plain
    same "$out" $'/a/0: "NaN" -> 1\n/b: "NaN" -> null'
    same "$errors" "keepsake: warning: $warning"
    gives "" diff save saves/save.sav
}

test_a_file_that_the_manifest_names_may_have_comments() {
    need_plugin schema rules
    game '"codec": "json", "schema": {"plugin": "rules", "shape": "shape.json"}'
    printf '// Ours\n{"type": "object", "properties": {"gold": {"default": 5,},},}' >shape.json
    gives 5 get save /gold
}

test_a_refused_save_prints_only_its_error_and_is_untouched() {
    game
    printf '{"gold": 1,\n' | tee saves/save.json >before
    refuses 1 "line 2" get save
    refuses 1 "line 2" view save
    refuses 1 "line 2" set save /gold 2
    refuses 1 "line 2" export save
    cmp saves/save.json before
    expect 0 keepsake list save
    holds "$out" "save  refused           12  damaged: "
}

test_a_recovered_save_comes_with_one_warning() {
    game '"codec": "json", "history": 1, "recover": true'
    keepsake set save /gold 1
    keepsake set save /gold 2
    echo junk >saves/save.json
    expect 0 keepsake get save /gold --json
    same "$out" 2
    holds "$errors" '{"warning":"'
    same "$(wc -l <<<"$errors")" 1
}

test_set_keeps_a_tag_that_fits_and_as_chooses_one() {
    need_plugin codec fxsv
    game '"codec": "fxsv"'
    tags() { keepsake show saves/save.fxsave --json | sed 's/.*"tags"://'; }
    keepsake set save /a 1 --as u64
    keepsake set save /b 1 --as f64
    keepsake set save /c '"AP8="' --as bytes
    keepsake set save /a 2.0
    keepsake set save /b 2
    same "$(tags)" '{"a":"u64","b":"f64","c":"bytes"}}'
    keepsake set save "" '{"a": 3, "b": 3}'
    expect 0 keepsake show saves/save.fxsave
    holds "$out" $'fields:\n  a (u64): 3\n  b (f64): 3.0'
    holds "$out" "  generation: 6"
    keepsake set save /a -1
    keepsake set save /b 9007199254740993
    same "$(tags)" '{"a":"i64","b":"i64"}}'
    refuses 2 "does not fit" set save /a -1 --as u64
    refuses 2 "does not fit" set save /a 1 --as text
    refuses 2 "not base64" set save /a '"?"' --as bytes
}

test_an_action_changes_the_save_and_the_view_shows_it() {
    need_plugin schema ferravex
    game '"codec": "fxsv", "schema": {"plugin": "ferravex", "type": "preferences"}'
    gives "" "do" save set '{"muted": true}'
    expect 0 keepsake view save '{}' --json
    holds "$out" '"muted":true'
    refuses 2 set "do" save sett
}

test_reset_remove_and_restore_lose_nothing_until_a_purge() {
    game
    keepsake set save /gold 1
    gives "" reset save
    gives "{}" get save
    gives "" remove save
    refuses 1 save remove save
    expect 0 keepsake history save
    same "$(grep -c pinned <<<"$out")" 2
    gives "" restore save 1
    gives 1 get save /gold
    refuses 1 99 restore save 99
    gives "" history save --purge
    gives "[]" history save --json
}

test_list_shows_plain_slots_and_the_saves_of_a_family() {
    game
    echo '{}' | tee saves/save-10.json >saves/save-2.json
    gives $'save-2   loaded             3\nsave-10  loaded             3' list 'save-*'
    expect 0 keepsake list --json
    holds "$out" '{"slot":"plain","state":"missing"'
}

test_export_and_import_use_the_codecs_own_file() {
    need_plugin filter base64
    game '"codec": "json", "filters": ["base64"]'
    keepsake set save /gold 7
    gives "" export save out.json
    grep -q gold out.json
    keepsake export save | gives "" import save-1 -
    cmp saves/save.json saves/save-1.json
    echo '{' >bad.json
    refuses 1 bad.json import save bad.json
    gives 7 get save /gold
}

test_a_failed_export_leaves_the_file_as_it_was() {
    game
    head -c 100000 /dev/zero >saves/blob.sav
    mkdir out
    echo good >out/copy
    refuses 1 save export save out/copy
    (trap '' XFSZ && ulimit -f 20 && refuses 1 "cannot write out/copy" export blob out/copy)
    same "$(cat out/*)" good
}

test_export_writes_through_a_link_and_keeps_permissions() {
    game
    keepsake set save /gold 7
    touch private
    chmod 600 private
    ln -s private link
    keepsake export save link
    [ -L link ]
    cmp private saves/save.json
    same "$(find private -perm 600)" private
}

test_copy_crosses_formats() {
    need_plugin codec cartridge
    game '"codec": "cartridge"'
    keepsake set plain /gold 7
    gives "" copy plain save
    grep -q schema_version saves/save.sav
    gives "" diff plain save
    refuses 1 save-1 copy save-1 save
}

test_copying_a_store_shows_progress_only_on_a_terminal() {
    game
    keepsake set save /gold 1
    keepsake set save-1 /gold 2
    gives "copied 2 saves from disk to spare" copy --stores disk spare
    cmp saves/save-1.json spare/save-1.json
    refuses 2 spare copy --stores disk sprae
    expect 0 on_terminal "keepsake copy --stores disk spare"
    holds "$out" "2/2 "
}

test_import_takes_the_other_side_of_a_cloud_conflict() {
    need_plugin filter frame
    game '"codec": "json", "filters": ["frame"]'
    keepsake set save-1 /gold 7
    refuses 1 "add --stored" import save saves/save-1.json
    gives "" import --stored save saves/save-1.json
    gives 7 get save /gold
}

test_a_store_copy_says_when_a_history_stays_behind() {
    game '"codec": "json", "history": 2'
    keepsake set save /gold 1
    keepsake copy --stores disk spare
    keepsake set save /gold 2
    expect 0 keepsake copy --stores disk spare
    holds "$errors" "came without its history"
}

run_tests saves
