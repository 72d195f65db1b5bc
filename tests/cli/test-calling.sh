# shellcheck shell=bash
# What every command shares: flags, exit statuses and output.
# shellcheck source=tests/cli/common.sh
. "${top_srcdir:?}/tests/cli/common.sh"

commands() { keepsake --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p'; }

test_every_command_has_help_a_manual_entry_and_completion() {
    same "$(commands | wc -l)" 32
    for command in $(commands); do
        expect 0 keepsake "$command" --help
        holds "$out" "Usage: keepsake $command"
        grep -q "\`${command}[ \`]" "$top_srcdir/docs/command-line.md" || fail "no entry: $command"
        grep -qw -- "$command" "$top_srcdir/cli/keepsake.bash" || fail "no completion: $command"
    done
}

test_the_version_is_printed() {
    expect 0 keepsake --version
    [[ $out =~ ^keepsake\ [0-9]+\.[0-9]+\.[0-9]+$ ]] || fail "$out"
}

test_a_misspelling_gets_the_nearest_word() {
    game
    refuses 2 'did you mean "history"' histroy save
    refuses 2 'did you mean "--dry-run"' migrate --dryrun
    refuses 2 'did you mean "u64"' set save /a 1 --as u46
    refuses 2 'did you mean "/gold"' get save gold
    refuses 2 '"save"' get svae
}

test_a_wrong_call_exits_2() {
    game
    refuses 2 "no command"
    refuses 2 "usage: keepsake set SLOT" set save /a
    refuses 2 "too many" reset save now
    refuses 2 "--purge is a flag of" remove save --purge
    refuses 2 "must be followed by" list -m
    refuses 2 NAME=VALUE -D nothing list
    refuses 2 "needs its quotes" set save /name Ada
}

test_a_wrong_manifest_exits_2() {
    refuses 2 "keepsake init" list
    refuses 2 other.json -m other.json list
    game '"codec": "json", "histroy": 1'
    refuses 2 history get save
}

test_flags_go_anywhere_and_a_negative_number_is_no_flag() {
    game "\"codec\": \"json\", \"name\": \"\${who}-\${slot}\""
    mv keepsake.json game.json
    gives "" set save /debt -5 -m game.json -D who=a=b
    gives "" -mgame.json --define=who=a=b set -- save /rate -0.5
    gives '{"debt":-5,"rate":-0.5}' get --json save --manifest game.json -Dwho=a=b
    [ -f saves/a=b-save ]
}

test_with_json_an_error_is_one_line_of_json() {
    need_plugin codec cartridge
    game '"codec": "cartridge"'
    echo '{' >saves/save.sav
    refuses 1 '{"status":"damaged","reason":"CARTRIDGE SAVE IS CORRUPT","message":"' --json get save
    same "$(wc -l <<<"$errors")" 1
    refuses 2 '{"status":"misuse","reason":null,"message":"unknown flag' --nonsense --json
}

test_only_a_named_manifest_may_bring_its_own_plugins() {
    mkdir own
    echo "no module" >own/codec-json.so
    cp own/codec-json.{so,dll}
    game
    sed -i.bak 's/^{/{"plugin_path": ["own"],/' keepsake.json
    gives "{}" get save
    refuses 2 codec-json -m keepsake.json get save
}

test_a_failed_write_to_standard_output_is_an_error() {
    [ -w /dev/full ] || skip "there is no /dev/full"
    game
    keepsake set save /gold 1
    for command in "get save" "export save" list --help; do
        expect 1 sh -c "keepsake $command >/dev/full"
        holds "$errors" "standard output"
    done
}

test_control_characters_are_always_escaped() {
    game
    local name=$'a\e[2J\n\x9b\xc2\x9b.json'
    echo '{"k\u001b\u009b":"v\u001b\u007f\u0085"}' | tee saves/save.json >"$name"
    echo '{}' >empty.json
    gives '{"k\u001b\u009b":"v\u001b\u007f\u0085"}' get save --json
    expect 0 keepsake diff empty.json save
    same "$out" '/k\u001b\u009b: (absent) -> "v\u001b\u007f\u0085"'
    expect 0 keepsake check save "$name"
    holds "$out" 'a\u001b[2J\u000a\x9b\u009b.json: ok'
    refuses 1 'xa\u001b[2J\u000a\x9b\u009b.json' show "x$name"
    refuses 1 'xa\u001b[2J\n\\x9b\u009b.json' show "x$name" --json
}

test_a_binary_save_is_not_exported_to_a_terminal() {
    game
    printf '\033[2J' >saves/blob.sav
    expect 2 on_terminal "keepsake export blob"
    holds "$out" "not text for a terminal"
    keepsake export blob | cmp - saves/blob.sav
}

test_a_file_past_the_limit_is_refused() {
    game '"codec": "json", "max_bytes": 100'
    dd if=/dev/null of=huge bs=1 seek=3000000000 2>/dev/null
    refuses 1 "too large" show huge
    head -c 2000000 /dev/zero | refuses 1 "too large" import save -
}

test_looking_creates_no_save() {
    game '"codec": "json", "create": true'
    echo '{}' >old.json
    for command in list "history save" "check save old.json" "migrate --dry-run" migrate; do
        # shellcheck disable=SC2086
        expect 0 keepsake $command
    done
    refuses 1 save export save
    refuses 1 "no save" diff save old.json
    refuses 1 save remove save
    same "$(find saves -name '*.json')" ""
    gives "{}" get save
    [ -f saves/save.json ]
}

test_completion_offers_commands_flags_and_slots() {
    game
    # shellcheck source=cli/keepsake.bash
    . "$top_srcdir/cli/keepsake.bash"
    offers() {
        COMP_WORDS=(keepsake "${@:2}") COMP_CWORD=$(($# - 1))
        _keepsake
        same "${COMPREPLY[*]}" "$1"
    }
    offers "restore reset resolve" --json res
    offers --dry-run migrate --dr
    offers plain -m keepsake.json get pl
    offers raw test-plugin codec ra
}

test_a_word_for_transience_is_not_guessed_at() {
    game
    KEEPSAKE_TRANSIENT=false refuses 2 "must be 0 or 1" set save /gold 1
}

test_an_ignored_plugin_path_is_named_as_the_cause() {
    game '"codec": "moon"'
    sed -i.old 's/"game"/"plugin_path": ".", &/' keepsake.json
    refuses 2 "only with -m" get save
}

test_check_finds_two_slots_on_a_store_with_one_save() {
    game
    sed -i.old 's/"root": "saves"/"beside": "saves"/' keepsake.json
    expect 2 keepsake check
    holds "$errors" '"save-*" is a family'
    holds "$errors" 'slots "save" and "plain" share one save'
}

test_a_name_from_the_environment_stays_a_name() {
    game
    # shellcheck disable=SC2016 # A variable of the manifest.
    sed -i.old 's|"root": "saves"|"root": "saves/${name:env:PROFILE}"|' keepsake.json
    PROFILE=../out refuses 2 "1 to 64 of a-z" set save /gold 1
    PROFILE=ada gives "" set save /gold 1
    test -f saves/ada/save.json
}

run_tests calling
