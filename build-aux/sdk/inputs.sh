# shellcheck shell=bash
# The sources of the libraries, which are fetched once, into $cache.
# shellcheck disable=SC2034 # It sets variables for the script that sources it.
# shellcheck source=build-aux/common.sh
. build-aux/common.sh

# Set $sources to a folder for KEEPSAKE_SOURCES. Debian 13 has the versions that recipes.cmake pins,
# with its security fixes. Its archives of them are left there too.
need_sources() {
    sources=$cache/sources-$(grep SHA256 "$top/build-aux/cmake/recipes.cmake" | cksum | cut -d' ' -f1)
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
