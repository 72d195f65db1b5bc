# shellcheck shell=bash
# keepsake.hpp, as games compile it.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

source=$top_srcdir/tests/structs/cxx.cpp
strict=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast -Werror
    -I"$top_srcdir/include")

# build_and_run FLAG...
build_and_run() {
    need_shared_library
    need_plugin codec cbor
    command -v c++ >/dev/null || skip "there is no C++ compiler"
    # shellcheck disable=SC2086 # One word per flag.
    c++ $CFLAGS -O0 "${strict[@]}" "$@" -o game "$source" "$library" -Wl,-rpath,"${library%/*}"
    expect 0 ./game
}

test_with_exceptions() {
    build_and_run -std=c++17
    holds "$out" "exceptions_from_done_wait_for_the_poll"
}

test_without_exceptions_or_rtti() {
    build_and_run -std=c++17 -fno-exceptions -fno-rtti
    holds "$out" "one_struct_goes_through_three_releases"
}

test_clang_and_later_standards_accept_it() {
    command -v clang++ >/dev/null || skip "there is no clang++"
    clang++ -std=c++17 "${strict[@]}" -fsyntax-only "$source"
    clang++ -std=c++20 "${strict[@]}" -fsyntax-only "$source"
}

# refuses CODE WORDS
refuses() {
    printf '#include <keepsake/keepsake.hpp>\n%s\n' "$1" >mistake.cpp
    expect 1 c++ -std=c++17 -I"$top_srcdir/include" -fsyntax-only mistake.cpp
    holds "$errors" "$2"
}

test_what_could_not_be_saved_whole_does_not_compile() {
    command -v c++ >/dev/null || skip "there is no C++ compiler"
    refuses 'struct A { int a; }; KEEPSAKE_FIELDS(A, a) struct B : A { int b; };
        auto saved = keepsake::Value::from(B{});' 'needs KEEPSAKE_FIELDS'
    refuses 'struct A { int *a; }; KEEPSAKE_FIELDS(A, a)' 'needs KEEPSAKE_FIELDS'
    refuses 'struct A { const int a = 1; }; KEEPSAKE_FIELDS(A, a)' 'a const member'
    refuses 'enum E { e }; struct A { E a; }; KEEPSAKE_FIELDS(A, a)' 'an enum needs'
    refuses 'enum E { e }; namespace other { KEEPSAKE_NAMES(E, e) }' 'in its namespace'
    refuses 'auto changed = keepsake::Slot().update<int>([](int copy) { copy++; });' 'takes a T &'
}

run_tests c++
