# shellcheck shell=bash
# What the SDK is built with and from. Both are fetched once, into $cache.
# shellcheck disable=SC2034 # It sets variables for the script that sources it.
# shellcheck source=build-aux/common.sh
. build-aux/common.sh

version=$(sed -n 's/^AC_INIT(\[Keepsake\], \[\([^]]*\).*/\1/p' configure.ac)
desktops=(linux-x86_64 linux-arm64 windows-x86_64 macos-x86_64 macos-arm64)
platforms=("${desktops[@]}" web)

# only_platforms "KNOWN..." PLATFORM...: exit if one is not among those.
only_platforms() {
    local platform
    for platform in "${@:2}"; do
        [[ " $1 " != *" $platform "* ]] || continue
        echo "There is no platform \"$platform\". There are: $1" >&2
        exit 2
    done
}

# sdk_of PLATFORM: the folder that make-sdk leaves beside its archive. need_sdk makes it if need be.
sdk_of() { echo "build-sdk/$1/keepsake-$version-$1"; }
need_sdk() { # The archive is made last, so it shows that the folder is whole.
    compgen -G "build-sdk/keepsake-$version-$1.*" >/dev/null || build-aux/make-sdk "$1"
}

# install_from_conda FOLDER PACKAGE: afresh.
install_from_conda() {
    if ! command -v micromamba >/dev/null; then
        echo "This step needs conda-forge's $2. Install micromamba, which fetches it." >&2
        return 1
    fi
    need ca-certificates
    echo "Installing $2 with micromamba, in $1/"
    rm -rf "$1"
    mkdir -p "$cache"
    quietly "$cache/micromamba.out" micromamba create -y -p "$1" -c conda-forge "$2"
}

# Put zig on the PATH. It is the compiler for every native platform, and Debian has none.
need_zig() {
    local version=0.15.2 package
    zig_folder=$cache/zig-$version
    if [ ! -f "$zig_folder/LICENSE" ]; then
        install_from_conda "$zig_folder" "zig=$version"
        package=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$zig_folder"/conda-meta/zig_impl*)
        mkdir "$zig_folder/alone" # Its bin/ has other programs too.
        ln -s ../bin/zig "$zig_folder/alone"
        cp "$package/info/licenses/zig-source/LICENSE" "$zig_folder"
    fi
    export PATH=$zig_folder/alone:$PATH
    export ZIG_GLOBAL_CACHE_DIR=$cache/zig-cache ZIG_LOCAL_CACHE_DIR=$cache/zig-cache
}

# Set $sources to a folder for KEEPSAKE_SOURCES. Debian 13 has the versions that recipes.cmake pins,
# with its security fixes. Its archives of them are left there too.
need_sources() {
    sources=$cache/sources-$(grep -w SHA256 "$top/build-aux/cmake/recipes.cmake" | cksum | cut -d' ' -f1)
    [ ! -d "$sources" ] || return 0
    echo "Fetching the libraries' sources, into $sources/"
    rm -rf "$sources.part"
    mkdir -p "$sources.part"
    (
        cd "$sources.part" || exit
        quietly fetch.out "$top/build-aux/debian-sources" trixie jansson libcbor libsodium libzstd lmdb zlib
        for folder in */; do mv "$folder" "${folder%%-*}"; done
        mv libzstd zstd
    )
    mv "$sources.part" "$sources"
}

# toolchain_for PLATFORM: set $toolchain to the command that configures a CMake project for it.
toolchain_for() {
    local target
    case $1 in
    linux-x86_64) target=x86_64-linux-gnu.2.17 ;;
    linux-arm64) target=aarch64-linux-gnu.2.17 ;;
    macos-x86_64) target=x86_64-macos.11.0 ;;
    macos-arm64) target=aarch64-macos.11.0 ;;
    windows-x86_64) target=x86_64-windows-gnu ;;
    web)
        toolchain=(emcmake cmake -G Ninja)
        return
        ;;
    esac
    toolchain=(cmake -G Ninja --toolchain "$top/build-aux/sdk/zig.cmake" "-DZIG_TARGET=$target")
}
