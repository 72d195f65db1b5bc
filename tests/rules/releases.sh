#!/bin/bash
# The game of examples/releases, played through its three releases.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

example=$top_srcdir/examples/releases

lantern() {
    "$top_builddir/examples/releases/lantern" "$1" "$example/release-$1.json" "$PWD" "${@:2}"
}

# play RELEASE MOD DAY: a day is played, and ends as described.
play() {
    expect 0 lantern "$1" "$2"
    same "$out" "$3"
}

test_one_save_goes_through_every_release_with_a_mod_off_and_on() {
    play 1 fishing 'day 1: 10 gold, 2 lamps, holding the lamp, 3 fish'
    play 2 '' 'day 2: 20 gold, 3 lamps, holding the oil_lamp'
    play 3 '' 'day 3: 30 gold, 4 lamps, holding the oil_lamp'
    play 3 fishing 'day 4: 40 gold, 5 lamps, holding the oil_lamp, 6 fish'
    play 3 fishing 'day 5: 50 gold, 6 lamps, holding the oil_lamp, 9 fish'

    local files=(progress.*)
    same "${#files[@]}" 1
    expect 0 keepsake --json show "${files[0]}"
    holds "$out" '"cbor"'
    holds "$out" '"frame"'
}

test_a_player_can_skip_a_release() {
    play 1 fishing 'day 1: 10 gold, 2 lamps, holding the lamp, 3 fish'
    play 3 fishing 'day 2: 20 gold, 3 lamps, holding the oil_lamp, 6 fish'
}

test_an_earlier_release_leaves_a_later_save_alone() {
    play 2 '' 'day 1: 10 gold, 2 lamps, holding the oil_lamp'
    cp progress.json before
    expect 1 lantern 1
    holds "$errors" 'version 2 is newer'
    cmp progress.json before
}

test_the_kept_save_of_every_release_loads_in_the_last() {
    local days=([1]='day 2: 20 gold, 3 lamps, holding the oil_lamp, 6 fish'
        'day 3: 30 gold, 4 lamps, holding the oil_lamp, 6 fish'
        'day 4: 40 gold, 5 lamps, holding the oil_lamp, 9 fish')
    local release save
    for release in 1 2 3; do
        save=("$example/saves/release-$release".*)
        mkdir "$release"
        cat "${save[0]}" >"$release/progress.${save[0]##*.}"
        (cd "$release" && play 3 fishing "${days[release]}")
    done
}

test_every_manifest_and_kept_save_passes_a_strict_check() {
    local release
    for release in 1 2 3; do
        expect 0 keepsake -m "$example/release-$release.json" -D "saves=$PWD" check --strict
    done
    expect 0 keepsake -m "$example/release-3.json" -D "saves=$PWD" -D mods=fishing \
        check --strict progress "$example"/saves/*
}

run_tests 'rules: releases'
