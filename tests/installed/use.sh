# shellcheck shell=bash
# A stranger uses the Keepsake that PATH and pkg-config find. Of the source, only examples are read.
top_srcdir=$(cd "$(dirname "$0")/../.." && pwd) top_builddir=/nonexistent
# shellcheck source=tests/support/suite.sh
. "$top_srcdir/tests/support/suite.sh"

prefix=$(pkg-config --variable=prefix keepsake) || exit
libdir=$(pkg-config --variable=libdir keepsake)
read -ra flags <<<"$(pkg-config --cflags --libs keepsake)"

is_static() { [ ! -e "$libdir/libkeepsake.so" ]; }

# main_job DEMO: the game and the tool take turns on a cartridge's save.
main_job() {
    cp "$prefix/share/keepsake/conf/cartridge.json" keepsake.json
    mkdir moon
    expect 0 "$1" keepsake.json moon
    expect 0 keepsake -D cartridge=moon set progress /demo.player '"Ada"'
    expect 0 "$1" keepsake.json moon
    same "$out" $'Hello, Ada.\nSaved launch number 2.'
    holds "$(cat moon.sav)" '"demo.launches": 2'
}

test_the_main_job_through_pkg_config() {
    cc "$top_srcdir/examples/demo/demo.c" -o demo "${flags[@]}"
    main_job ./demo
}

test_the_main_job_through_cmake() {
    expect 0 cmake -S "$top_srcdir/tests/installed" -B build -DCMAKE_PREFIX_PATH="$prefix"
    expect 0 cmake --build build
    holds "$(grep Keepsake_LIBRARY: build/CMakeCache.txt)" "$libdir/"
    main_job build/demo
}

# SDL takes SIGTERM for closing the window, which the game answers by ending well.
test_a_copy_of_the_example_game_builds_and_starts() {
    pkg-config --exists sdl2 || skip "there is no SDL2"
    [[ $(keepsake plugins) == *cbor* ]] || skip "this installation has no cbor"
    cp -R "$top_srcdir/examples/fireflies" game
    expect 0 cmake -S game -B build -DCMAKE_PREFIX_PATH="$prefix"
    expect 0 cmake --build build
    XDG_DATA_HOME=$PWD SDL_VIDEODRIVER=dummy expect 0 timeout --preserve-status 3 build/fireflies
    same "$errors" ''
}

test_the_readme() { python3 "$top_srcdir/tests/docs/follow.py" "$top_srcdir/README.md"; }

test_a_static_game_stands_alone() {
    is_static || skip "this installation is not static"
    expect 0 nm -u "$libdir/libkeepsake.a"
    holds "$out" fsync
    [[ $out != *dlopen* ]] || fail "the library calls dlopen"
    cc -static "$top_srcdir/examples/demo/demo.c" -o demo "${flags[@]}"
    main_job ./demo
}

test_a_third_party_codec() {
    ! is_static || skip "a static installation loads no modules"
    cp -R "$top_srcdir/examples/ini" .
    expect 0 make -C ini clean check CFLAGS='-Wall -Werror'
    holds "$out" ' 0 failed'
}

test_a_game_folder_runs_wherever_it_is_moved() {
    ! is_static || skip "a static game has no library to carry"
    local moved='Мои игры/水 の game'
    unset LD_LIBRARY_PATH
    mkdir -p game/lib/keepsake-1 "${moved%/*}" moon
    # shellcheck disable=SC2016 # For the loader to expand.
    cc "$top_srcdir/examples/demo/demo.c" -o game/demo "${flags[@]}" -Wl,-rpath,'$ORIGIN/lib'
    cp "$libdir/libkeepsake.so.1" game/lib
    cp "$libdir"/keepsake-1/{backend-posix,codec-cartridge,schema-quiz}.so game/lib/keepsake-1
    cp "$prefix/share/keepsake/conf/cartridge.json" game/keepsake.json
    mv game "$moved"
    expect 0 "$moved/demo" "$moved/keepsake.json" "$PWD/moon"
    holds "$out" 'launch number 1'

    # It used its own plugins, and not the installed ones.
    rm "$moved/lib/keepsake-1/schema-quiz.so"
    expect 1 "$moved/demo" "$moved/keepsake.json" "$PWD/moon"
    holds "$out" "$moved/lib/keepsake-1"
}

test_each_plugin_and_command_is_in_the_manual_pages() {
    local name
    export MANPATH=$prefix/share/man MANWIDTH=200
    expect 0 keepsake --json plugins
    for name in $(python3 -c 'import json, sys; print(*(p["name"] for p in json.load(sys.stdin)))' <<<"$out"); do
        expect 0 man --warnings "keepsake-$name"
        same "$errors" ''
    done
    expect 0 man keepsake-manifest
    holds "$out" formerly
    expect 0 man keepsake
    holds "$out" 'restore SLOT [ENTRY]'
}

test_bash_completes_a_command() {
    # shellcheck source=cli/keepsake.bash
    . "$prefix/share/bash-completion/completions/keepsake.bash"
    COMP_WORDS=(keepsake hist) COMP_CWORD=1
    _keepsake keepsake hist keepsake
    same "${COMPREPLY[*]}" history
}

run_tests installed
