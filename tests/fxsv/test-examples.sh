#!/bin/bash
# The programs in examples/ferravex, on conf/ferravex.json.
# shellcheck source=tests/support/suite.sh
. "$top_srcdir/tests/support/suite.sh"

manifest=$top_srcdir/conf/ferravex.json
unset FERRAVEX_QUALITY

example() { FERRAVEX_SAVE_DIR=$PWD "$top_builddir/examples/ferravex/$1" "$manifest" "${@:2}"; }
tool() { FERRAVEX_SAVE_DIR=$PWD keepsake -m "$manifest" "$@"; }

# After one wave of the example's level, with an upgraded sling.
save_checkpoint() {
    expect 0 tool "do" checkpoint set '{"present": true, "context": "4242", "money": 80, "lives": 9,
        "wave": 1, "kills": 7, "fired": 30, "escaped": 1, "selected": 0, "time": 41.5,
        "towers": [{"kind": 1, "level": 1, "cooldown": 0, "aim_x": 1, "aim_y": 0}, null, null]}'
}

test_a_forced_quality_takes_effect_and_is_never_saved() {
    expect 0 example preferences neon-swarm '{"quality": 3}'
    FERRAVEX_QUALITY=low expect 0 example preferences neon-swarm '{"muted": true}'
    holds "$out" "quality: low (saved: high)"
    expect 0 example preferences neon-swarm
    same "$out" $'quality: high (saved: high)\nvolume: 70%, muted'
}

test_a_preference_that_cannot_be_saved_still_takes_effect() {
    mkdir neon-swarm
    printf FXSV >neon-swarm/preferences.fxsave
    expect 1 example preferences neon-swarm '{"master": 0.25}'
    holds "$out" "volume: 25%"
    same "$(cat neon-swarm/preferences.fxsave)" FXSV
}

test_the_best_score_is_kept_between_runs() {
    expect 0 example records 120 900
    expect 0 example records 450
    same "$out" "scored 450, best 900"
}

test_the_best_score_outlives_failed_writes() {
    touch neon-swarm
    expect 1 example records 900 450
    holds "$out" "scored 450, best 900 (not saved)"
}

test_a_checkpoint_that_adds_up_is_resumed() {
    expect 0 example orchard
    same "$out" "nothing to resume"
    save_checkpoint
    expect 0 example orchard
    same "$out" "resuming at wave 2"
}

test_a_checkpoint_that_does_not_add_up_is_refused() {
    for edit in money=81 lives=10 kills=8 wave=3; do
        save_checkpoint
        expect 0 tool set checkpoint "/${edit%=*}" "${edit#*=}"
        expect 1 example orchard
        holds "$errors" "/${edit%=*}: "
    done
}

test_a_checkpoint_of_another_level_is_passed_over() {
    save_checkpoint
    expect 0 tool set checkpoint /context 1
    expect 0 tool set checkpoint /money 99999
    expect 0 example orchard
    same "$out" "nothing to resume"
}

run_tests "ferravex examples"
