# shellcheck shell=bash
# To the tool, and to other people's decoders, packed arrays are ordinary data.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

play=$top_builddir/tests/structs/play

save_both() {
    need_plugin codec cbor
    cat >keepsake.json <<'END'
{
  "stores": { "disk": { "plugin": "file", "root": "." } },
  "slots": {
    "packed": { "store": "disk", "codec": "cbor" },
    "plain": { "store": "disk", "codec": "json" }
  }
}
END
    "$play" save keepsake.json packed
    "$play" save keepsake.json plain
    grep -q keepsake/records packed.sav
}

test_get_and_diff_see_the_same_data() {
    save_both
    same "$(keepsake get packed)" "$(keepsake get plain)"
    same "$(keepsake get packed /folk/7/speed)" 0.7
    same "$(keepsake get packed /folk/7/job)" '"thief"'
    expect 0 keepsake --json diff packed plain
    holds "$out" '"differences":[]'
}

test_set_changes_one_element() {
    save_both
    expect 0 keepsake set packed /folk/7/bag/1/count 9
    same "$(keepsake diff plain packed)" "/folk/7/bag/1/count: 8 -> 9"
    expect 1 "$play" load keepsake.json packed
    expect 0 keepsake set packed /folk/7/bag/1/count 8
    expect 0 "$play" load keepsake.json packed
}

test_an_edit_that_does_not_fit_is_named_to_the_game() {
    save_both
    expect 0 keepsake set packed /map/3/4 70000
    expect 1 "$play" load keepsake.json packed
    holds "$errors" "/map/3/4: the game needs a whole number from 0 to 65535"
}

test_a_plugin_built_for_1_0_sees_ordinary_arrays() {
    save_both
    need_shared_library
    # shellcheck disable=SC2086 # One word per flag.
    $CC $CFLAGS -I"$top_srcdir/tests/compat/1.0/include" -shared -fPIC -o schema-rebuild.so \
        "$top_srcdir/tests/structs/old-plugin.c" "$library"
    sed 's/"codec"/"schema": "rebuild", &/' keepsake.json >rebuilt.json
    KEEPSAKE_PLUGIN_PATH=$PWD "$play" load rebuilt.json packed
    KEEPSAKE_PLUGIN_PATH=$PWD "$play" save rebuilt.json packed
    expect 1 grep -q keepsake/records packed.sav
    "$play" load keepsake.json packed
}

test_a_macro_for_an_array_refuses_a_pointer_and_the_reverse() {
    local line
    for line in '0 KS_POINTER_LIST(T, pointer, count)' '1 KS_LIST(T, pointer, count)' \
        '1 KS_ARRAY(T, pointer)' '1 KS_POINTER_LIST(T, array, count)'; do
        cat >layout.c <<END
#include <keepsake/keepsake.h>
typedef struct { int *pointer, array[9], count; } T;
const ks_layout layout = KS_LAYOUT(T, ${line:2});
END
        # shellcheck disable=SC2086 # The compiler may have arguments.
        expect "${line::1}" $CC -I"$top_srcdir/include" -fsyntax-only layout.c
    done
}

test_another_decoder_reads_the_stored_form() {
    save_both
    /usr/bin/python3 -c 'import cbor2' 2>/dev/null || skip "there is no python3-cbor2"
    /usr/bin/python3 "$top_srcdir/tests/structs/unpack.py" packed.sav plain.json
}

run_tests "packed saves in the tool"
