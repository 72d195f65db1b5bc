#!/bin/bash
# The quiz through the command line, with the manifest that is shipped.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

quiz() {
    mkdir -p moon.r3
    keepsake -m "$top_srcdir/conf/cartridge.json" -D "cartridge=$PWD/moon.r3/" "$@"
}

# batch STEM
batch() {
    cat <<EOF
{"level": 1, "normalize": true, "questions": [{"q": "$1", "concept": "Goals", "answer": 0,
  "choices": [{"text": "The clock", "why": "It ticks."}, {"text": "The queue", "why": "It waits."},
              {"text": "The cache", "why": "It forgets."}, {"text": "You", "why": "You watch."}]}]}
EOF
}

# Leaves the view, without its white space, in $out.
view() {
    expect 0 quiz --json view progress "$@"
    out=$(tr -d ' \n' <<<"$out")
}

test_a_view_creates_the_save_beside_the_cartridge() {
    view
    same "$out" '{"queue":[],"batch_ends":[],"batch_levels":[],"journal":[],"mastery":{},"attempts":{}}'
    same "$(cat moon.r3.sav)" $'{\n  "schema_version": 1,\n  "data": {}\n}'
}

test_a_missed_question_comes_back_until_it_is_answered() {
    batch 'Why wait?' | expect 0 quiz 'do' progress append-batch -
    expect 0 quiz 'do' progress answer '{"question": "why  wait?", "correct": false,
        "concept": "purpose", "pick": {"index": 1, "text": "THE QUEUE"}}'
    expect 0 quiz 'do' progress reveal '{"question": "Why wait?"}'
    view
    holds "$out" '"review":"spaced","attempt":1'
    holds "$out" '"peeked":true,"pick":{"text":"THEQUEUE","why":"ITWAITS."}'
    view '{"answered": ["Why wait?"]}'
    holds "$out" '"review":"retry"'

    expect 0 quiz 'do' progress answer \
        '{"question": "Why wait?", "correct": true, "concept": "purpose", "review": "spaced"}'
    view
    holds "$out" '"queue":[]'
    holds "$out" '"redeemed":1'
}

test_a_refusal_gives_the_games_reason_and_the_place() {
    expect 1 quiz --json 'do' progress append-batch "$(batch 'Why main.rs?')"
    holds "$errors" 'INVALID AI QUESTION BATCH'
    holds "$errors" '/questions/0/q: is trivia'
    expect 1 quiz 'do' progress answer '{"question": "Why wait?", "corect": true}'
    holds "$errors" 'no argument "corect"; the nearest is "correct"'
}

test_unreadable_progress_is_reported_and_can_be_repaired() {
    echo '{"schema_version": 1, "data": {"quiz.progress": {"mastery": {"speed": {}}}}}' >moon.r3.sav
    cp moon.r3.sav before
    view
    holds "$errors" 'progress is unreadable'
    expect 1 quiz --json 'do' progress answer '{"question": "Why wait?", "correct": true}'
    holds "$errors" 'CARTRIDGE SAVE DATA IS UNREADABLE'
    cmp before moon.r3.sav

    expect 0 quiz unset progress /quiz.progress/mastery/speed
    expect 0 quiz 'do' progress answer '{"question": "Why wait?", "correct": true}'
    same "$errors" ''
}

test_a_corrupt_save_has_no_view_and_keeps_its_bytes() {
    printf '{"schema_version": 1, "da' >moon.r3.sav
    expect 1 quiz --json view progress
    holds "$errors" 'CARTRIDGE SAVE IS CORRUPT'
    same "$(cat moon.r3.sav)" '{"schema_version": 1, "da'
}

test_a_cartridge_that_is_not_there_gets_no_save() {
    expect 1 keepsake -m "$top_srcdir/conf/cartridge.json" -D "cartridge=$PWD/mars" view progress
    holds "$errors" mars
    [ ! -e mars.sav ] || fail "a save was created"
}

run_tests "quiz tool"
