# shellcheck shell=bash
# Sourced, from the top of the tree, by ./quickstart and the CI stages.

top=$PWD
jobs=$(getconf _NPROCESSORS_ONLN)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/keepsake
# Debian's Emscripten finds its JavaScript tools here, which a Node.js from elsewhere would not.
export NODE_PATH=${NODE_PATH:+$NODE_PATH:}/usr/share/nodejs

need() { "$top/build-aux/need-packages" "$@"; }

need_build_tools() {
    need gcc libc6-dev make autoconf automake libtool pkg-config libjansson-dev liblmdb-dev \
        libpq-dev libsodium-dev libcbor-dev libzstd-dev zlib1g-dev libcunit1-dev "$@"
}

# The tests start their own database server, and need a locale with a decimal comma.
need_test_tools() {
    need_build_tools postgresql openssl locales python3 python3-jsonschema python3-cbor2 g++ strace
}

# quietly LOG COMMAND...: show what it printed only if it fails.
quietly() {
    local log=$1
    shift
    "$@" >"$log" 2>&1 || {
        cat "$log" >&2
        return 1
    }
}

# configure_in FOLDER [CONFIGURE ARGUMENT]...
configure_in() {
    local folder=$1
    shift
    mkdir -p "$folder"
    [ -x "$top/configure" ] || quietly "$folder/autoreconf.out" autoreconf -i "$top"
    # Relative, since autoconf refuses a source folder with a space in its name.
    [ -f "$folder/Makefile" ] || (cd "$folder" && quietly configure.out ../configure "$@")
}

# build_in FOLDER [CONFIGURE ARGUMENT]...: FOLDER is directly under the top of the tree.
build_in() {
    echo "Building in $1/"
    configure_in "$@"
    quietly "$1/make.out" make -C "$1" -j"$jobs"
}

# cross_libraries PLATFORM FOLDER: set $libraries to where they are built. The log goes in FOLDER.
cross_libraries() {
    libraries=$cache/$1
    mkdir -p "$2"
    echo "Building the libraries in $libraries/, unless they are there"
    quietly "$2/libraries.out" "$top/build-aux/cross-libraries" "$1" "$libraries"
}

# start_wine FOLDER: in a prefix of its own, until the shell exits. The log goes in FOLDER.
start_wine() {
    WINEPREFIX=$(mktemp -d)
    export WINEPREFIX WINEDEBUG=-all LC_ALL=C.UTF-8
    # No installers, no menu entries, and no debugger to wait for a person after a crash.
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
    unset DISPLAY WAYLAND_DISPLAY
    trap stop_wine EXIT
    wineserver --persistent
    quietly "$1/wineboot.out" wine wineboot --init
}

# The server that these reach is that of $WINEPREFIX, and no other.
stop_wine() {
    wineserver --kill || true
    wineserver --wait
    rm -rf "$WINEPREFIX"
}

# check_in FOLDER [MAKE ARGUMENT]...: run the suites, and add up their tests.
check_in() {
    local folder=$1 status=0
    shift
    make -s -C "$folder" -j"$jobs" check VERBOSE=1 "$@" || status=$?
    find "$folder/tests" -name '*.log' -exec cat {} + | tr -d '\r' | awk '
        /SKIPPED/ { print }
        /^[^ ].*: [0-9]+ passed, [0-9]+ failed, [0-9]+ skipped$/ {
            passed += $(NF - 5); failed += $(NF - 3); skipped += $(NF - 1)
        }
        END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }'
    return "$status"
}
