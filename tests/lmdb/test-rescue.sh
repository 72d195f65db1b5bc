# shellcheck shell=bash
# Copying the sound saves out of a damaged lmdb store.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

saves=40
page_size=$(getconf PAGESIZE)
[ "$page_size" -le 32768 ] || page_size=32768

# The saves are of a size that shares a leaf with a few others. A copy of each is in `sound`.
game() {
    need_plugin backend posix
    need_plugin codec json
    cat >keepsake.json <<'END'
{"stores": {"db": {"plugin": "lmdb", "path": "saves.lmdb"},
            "sound": {"plugin": "file", "root": "sound"}, "new": {"plugin": "file", "root": "new"}},
 "slots": {"save-*": {"store": "db", "codec": "json"}}}
END
    mkdir sound
    for number in $(seq "$saves"); do
        printf '"mark-%d-%0*d"' "$number" $((page_size / 8)) 0 >"sound/save-$number.json"
    done
    expect 0 keepsake copy --stores sound db
}

zero_page() {
    dd if=/dev/zero of=saves.lmdb bs="$page_size" seek="$1" count=1 conv=notrunc 2>/dev/null
}

# A leaf that was split may keep old bytes, so this can strike the neighbours of the right one.
zero_every_page_with() {
    local offset
    LC_ALL=C grep -aboF "$1" saves.lmdb >offsets
    while IFS=: read -r offset _; do
        zero_page $((offset / page_size))
    done <offsets
}

# Sets $copied. Every save that loads was copied exactly, and no other.
copy_out() {
    local number
    cp saves.lmdb before.lmdb
    expect "$1" keepsake copy --stores db new
    cmp saves.lmdb before.lmdb
    copied=0
    for number in $(seq "$saves"); do
        if keepsake get "save-$number" >/dev/null 2>&1; then
            cmp "sound/save-$number.json" "new/save-$number.json"
            copied=$((copied + 1))
        else
            [ ! -e "new/save-$number.json" ] || fail "save-$number came from nowhere"
        fi
    done
}

test_a_copy_takes_the_sound_saves_and_fails_naming_each_lost_one() {
    game
    zero_every_page_with mark-25-
    copy_out 1
    holds "$errors" 'slot "save-25" was left behind'
    same "$(grep -c 'was left behind' <<<"$errors")" $((saves - copied))
    [ "$copied" -ge $((saves / 2)) ] || fail "only $copied saves were copied"
}

test_a_copy_fails_even_when_no_name_of_a_lost_save_is_left() {
    game
    zero_every_page_with save/save-25
    copy_out 1
    holds "$errors" 'it may hold more saves than could be found'
    [ "$copied" -ge $((saves / 2)) ] || fail "only $copied saves were copied"
}

test_a_copy_succeeds_when_the_damage_cost_no_save() {
    game
    zero_every_page_with witness/save/save-25
    zero_page 0
    copy_out 0
    same "$copied" "$saves"
}

run_tests lmdb-rescue
