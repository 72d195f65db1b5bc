# shellcheck shell=bash
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

play() {
    cp "$top_srcdir/examples/autosave/keepsake.json" .
    expect "$1" "$top_builddir/examples/autosave/autosave" keepsake.json "$2"
}

test_the_loop_resumes_from_its_last_frame() {
    play 0 17
    play 0 1
    same "$out" "Saved at step 18"
}

test_the_loop_recovers_from_a_damaged_autosave() {
    play 0 2
    play 0 2
    echo '{"ste' >saves/autosave.json
    play 0 1
    holds "$out" "The save is recovered"
    holds "$out" "Saved at step 5"
}

await() {
    local line
    while read -r line; do
        [[ $line != *"$1"* ]] || return 0
    done
    fail "the game never said <$1>"
}

test_the_loop_keeps_its_game_when_something_else_saves() {
    play 0 1
    mkfifo lines
    "$top_builddir/examples/autosave/autosave" keepsake.json 6000 >lines &
    trap 'kill $!' EXIT
    exec <lines
    await "Saved at"
    keepsake set autosave /steps -5
    await "keeping this game"
    await "Saved at"
    [ "$(keepsake get autosave /steps)" -gt 0 ] || fail "the other save is still there"
    holds "$(keepsake history autosave)" conflict
}

run_tests autosave
