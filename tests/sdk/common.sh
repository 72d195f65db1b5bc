# shellcheck shell=bash
# What the suites of the sdk stage share. $work is the stage's folder, and $sources is from inputs.sh.
top_srcdir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd) top_builddir=/nonexistent
# shellcheck source=tests/support/suite.sh
. "$top_srcdir/tests/support/suite.sh"
: "${work:?run this through .ci/run sdk}" "${sources:?}"

# plays COMMAND...: the tutorial's game saves, and loads what it saved.
plays() {
    cp "$work/tutorial/keepsake.json" .
    expect 0 "$@" story-1
    expect 0 "$@" story-2
    same "$out" $'story-1: Mines\nstory-2: Mines'
}

# only_our_names: of those on standard input. Mach-O puts "_" before each.
only_our_names() {
    local names
    names=$(grep -vE '^$|:$')
    holds "$names" ks_slot_open
    same "$(grep -vE '^_?(ks_|keepsake_)|^KEEPSAKE_' <<<"$names" | xargs)" ''
}

global_names() { llvm-nm --quiet --extern-only --defined-only --format=just-symbols "$@"; }
