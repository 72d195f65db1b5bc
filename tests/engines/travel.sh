# shellcheck shell=bash
# A save from each binding opens in the others and in the tool. Each `run` has left a program in
# $TRAVEL, which writes one value, or checks that it has loaded that value and saves it again.
top_srcdir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd) top_builddir=/nonexistent
# shellcheck source=tests/support/suite.sh
. "$top_srcdir/tests/support/suite.sh"

tool() {
    local found=("$top_srcdir"/build-sdk/linux-x86_64/keepsake-*/bin/keepsake)
    "${found[0]}" -D user_data="$PWD" "$@"
}

# travels_from WRITER
travels_from() {
    local reader value
    [ -x "${TRAVEL:?}/$1" ] || skip "$1 could not be had"
    expect 0 tool init travel
    expect 0 "$TRAVEL/$1" write "$PWD" first
    expect 0 tool list first --json
    holds "${out,,}" '"title":"from '
    expect 0 tool get first /gold
    same "$out" 9007199254740993

    expect 0 tool get first
    value=$out
    expect 0 tool set by-tool '' "$value"
    for reader in "$TRAVEL"/{godot,lua,csharp}; do
        [ -x "$reader" ] || continue
        expect 0 "$reader" read "$PWD" by-tool again
        expect 0 "$reader" read "$PWD" first "by-${reader##*/}"
        expect 0 tool diff first "by-${reader##*/}" --json
        holds "$out" '"differences":[]'
    done
}

test_each_opens_what_its_releases_stored() {
    local sample reader
    for sample in "$top_srcdir"/tests/frozen/*/engines; do
        rm -rf travel && cp -R "$sample/travel" .
        for reader in "$TRAVEL"/{godot,lua,csharp}; do
            [ ! -x "$reader" ] || expect 0 "$reader" read-own "$PWD"
        done
    done
}

test_from_godot() { travels_from godot; }
test_from_lua() { travels_from lua; }
test_from_csharp() { travels_from csharp; }

run_tests travel
