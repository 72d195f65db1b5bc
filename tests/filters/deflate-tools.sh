# shellcheck shell=bash
# The deflate filter and other programs read each other's files.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

# game FORMAT
game() {
    echo '{"stores": {"disk": {"plugin": "file", "root": "."}}, "slots": {"save": {"store": "disk",
        "name": "save", "codec": "json", "filters": [{"plugin": "deflate", "format": "'"$1"'"}]}}}' \
        >keepsake.json
}

need_program() { command -v "$1" >/dev/null || skip "there is no $1"; }

# pack WINDOW_BITS, unpack WINDOW_BITS: from standard input to standard output.
pack() {
    python3 -c 'import sys, zlib
packer = zlib.compressobj(9, zlib.DEFLATED, int(sys.argv[1]))
sys.stdout.buffer.write(packer.compress(sys.stdin.buffer.read()) + packer.flush())' "$1"
}

unpack() {
    python3 -c 'import sys, zlib
sys.stdout.buffer.write(zlib.decompress(sys.stdin.buffer.read(), int(sys.argv[1])))' "$1"
}

test_gzip_and_the_filter_read_each_other() {
    need_program gzip
    game gzip
    printf '{"gold":' >named
    { gzip -c named && echo '900}' | gzip -1; } >save
    expect 0 keepsake get save /gold
    same "$out" 900
    expect 0 keepsake set save /gold 901
    holds "$(gzip -d <save)" 901
}

test_python_and_the_filter_read_each_other() {
    need_program python3
    local pair
    for pair in gzip:31 zlib:15 raw:-15; do
        game "${pair%:*}"
        echo '{"gold": 900}' | pack "${pair#*:}" >save
        expect 0 keepsake get save /gold
        same "$out" 900
        expect 0 keepsake set save /gold 901
        holds "$(unpack "${pair#*:}" <save)" 901
    done
}

test_show_sees_through_gzip_and_zlib_with_no_manifest() {
    need_program python3
    local bits
    for bits in 31 15 9; do
        echo "{\"gold\": 900, \"seen\": [$(seq -s, 2000)]}" | pack $bits >file
        expect 0 keepsake show file
        holds "$out" $'codec: json\nfilters: deflate\n'
        holds "$out" 900
    done
}

test_show_says_that_a_file_is_cut() {
    need_program python3
    local bits
    for bits in 31 15; do
        echo '{"gold": 900}' | pack $bits >whole
        head -c 15 whole >file
        expect 1 keepsake show file
        holds "$errors" "data is cut short"
    done
}

test_show_names_the_filter_around_what_it_does_not_know() {
    need_program gzip
    echo 'gold = 900' | gzip >file
    expect 1 keepsake show file
    holds "$errors" "contents, which deflate unwrapped"
}

run_tests 'deflate: tools'
