# shellcheck shell=bash
# Sourced by a test script, which defines functions named test_* and ends with `run_tests NAME`.
# Each test runs under `set -e` in a fresh folder, with the built `keepsake` on its PATH.

: "${top_srcdir:?run this through make check}" "${top_builddir:?}"
PATH=$top_builddir/cli:$PATH

fail() {
    echo "    $*" >&2
    exit 1
}

skip() {
    echo "    $*"
    exit 77
}

# expect STATUS COMMAND...: run it, leaving what it printed in $out and $errors.
expect() {
    local wanted=$1 status=0
    shift
    "$@" >.out 2>.errors || status=$?
    out=$(tr -d '\0\r' <.out)
    errors=$(tr -d '\r' <.errors)
    rm -f .out .errors
    [ "$status" = "$wanted" ] || fail "$* exited $status, not $wanted: $out $errors"
}

same() { [ "$1" = "$2" ] || fail "got <$1>, expected <$2>"; }
holds() { [[ $1 == *"$2"* ]] || fail "<$1> lacks <$2>"; }

# need_plugin KIND NAME: skip the test unless that plugin was built.
need_plugin() {
    [ -e "$top_builddir/modules/$1-$2.la" ] || skip "the $2 $1 is not built"
}

# need_shared_library: set $library, or skip the test.
need_shared_library() {
    library=$top_builddir/.libs/libkeepsake.so
    [ -e "$library" ] || skip "there is no libkeepsake.so"
}

run_tests() {
    local passed=0 failed=0 skipped=0 test folder
    for test in $(compgen -A function test_); do
        folder=$(mktemp -d)
        (
            set -e
            cd "$folder"
            "$test"
        )
        case $? in
        0) passed=$((passed + 1)) && echo "  $test: passed" ;;
        77) skipped=$((skipped + 1)) && echo "  $test: SKIPPED" ;;
        *) failed=$((failed + 1)) && echo "  $test: FAILED" ;;
        esac
        rm -rf "$folder"
    done
    echo "$1: $passed passed, $failed failed, $skipped skipped"
    [ "$failed" = 0 ] || exit 1
    [ "$passed" != 0 ] || exit 77
}
