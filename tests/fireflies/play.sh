# shellcheck shell=bash
# examples/fireflies, as a player plays it. player.c explains the scripts.
# To keep a picture of each screen, set PICTURES to a folder.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

game=$top_builddir/examples/fireflies
saves=fireflies/1

# play [STATUS] <SCRIPT: launch the game, with its saves in this folder.
play() {
    [ -x "$game/player" ] || skip "playing the example game needs SDL2 and GNU ld"
    need_plugin codec cbor && need_plugin codec json && need_plugin filter frame
    need_plugin schema rules && need_plugin backend posix
    XDG_DATA_HOME=$PWD SDL_VIDEODRIVER=dummy SDL_RENDER_DRIVER=software \
        expect "${1-0}" "$game/player"
    [ -z "${PICTURES-}" ] || find . -name '*.bmp' -exec mv {} "$PICTURES" \;
}

tool() { XDG_DATA_HOME=$PWD keepsake -m "$game/keepsake.json" "$@"; }

# These three are pieces of scripts.
new_game='see What is your name?
type Ada
press Return
see Good evening, Ada
press Return
see |0/12 lamps|'

continue_game='see Continue
press Return
see Esc: pause'

save_as() {
    printf '%s\n' 'press Escape Down Return' 'see + New save' 'press Return' "type $1" \
        'press Return' 'settle' 'see |Saved|'
}

walk() { printf '%s\n' "hold $1" "wait $2" "release $1"; }

test_catching_fireflies_lights_a_lamp_and_that_is_saved() {
    play <<EOF
$new_game
hold Space
$(walk Right 6)
picture play.bmp
$(walk Left 6)
release Space
see The lamp is lit!
see |1/12 lamps|
picture lamp.bmp
settle
close
EOF
    same "$(tool get auto-1 /lamps/5/is_lit)" true
}

test_each_profile_has_saves_of_its_own() {
    play <<EOF
see What is your name?
type Ada
picture name.bmp
press Return
see Good evening, Ada
miss Continue
press Return
see Esc: pause
press Escape Down Down Return
see Continue
press Down Down Down Return Down Return
type ../Bo
press Return
see Good evening, ../Bo
miss Continue
close
EOF
    play <<EOF
see Good evening, ../Bo
press Down Down Return Down
picture profiles.bmp
press Return
see Good evening, Ada
see Continue
press Up Return
EOF
    same "$(echo fireflies/*.sav fireflies/*/*.sav)" \
        "fireflies/profile-1.sav fireflies/profile-2.sav $saves/auto-1.sav"
}

test_a_save_has_the_typed_title_and_loads_the_whole_world() {
    play <<EOF
$new_game
wait 2
press Escape
picture pause.bmp
press Down Return Return
type Café "50%s"/é
press Backspace
picture save-title.bmp
press Return
wait 1
press Escape Down Return
see |Café "50%s"/|
picture save-slots.bmp
close
EOF
    play <<EOF
see Continue
press Down Down Return
see |Café "50%s"/|Slot 1|0:00:02 played
press Down Return
see Esc: pause
wait 1
close
EOF
    same "$(tool get manual-1 /ticks) $(tool get manual-1 /fireflies/4999/id)" "120 4999"
    # A second of play from the loaded save ends just where it did the first time.
    same "$(tool get auto-2 | cksum)" "$(tool get auto-1 | cksum)"
    [ "$(tool get auto-1 /fireflies/7)" != "$(tool get manual-1 /fireflies/7)" ] || fail "none moved"
}

test_autosaves_rotate_and_continue_takes_the_newest() {
    play <<EOF
$new_game
wait 61
close
EOF
    same "$(for n in 1 2 3; do tool get auto-$n /ticks; done | xargs)" "3660 2400 3600"
    play <<EOF
see |Autosave||0:01:01 played
picture title.bmp
press Down Down Return
see |Auto 1|0:01:01 played
see |Auto 2|0:00:40 played
picture load.bmp
press Escape
$continue_game
wait 1
close
EOF
    same "$(tool latest) $(tool get auto-2 /ticks)" "auto-2 3720"
}

test_the_backup_screen_restores_an_earlier_save() {
    play <<EOF
$new_game
$(save_as One)
wait 1
press Escape Down Return Down Return
type , two
press Return Escape Down Down Return
see Continue
press Down Down Return Down B
see |Backups|
see |One|Earlier save|
press Return
see Restored
see |One|Slot 1|
press B
see |One, two|Before a restore|
picture backups.bmp
close
EOF
    same "$(tool get manual-1 /ticks)" 0
}

# Two computers play on from one save, for 1 second and for 2. The sync client keeps both files.
fork_a_save() {
    local overwrite='press Escape Down Return Down Return'
    play <<EOF
$new_game
$(save_as Pond)
close
EOF
    cp -R fireflies first
    play <<EOF
$continue_game
$(walk Right 2)
$overwrite
type , on the train
press Return
close
EOF
    mv fireflies laptop && mv first fireflies
    play <<EOF
$continue_game
wait 1
$overwrite Return
close
EOF
    cp laptop/1/manual-1.sav "$saves/manual-1 (conflicted copy).sav"
}

test_the_conflict_prompt_shows_both_and_loses_neither() {
    fork_a_save
    play <<EOF
see |Pond|In use now|0:00:01 played
see |Pond, on the train|Cloud copy|0:00:02 played
picture conflict.bmp
press Escape
see Continue
press Down Down Return Escape
see Which save will you keep?
press Down Return
see Continue
close
EOF
    same "$(tool get manual-1 /ticks) $(tool conflicts)" "120 "
    holds "$(tool history manual-1)" conflict

    # Copies that have nothing new are settled with no question.
    cp laptop/1/manual-1.sav "$saves/manual-1 (1).sav"
    cp laptop/1/manual-1.sav "$saves/manual-1 (2).sav"
    play <<<$'see Continue\nclose'
    same "$(tool conflicts)" ""
}

test_the_player_can_undo_a_rollback_once_the_disk_has_room() {
    play <<<"$new_game"$'\nclose'
    cp $saves/auto-1.sav stale
    tool set auto-1 /ticks 99
    cp stale $saves/auto-1.sav
    play <<EOF
see Last saved here
disk full
press Down Return
see Could not settle the conflict: the disk is full
see Continue
close
EOF
    play <<<$'see Last saved here\npress Down Return\nsee Continue\nclose'
    same "$(tool get auto-1 /ticks)" 99
}

test_continue_works_after_a_kill_in_the_middle_of_a_save() {
    play 137 <<EOF
$new_game
wait 1
$(save_as Safe)
wait 1
disk fatal
press Escape Down Return Down Return Return
see what never comes
EOF
    [[ $errors =~ killed\ after\ ([0-9]+)\ of ]] || fail "it was not killed in a write: $errors"
    [ -n "$(find $saves -type f -size "${BASH_REMATCH[1]}c")" ] || fail "no file is half written"
    play <<EOF
see |Safe||0:00:01 played
$continue_game
close
EOF
    same "$errors" ""
    same "$(tool get auto-1 | cksum)" "$(tool get manual-1 | cksum)"
}

test_play_goes_on_while_the_disk_is_stuck_and_quitting_waits() {
    play <<EOF
$new_game
disk stuck
press Escape Down Return Return
type Slow
press Return
jam
wait 1
see Saving...
close
see Your game is being saved.
close
wait 1
picture leaving.bmp
disk sound
EOF
    same "$(tool get manual-1 /ticks) $(tool get auto-1 /ticks) $(tool latest)" "0 60 auto-1"
}

test_a_full_disk_is_told_and_stops_a_quit() {
    play <<EOF
$new_game
wait 1
disk full
close
see Could not save: the disk is full
see Your game was not saved
picture full-disk.bmp
disk sound
press Return
EOF
    same "$(tool get auto-1 /ticks)" 60
    play <<EOF
$continue_game
wait 1
disk full
close
see Your game was not saved
press Up Return
EOF
    same "$(tool latest)" auto-1
}

test_damaged_and_refused_saves_are_told() {
    play <<<"$new_game"$'\nwait 1\nclose'
    truncate -s 30000 $saves/auto-1.sav
    mkdir later
    sed 's/"version": 1/"version": 2/' "$game/keepsake.json" >later/keepsake.json
    game=later tool save manual-1 '{}' >/dev/null
    cp $saves/manual-1.sav future
    play <<EOF
see Continue
press Down Down Return
see Damaged, but its backup loads
see |The save needs a newer Fireflies
picture troubled-saves.bmp
press Return
see Could not load: the save needs a newer Fireflies
wait 11
press Escape
$continue_game
see The save was damaged, so its backup was loaded
see This may not be your latest progress
picture recovered.bmp
press Escape Down Return Down Return
type Mine
press Return
see Could not save: the slot holds a save that must be kept
close
EOF
    cmp future $saves/manual-1.sav
    same "$(tool get auto-2 /ticks)" 60
}

test_a_mods_data_follows_its_game_and_no_other() {
    play <<<"$new_game"$'\nclose'
    tool set auto-1 /fishing/rods 2
    play <<EOF
$continue_game
press Escape Down Down Return
see Continue
press Down Return
see Esc: pause
close
EOF
    same "$(tool get auto-2 /fishing/rods)" 2
    expect 0 tool get auto-3
    [[ $out != *fishing* ]] || fail "the new game has the old one's data"
}

test_the_save_code_is_one_short_file() {
    cd "$top_srcdir/examples/fireflies" || exit
    [ "$(wc -l <saves.c)" -lt 100 ] || fail "saves.c has 100 lines or more"
    same "$(grep -lE '\bks_(context|slot|profile|history)_' ./*.[ch])" ./saves.c
}

run_tests fireflies
