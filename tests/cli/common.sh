# shellcheck shell=bash
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

# game [KEYS]: a manifest whose slots `save` and `save-*` are JSON files in saves/, with these keys.
game() {
    mkdir -p saves
    cat >keepsake.json <<END
{"game": "test",
 "stores": {"disk": {"plugin": "file", "root": "saves"}, "spare": {"plugin": "file", "root": "spare"}},
 "slots": {"save": {"store": "disk", ${1:-\"codec\": \"json\"}}, "save-*": {"like": "save"},
           "plain": {"store": "disk", "codec": "json"}, "blob": {"store": "disk", "codec": "raw"}}}
END
}

# gives TEXT ARGUMENT...: the tool succeeds, printing that and no complaint.
gives() {
    expect 0 keepsake "${@:2}"
    same "$out" "$1"
    same "$errors" ""
}

# refuses STATUS WORDS ARGUMENT...: the tool prints only an error, with those words.
refuses() {
    expect "$1" keepsake "${@:3}"
    same "$out" ""
    holds "$errors" "$2"
}

# on_terminal COMMAND: run it with a terminal for all its output.
on_terminal() {
    script --version 2>/dev/null | grep -q util-linux || skip "util-linux's script is not installed"
    script -qec "$1" /dev/null </dev/null
}
