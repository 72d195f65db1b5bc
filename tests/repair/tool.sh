# shellcheck shell=bash
# shellcheck disable=SC2016 # The dollars are the manifest's.
# What support staff use: salvage, --mend, --define-file, --functions, and show on other tools' files.
# shellcheck source=tests/cli/common.sh
. "${top_srcdir:?}/tests/cli/common.sh"

rules='"codec": "json", "schema": {"plugin": "rules", "shape": {"additionalProperties": {"minimum": 0}}}'

# module PATH: a built module, whose suffix differs by platform.
module() {
    local file
    for file in "$top_builddir/${1%/*}/.libs/${1##*/}".{so,dll}; do
        if [ -e "$file" ]; then cp "$file" . && echo "${file##*/}"; fi
    done
}

test_salvage_writes_a_new_file_and_changes_no_slot() {
    game
    printf '{"gold": 900}00}' >saves/save.json
    gives 'damage:
  3 bytes after the end of the JSON are dropped
wrote out' salvage save saves/save.json out
    same "$(ls -A saves)" save.json
    same "$(cat saves/save.json)" '{"gold": 900}00}'
    gives "" import --stored save out
    gives 900 get save /gold
}

test_check_stored_takes_no_export_and_no_mistake_repeats_a_key() {
    game '"codec": "json", "filters": ["base64"]'
    echo '{"gold": 1}' >plain.json
    expect 0 keepsake check save plain.json
    expect 1 keepsake check --stored save plain.json
    for mistake in -DSECRET --defin=save_key=SECRET; do
        expect 2 keepsake "$mistake" get save
        [[ $errors != *SECRET* ]] || fail "$errors"
    done
}

test_salvage_replaces_nothing_and_a_failure_writes_nothing() {
    game
    printf '{"gold": 9' >saves/save.json
    refuses 2 "exists already" salvage save saves/save.json saves/save.json
    refuses 2 "must be a file" salvage save saves/save.json -
    refuses 1 "no member is whole" salvage save saves/save.json out
    refuses 1 "cannot read" salvage save absent out
    [ ! -e out ]
}

test_salvage_takes_changes_and_keeps_a_saves_text_as_text() {
    game
    printf '{"a": 1, "\\u001b": {"b": 2, "c' >in
    expect 0 keepsake salvage save in out /gold 5 --unset /a
    holds "$out" 'may lack members: the top level, /\u001b'
    expect 0 keepsake --json show out
    holds "$out" '"value":{"\u001b":{"b":2},"gold":5}'
    expect 0 keepsake --json salvage save - out2 <in
    holds "$out" '"incomplete":["","/\u001b"]'
}

test_mend_takes_every_fault_at_once() {
    game "$rules"
    echo '{"a": -1, "b": -2, "c": -3}' | tee original >saves/save.json
    refuses 1 "add --mend" set save /a 0
    refuses 1 "/b" set --mend save /a 0
    refuses 2 "each POINTER needs its JSON" set --mend save /a 0 /b
    cmp original saves/save.json
    gives "" set --mend save /a 0 /b 2 --unset /c
    gives '{"a":0,"b":2}' --json get save
    expect 0 keepsake history save
    holds "$out" invalid
    cmp original "$(find saves -name '*invalid*')"
}

test_unset_mends_too_and_a_sound_save_needs_no_pin() {
    game "$rules"
    echo '{"a": -1, "b": -2, "c": 3}' >saves/save.json
    refuses 1 "nothing at /z" unset --mend save /z
    gives "" unset --mend save /a /b
    gives "" set --mend save /c 4
    gives '{"c":4}' --json get save
    same "$(keepsake history save | grep -c invalid)" 1
    printf '{"c' >saves/save.json
    refuses 1 "keepsake salvage" set --mend save /c 4
}

test_a_key_from_a_file_keeps_its_zero_bytes() {
    need_plugin filter seal
    game '"codec": "json", "filters": ["seal"]'
    printf 'ab\0cd\n' >key
    printf 'ab\0ce\n' >other
    gives "" --define-file save_key=key set save /gold 1
    gives 1 --define-file=save_key=- get save /gold <key
    refuses 1 "another key" --define-file save_key=other get save
    refuses 1 "another key" -D save_key=ab get save
    printf 'text' >text
    gives "" -D save_key=text set save-1 /gold 2
    gives 2 --define-file save_key=text get save-1 /gold

    : >empty
    refuses 2 "empty is empty" --define-file save_key=empty get save
    refuses 2 "cannot read absent" --define-file save_key=absent get save
    refuses 2 "NAME=FILE" --define-file key get save
}

test_a_library_of_functions_passes_the_gate() {
    game '"codec": "json", "name": "${folder}", "schema": {"plugin": "rules", "version": 2,
          "migrations": [{"to": 2, "do": [{"call": "double_gold"}]}]}'
    local functions
    functions=$(module tests/repair/functions)
    echo "{\"\$version\": 1, \"gold\": 4}" | tee old >saves/chosen
    sed -i 's/, "save-\*": {"like": "save"}//' keepsake.json
    expect 2 keepsake -D folder=x check --strict save old
    holds "$errors" double_gold
    expect 0 keepsake --functions "$functions" check --strict save old
    gives 8 --functions "$functions" get save /gold
    gives '{"$version":2}' --functions "$functions" -D folder=other --json get save
}

test_a_library_that_will_not_do_is_named() {
    game
    echo "no library" >text.so
    refuses 2 "from absent.so: there is no such file" --functions absent.so list
    refuses 2 "cannot load functions from text.so" --functions text.so list
    refuses 2 "does not export keepsake_functions" --functions "$(module modules/codec-json)" list
    FUNCTIONS_FAIL=1 refuses 2 "item table" --functions "$(module tests/repair/functions)" list
}

test_show_knows_cbor_with_no_tag_from_other_bytes() {
    need_plugin codec cbor
    printf '\xa1\x64gold\x19\x03\x84' >map
    gives '{"codec":"cbor","filters":[],"meta":{},"value":{"gold":900}}' --json show map
    printf '\x9f\x01\x02\xff' >array
    gives '{"codec":"cbor","filters":[],"meta":{},"value":[1,2]}' --json show array

    # A pickle, MessagePack, a PNG, Shift JIS, a lone byte, and that map cut and lengthened.
    local bytes
    for bytes in '\x80\x04\x95\x0d\0\0\0\0\0\0\0}\x94.' '\x81\xa4gold\xcd\x03\x84' '\x89PNG\r\n\x1a\n' \
        '\x82\xa0\x82\xa2\x82\xa4' '\xa0' '\xa1\x64gold\x19\x03' '\xa1\x64gold\x01\x02'; do
        printf '%b' "$bytes" >junk
        refuses 1 "no installed plugin recognises" show junk
    done
}

test_json_that_looks_like_an_envelope_hides_nothing() {
    need_plugin codec cartridge
    local layout='{\n  "schema_version": 1,\n  "data": {},\n  "gold": %s\n}\n' gold
    # shellcheck disable=SC2059 # The layout is the format.
    for gold in 7 8; do printf "$layout" $gold >$gold.json; done
    gives '/gold: 7 -> 8' diff 7.json 8.json
    printf '{"schema_version":1,"data":{},"gold":9}' >9.json
    expect 0 keepsake diff 7.json 9.json
    same "$out" '/gold: 7 -> 9'

    printf '{"schema_version":2,"data":{"gold":1}}' >later.json
    refuses 1 "only 1 is known; if it is another game's JSON, add --plain" show later.json
    expect 0 keepsake --json show --plain later.json
    holds "$out" '"value":{"schema_version":2,"data":{"gold":1}}'
}

test_nan_and_infinity_stop_neither_get_show_nor_diff() {
    need_plugin codec cbor
    game '"codec": "cbor"'
    printf '\xa2\x61n\xf9\x7e\x00\x61i\xf9\xfc\x00' >saves/save.sav
    printf '\xa2\x61n\x01\x61i\x02' >other
    expect 0 keepsake --json get save
    same "$out" '{"n":"NaN","i":-1e99999}'
    expect 0 keepsake show saves/save.sav
    holds "$out" '"NaN"'
    expect 0 keepsake diff save other
    holds "$out" '/i: -1e99999 -> 2'
}

run_tests 'repair: the tool'
