# shellcheck shell=bash
# What configure asks of LMDB, of libpq and of the compiler's atomics.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

# installed MODULE VERSION: make pkg-config report that version.
installed() {
    printf '%s\n' "Name: $1" "Description: $1" "Version: $2" >"$1.pc"
}

# configure STATUS ARGUMENT...
configure() {
    [ ! -e "$top_srcdir/config.status" ] || skip "the source folder is itself configured"
    expect "$1" env -u LMDB_CFLAGS -u LMDB_LIBS -u LIBPQ_CFLAGS -u LIBPQ_LIBS CFLAGS= \
        PKG_CONFIG_PATH="$PWD:${PKG_CONFIG_PATH-}" "$top_srcdir/configure" --no-create "${@:2}"
}

test_libraries_of_the_wrong_version_are_left_out_and_named() {
    installed lmdb 1.0.0
    installed libpq 9.6.24
    configure 0
    holds "$out" "lmdb < 0.9.90; the version here is 1.0.0)"
    holds "$out" "(needs libpq >= 10; the version here is 9.6.24)"
    [[ $out != *backend-lmdb* && $out != *backend-postgres* ]] || fail "one was built: $out"
}

test_macos_needs_an_lmdb_that_is_durable_there() {
    installed lmdb 0.9.35
    configure 1 --with-lmdb --host=x86_64-apple-darwin
    holds "$errors" "lmdb >= 0.9.36"
    holds "$errors" "the version here is 0.9.35"
}

# This flag makes GCC call out for every atomic, as it must for 64 bits on some processors.
test_libatomic_is_linked_where_atomics_need_it() {
    echo 'int main(void) { return 0; }' >empty.c
    $CC -Werror -fno-inline-atomics empty.c -latomic 2>/dev/null ||
        skip "the compiler has no -fno-inline-atomics, or no libatomic"
    configure 0 CFLAGS=-fno-inline-atomics
    ./config.status --quiet keepsake.pc
    holds "$(grep Libs.private keepsake.pc)" -latomic
}

run_tests configure
