#!/usr/bin/env bash
# Text and bytes on their way through the tool: its arguments, paths and standard streams.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

# game_in FOLDER: a manifest there, with its own copy of two plugins.
game_in() {
    mkdir -p "$1/plugins"
    find "$top_builddir/modules/.libs" \( -name 'codec-json.*' -o -name 'codec-raw.*' \) \
        \( -name '*.so' -o -name '*.dll' \) -exec cp {} "$1/plugins" \;
    cat >"$1/keepsake.json" <<'END'
{ "game": "test", "plugin_path": ["plugins"],
  "stores": { "disk": { "plugin": "file", "root": "${env:PROFILE:-saves}" } },
  "slots": { "game-*": { "store": "disk", "codec": "json" },
             "blob": { "store": "disk", "codec": "raw" } } }
END
}

# Save, list, load and export with everything in FOLDER.
play_in() {
    game_in "$1"
    local tool=(keepsake -m "$1/keepsake.json")
    expect 0 "${tool[@]}" set game-1 /name '"Zoë"'
    expect 0 "${tool[@]}" list
    holds "$out" game-1
    expect 0 "${tool[@]}" get game-1 /name
    same "$out" '"Zoë"'
    expect 0 "${tool[@]}" export game-1 "$1/copy.json"
    cmp "$1/copy.json" "$1/saves/game-1.json"
    expect 0 "${tool[@]}" import game-2 "$1/copy.json"
    expect 0 "${tool[@]}" --json plugins
    holds "$out" "$1/plugins/codec-json."
}

test_a_game_can_live_in_a_folder_of_mixed_scripts() {
    play_in 'Игры/Zoë 冒険🎮'
}

test_a_game_can_live_past_260_characters() {
    local part
    part=$(printf 'p%.0s' {1..140})
    play_in "$part/$part"
}

test_arguments_and_the_environment_keep_every_script() {
    game_in .
    PROFILE='Игрок 冒険' expect 0 keepsake set game-1 /ключ '"冒険 🎮"'
    holds "$(<'Игрок 冒険/game-1.json')" '"ключ": "冒険 🎮"'
}

test_the_standard_streams_carry_bytes_unchanged() {
    game_in .
    printf 'a\nb\r\nc\032d\000\377' >bytes
    keepsake import blob - <bytes
    keepsake export blob >exported
    cmp bytes exported
}

run_tests paths
