# shellcheck shell=bash
# The API from outside C11: each header alone, C++, and Python's ctypes.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

# each_header_compiles COMPILER...
each_header_compiles() {
    local header
    for header in "$top_srcdir"/include/keepsake/*.h; do
        echo "#include <keepsake/${header##*/}>" |
            "$@" -Wall -Wextra -Wpedantic -Werror -I"$top_srcdir/include" -fsyntax-only -
    done
}

test_each_header_compiles_alone_as_c99() {
    # shellcheck disable=SC2086 # It may be several words.
    each_header_compiles $CC -std=c99 -x c
}

test_each_header_compiles_alone_as_cxx11() {
    command -v c++ >/dev/null || skip "there is no C++ compiler"
    each_header_compiles c++ -std=c++11 -x c++
}

test_the_library_exports_what_the_headers_declare() {
    need_shared_library
    same "$(nm -D --defined-only "$library" | grep -oE '\bks_\w+' | sort)" \
        "$(cat "$top_srcdir"/include/keepsake/*.h | sed -nE 's/^KS_API[^(]*\b(ks_\w+)\(.*/\1/p' | sort)"
}

test_python_drives_it_with_no_compiled_glue() {
    command -v python3 >/dev/null || skip "there is no python3"
    [[ $CFLAGS != *-fsanitize* ]] || skip "python3 cannot load a library built with a sanitizer"
    need_shared_library
    need_plugin backend posix
    need_plugin codec json
    python3 -B "$top_srcdir/tests/bindings/engine.py" "$library"
    expect 0 keepsake --json get progress
    same "$out" '{"name":"Zoë","gold":30}'
}

run_tests languages
