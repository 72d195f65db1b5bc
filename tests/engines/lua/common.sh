# shellcheck shell=bash
# What `run` and `bench` share: the packages, installed in a new folder outside the tree.
# shellcheck disable=SC2034 # It sets variables for the script that sources it.
# shellcheck source=build-aux/sdk/inputs.sh
. build-aux/sdk/inputs.sh

sdk=$top/$(sdk_of linux-x86_64)
here=$top/tests/engines/lua
luas=(luajit lua5.1 lua5.4)

need gcc make libc6-dev luarocks unzip "${luas[@]}" libluajit-5.1-dev liblua5.1-0-dev liblua5.4-dev

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
export XDG_DATA_HOME=$project/user-data XDG_RUNTIME_DIR=$project
unset "${!LUA_@}" KEEPSAKE_TRANSIENT

headers_of() {
    if [ "$1" = luajit ]; then echo /usr/include/luajit-2.1; else echo "/usr/include/$1"; fi
}

interface_of() {
    if [ "$1" = lua5.4 ]; then echo 5.4; else echo 5.1; fi
}

# install_rock LUA TREE: from a copy of the SDK, which is then gone.
install_rock() {
    cp -Rs "$sdk" "$project/sdk"
    quietly "$project/luarocks.out" luarocks --lua-version "$(interface_of "$1")" --tree "$2" \
        install --deps-mode none "$top/build-sdk/keepsake-$version-1.src.rock" \
        KEEPSAKE_DIR="$project/sdk" LUA_INCDIR="$(headers_of "$1")"
    rm -r "$project/sdk"
}

# with_rock LUA COMMAND...: run it with that Lua's tree, $project/LUA, on Lua's paths.
with_rock() {
    local share lib
    share=$project/$1/share/lua/$(interface_of "$1") lib=$project/$1/lib/lua/$(interface_of "$1")
    LUA_PATH="$share/?.lua;$share/?/init.lua;;" LUA_CPATH="$lib/?.so;;" "${@:2}"
}
