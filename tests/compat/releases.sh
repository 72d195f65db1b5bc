# shellcheck shell=bash
# What was written for a release works with today's library. See README.md.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

releases=("$top_srcdir"/tests/compat/*/)

# compile HEADERS ARGUMENT...
compile() {
    # shellcheck disable=SC2086 # One word per flag.
    $CC $CFLAGS -std=c11 -I"$1" "${@:2}" "$library" -Wl,-rpath,"${library%/*}"
}

# play RELEASE HEADERS
play() {
    local kind name
    need_plugin backend memory
    need_plugin codec json
    need_plugin filter frame
    compile "$2" -shared -fPIC -o plugins.so "$1/plugins.c"
    while IFS='(, ' read -r _ kind name _; do
        cp plugins.so "$kind-$name.so"
    done < <(grep ^KS_PLUGIN_ENTRY "$1/plugins.c")
    compile "$2" -o game "$1/game.c"
    cp -f "$1/keepsake.json" .
    expect 0 ./game
}

test_a_game_and_plugins_built_for_a_release_still_run() {
    need_shared_library
    for release in "${releases[@]}"; do play "$release" "$release/include"; done
}

test_their_source_still_builds() {
    need_shared_library
    for release in "${releases[@]}"; do play "$release" "$top_srcdir/include"; done
}

# abidiff does not see the constants, which are in unnamed enums.
test_every_constant_keeps_its_value() {
    need_shared_library
    for release in "${releases[@]}"; do
        {
            (cd "$release/include" && printf '#include <%s>\n' keepsake/*.h)
            cat "$release"/include/keepsake/*.h | grep -oE '\bKS_\w+ = [^,}]+' |
                sed -E 's/(\w+) = (.*)/_Static_assert(\1 == (\2), "\1 has changed");/'
        } >constants.c
        grep -q KS_TOO_NEW constants.c
        compile "$top_srcdir/include" -shared -fPIC -o constants.so constants.c
    done
}

# A function in an older release's node would let a program start with a library that lacks it.
test_no_function_joins_the_symbol_version_of_a_release() {
    local version symbol
    for release in "${releases[@]}"; do
        version=KEEPSAKE_$(basename "$release")
        sed -n "/^$version {/,/^}/s/^\t\(ks_.*\);/\1/p" "$top_srcdir/core/libkeepsake.sym" >symbols
        [ -s symbols ]
        while read -r symbol; do
            grep -q "name='${symbol}_in_${version/./_}'" "$release/libkeepsake.abi" ||
                fail "$version did not have $symbol"
        done <symbols
    done
}

test_every_public_struct_has_its_layout_pinned() {
    local structs struct
    structs=$(sed -nE 's/^(typedef )?struct (ks_\w+) \{$/\2/p' "$top_srcdir"/include/keepsake/*.h)
    holds "$structs" ks_plugin
    for struct in $structs; do
        grep -q "^SIZE($struct," "$top_srcdir/core/base/abi.c" || fail "abi.c does not pin $struct"
    done
}

# A build checks only its own platform's layout.
test_the_pinned_layouts_hold_on_other_platforms() {
    local target
    command -v clang >/dev/null || skip "there is no clang"
    for target in x86_64-linux-gnu aarch64-linux-gnu i386-linux-gnu armv7-linux-gnueabihf \
        powerpc-linux-gnu x86_64-w64-mingw32 i686-w64-mingw32 wasm32; do
        expect 0 clang --target=$target -std=c11 -ffreestanding -fsyntax-only \
            -I"$top_srcdir/include" "$top_srcdir/core/base/abi.c"
    done
}

run_tests releases
