# shellcheck shell=bash
# A stranger's CMake project builds Keepsake with the game. A git URL gives it the last commit.
# shellcheck source=tests/sdk/common.sh
. "$(dirname "$0")/common.sh"

from_git=(-DFROM_URL="file://$top_srcdir" -DFROM_TAG="$(git -C "$top_srcdir" rev-parse HEAD)")
from_folder=-DFROM_FOLDER=$top_srcdir
build='my build'
keepsake=$build/_deps/keepsake-build

# configure STATUS ARGUMENT...: the mirror is a local folder, so that nothing reaches the network.
configure() {
    expect "$1" cmake -G Ninja -S "$top_srcdir/tests/sdk/game" -B "$build" \
        -DTUTORIAL="$work/tutorial" -DKEEPSAKE_MIRROR="file://$PWD/mirror" "${@:2}"
    errors=$(tr -s ' \n' ' ' <<<"$errors") # CMake wraps its messages.
}

build() { expect 0 cmake --build "$build" -j"${jobs:?}" --target "$@"; }

# refused MESSAGE ARGUMENT...
refused() {
    configure 1 "$from_folder" -DKEEPSAKE_SYSTEM_LIBRARIES=OFF "${@:2}"
    holds "$errors" "$1"
    same "$(grep -o 'CMake Error' <<<"$errors")" 'CMake Error'
}

plays_the_starter_manifest() {
    export XDG_DATA_HOME=$PWD/data
    rm keepsake.json
    expect 0 "$keepsake/keepsake" init delve
    holds "$(cat keepsake.json)" '["zstd", "frame"]'
    expect 0 "$build/delve" save
    expect 0 "$keepsake/keepsake" get save /coins
    same "$out" 100
}

test_with_the_libraries_of_the_system() {
    configure 0 "${from_git[@]}" '-DKEEPSAKE_PLUGINS=default;postgres'
    build delve keepsake-tool
    plays "$build/delve"
    plays_the_starter_manifest
    holds "$(ldd "$build/delve")" libjansson
    global_names "$keepsake/libkeepsake.a" | only_our_names
}

# Debian's archives of zlib and zstd are not the releases' own, so those two are given unpacked.
test_with_the_pinned_releases() {
    local name archive
    mkdir mirror unpacked
    for name in jansson libcbor libsodium lmdb; do
        archive=$(basename "$sources/$name"_*.orig.tar.gz .orig.tar.gz)
        cp "$sources/$archive.orig.tar.gz" "mirror/${archive/_/-}.tar.gz"
    done
    ln -s "$sources"/{zlib,zstd} unpacked
    configure 0 "${from_git[@]}" -DKEEPSAKE_SYSTEM_LIBRARIES=OFF -DKEEPSAKE_SOURCES="$PWD/unpacked"
    build delve keepsake-tool
    plays "$build/delve"
    plays_the_starter_manifest
    same "$(ldd "$build/delve" | grep -E 'keepsake|jansson|cbor|sodium|lmdb|libz')" ''

    rm -r mirror
    expect 0 cmake "$build"
    build delve
    holds "$out" 'no work to do'
}

test_a_few_plugins_with_a_library_and_flags_of_the_games_own() {
    mkdir unpacked
    ln -s "$sources/jansson" unpacked
    configure 0 "$from_folder" -DKEEPSAKE_PLUGINS=file,json,deflate \
        -DCMAKE_C_FLAGS='-ffast-math -Wconversion -Werror' -DCMAKE_UNITY_BUILD=ON \
        -DKEEPSAKE_SYSTEM_LIBRARIES=OFF -DKEEPSAKE_SOURCES="$PWD/unpacked"
    build all
    [ ! -e "$build/keepsake/keepsake" ] || fail "the tool was built, and nothing asked for it"

    echo '{"stores": {"disk": {"plugin": "file", "root": "."}},
        "slots": {"*": {"store": "disk", "codec": "json", "filters": ["deflate"]}}}' >keepsake.json
    expect 0 "$build/delve" save
    holds "$(gunzip <save.json)" 100

    cp "$work/tutorial/keepsake.json" .
    expect 1 "$build/delve"
    holds "$errors" 'add cbor to KEEPSAKE_PLUGINS'
}

test_a_release_that_cannot_be_downloaded() {
    refused "Keepsake's core needs jansson, and file://$PWD/mirror/jansson-2.14.tar.gz could not"
    holds "$errors" libjansson-dev
    holds "$errors" 'as the folder jansson in KEEPSAKE_SOURCES'
}

test_a_download_that_is_not_the_pinned_release() {
    mkdir mirror
    cp "$sources"/libcbor_*.orig.tar.gz mirror/jansson-2.14.tar.gz
    refused 'is not the pinned release'
    refused 'is not the pinned release'
}

test_a_setting_that_names_nothing() {
    refused 'there is no such folder' -DKEEPSAKE_SOURCES="$PWD/absent"
    mkdir -p empty/jansson
    refused "$PWD/empty/jansson does not hold its source" -DKEEPSAKE_SOURCES="$PWD/empty"
    refused 'is jansonn, and there is no such target' -DKEEPSAKE_JANSSON_TARGET=jansonn
}

test_a_library_with_no_pinned_release() {
    refused "Keepsake's postgres backend needs libpq, which was not found" \
        -DKEEPSAKE_PLUGINS=postgres -DKEEPSAKE_SOURCES="$sources"
    holds "$errors" 'leave postgres out of KEEPSAKE_PLUGINS'
}

test_a_plugin_that_the_platform_lacks() {
    refused "names win32, which is none of this platform's: memory, posix," -DKEEPSAKE_PLUGINS=win32
}

run_tests embedding
