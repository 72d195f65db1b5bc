# shellcheck shell=bash
# The SDK's archives, which the stage has unpacked in $work/sdk. It has also built the tutorial's
# game with each, in $work/games.
# shellcheck source=tests/sdk/common.sh
. "$(dirname "$0")/common.sh"

sdk=$work/sdk games=$work/games
runnable=(linux-x86_64 linux-arm64 windows-x86_64)

# on PLATFORM PROGRAM [ARGUMENT]...
on() {
    case $1 in
    linux-x86_64) "${@:2}" ;;
    linux-arm64) qemu-aarch64 "${@:2}" ;;
    windows-x86_64) WINEPATH=$sdk/$1/bin wine "$2.exe" "${@:3}" ;;
    esac
}

tool() { on "$1" "$sdk/$1/bin/keepsake" "${@:2}"; }

test_the_game_plays_with_either_library() {
    local platform game
    for platform in "${runnable[@]}"; do
        for game in delve delve-static; do
            rm -rf saves
            plays on "$platform" "$games/$platform/$game"
            expect 0 tool "$platform" get story-2 /coins
            same "$out" 100
        done
    done
}

test_the_starter_manifest_is_the_same_everywhere_and_opens() {
    local platform
    for platform in "${runnable[@]}"; do
        export XDG_DATA_HOME=$PWD/$platform
        expect 0 tool "$platform" init delve
        cmp keepsake.json "$work/starter.json"
        expect 0 on "$platform" "$games/$platform/delve" save
        expect 0 tool "$platform" get save /coins
        same "$out" 100
        rm keepsake.json
    done
    holds "$(cat "$work/starter.json")" '["zstd", "frame"]'
}

test_the_whole_tutorial_through_pkg_config() {
    PATH=$sdk/linux-x86_64/bin:$PATH PKG_CONFIG_LIBDIR=$sdk/linux-x86_64/lib/pkgconfig \
        LD_LIBRARY_PATH=$sdk/linux-x86_64/lib \
        python3 "$top_srcdir/tests/docs/follow.py" "$top_srcdir/docs/tutorial.md"
}

# These stand on libraries that the SDK compiles in its own way.
test_the_plugins_keep_their_contracts() {
    local platform plugin
    for platform in "${runnable[@]}"; do
        for plugin in codec/json codec/cbor filter/deflate filter/zstd; do
            expect 0 tool "$platform" test-plugin "${plugin%/*}" "${plugin#*/}"
            holds "$out" ' passed, 0 failed'
        done
    done
    for plugin in posix lmdb; do
        expect 0 tool linux-x86_64 test-plugin backend $plugin
        holds "$out" ' passed, 0 failed'
    done
}

test_every_library_holds_every_plugin_of_its_platform() {
    local platform names plugin lacks
    for platform in "$sdk"/*; do
        case ${platform##*/} in
        linux-*) lacks='postgres|win32|localstorage|indexeddb' ;;
        macos-*) lacks='postgres|win32|localstorage|indexeddb|lmdb' ;;
        windows-*) lacks='postgres|posix|localstorage|indexeddb' ;;
        web) lacks='postgres|posix|win32|lmdb' ;;
        esac
        names=$(llvm-nm --quiet --defined-only "$platform/lib/libkeepsake.a")
        for plugin in "$top_srcdir"/plugins/{backends,codecs,filters,schemas}/*; do
            plugin=${plugin#"$top_srcdir/plugins/"}
            [[ ${plugin#*/} =~ ^($lacks)$ ]] || holds "$names" "keepsake_${plugin/s\//_}"
        done
    done
}

test_only_our_names_are_global() {
    local library
    for library in "$sdk"/{linux,macos,windows}-*/lib/libkeepsake.a; do
        global_names "$library" | only_our_names
    done
    for library in "$sdk"/macos-*/lib/libkeepsake.dylib; do # The linker adds two of its own.
        global_names "$library" | grep -vxE '___dso_handle|__mh_dylib_header' | only_our_names
    done
    for library in "$sdk"/linux-*/lib/libkeepsake.so; do
        global_names --dynamic "$library" | only_our_names
    done
    llvm-readobj --coff-exports "$sdk"/windows-x86_64/bin/*.dll | sed -n 's/ *Name: //p' | only_our_names
    # Emscripten marks embedded JavaScript with names of this form.
    global_names "$sdk/web/lib/libkeepsake.a" | sed -E 's/^__em_js__(__asyncjs__)?//' | only_our_names
}

test_the_shared_libraries_need_only_the_system() {
    local library needs
    for library in "$sdk"/*/{lib/libkeepsake.{so,dylib},bin/*.dll}; do
        [ -e "$library" ] || continue
        needs=$(llvm-readobj --needed-libs "$library" | sed -n 's/^  //p')
        [ -n "$needs" ] || fail "what $library needs could not be read"
        same "$(grep -viE '^(lib(c|m|dl|pthread)\.so|ld-linux|/usr/lib/libSystem|@rpath/libkeepsake)' <<<"$needs" |
            grep -viE '^(api-ms-win-crt-.*|advapi32|kernel32|ntdll)\.dll$')" ''
    done
}

test_the_tool_for_macos_looks_for_the_library_in_its_own_archive() {
    local program
    for program in "$sdk"/macos-*/bin/keepsake; do
        expect 0 llvm-objdump --macho --private-headers "$program"
        holds "$out" 'name @rpath/libkeepsake.1.dylib'
        holds "$out" 'path @loader_path/../lib'
    done
}

test_linux_needs_no_more_than_glibc_2_17() {
    local file newest
    for file in "$sdk"/linux-*/{lib/libkeepsake.so,bin/keepsake}; do
        newest=$(llvm-readobj --version-info "$file" | grep -oE 'GLIBC_[0-9.]+' | sort -V | tail -n 1)
        holds "$newest" GLIBC_2.
        same "$(printf '%s\n' "$newest" GLIBC_2.17 | sort -V | tail -n 1)" GLIBC_2.17
    done
}

# with_modules PLATFORM COMPILER LIBRARY FOLDER SUFFIX: plugins written for release 1.0 load from
# the folder beside the library, and work with a plugin that is inside it.
with_modules() {
    local release=$top_srcdir/tests/compat/1.0 module
    cp -R "$sdk/$1" .
    mkdir "$1/$4"
    for module in filter-label codec-digits schema-counter; do
        "$2" -shared -fPIC -I"$release/include" "$release/plugins.c" "$1/$3" -o "$1/$4/$module.$5"
    done
    echo '{"stores": {"disk": {"plugin": "file", "root": "."}},
        "slots": {"score": {"store": "disk", "codec": "digits", "schema": "counter",
            "filters": [{"plugin": "label", "text": "score="}, "deflate"]}}}' >keepsake.json
    sdk=$PWD expect 0 tool "$1" set score '' 42
    same "$(gunzip <score.txt)" score=42
}

test_third_party_modules_load_on_linux() {
    with_modules linux-x86_64 cc lib/libkeepsake.so lib/keepsake-1 so
}

test_third_party_modules_load_on_windows() {
    with_modules windows-x86_64 x86_64-w64-mingw32-gcc lib/libkeepsake.dll.a bin/keepsake-1 dll
}

test_a_linker_of_microsofts_kind_takes_the_import_library() {
    local windows=$sdk/windows-x86_64
    printf 'LIBRARY kernel32.dll\nEXPORTS\nExitProcess\n' >kernel32.def
    llvm-dlltool -m i386:x86-64 -d kernel32.def -l kernel32.lib
    clang --driver-mode=cl --target=x86_64-pc-windows-msvc /W4 /WX /GS- /clang:-ffreestanding /c \
        /I"$windows/include" /Fogame.obj -- "$top_srcdir/tests/sdk/game/windows-msvc.c"
    lld-link /nodefaultlib /entry:start /subsystem:console game.obj kernel32.lib "$windows/lib/keepsake.lib"
    plays on windows-x86_64 "$games/windows-x86_64/delve"
    expect 100 on windows-x86_64 ./game
}

test_every_archive_has_the_licences_of_what_is_inside() {
    local platform name
    for platform in "$sdk"/*; do
        for name in keepsake jansson libcbor libsodium zlib zstd; do
            grep -qi copyright "$platform/licences/$name.txt" || fail "$platform lacks that of $name"
        done
        [[ $(global_names "$platform/lib/libkeepsake.a") != *backend_lmdb* ]] ||
            grep -q OpenLDAP "$platform/licences/lmdb.txt" || fail "$platform lacks that of lmdb"
    done
    grep -qi copyright "$sdk"/web/licences/{emscripten,musl}.txt || fail "the inspector's are missing"
}

run_tests archives
