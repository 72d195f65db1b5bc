#!/usr/bin/env bash
# A tour of the main job, on a cartridge's save in a temporary folder: demo.sh BUILD-FOLDER
set -euo pipefail
build=$(cd "${1:?usage: demo.sh BUILD-FOLDER}" && pwd)
top=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$build/cli:$build/examples/demo:$PATH

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp "$top/conf/cartridge.json" keepsake.json
mkdir moon

tell() { printf '\n# %s\n' "$*"; }

# Show a command as it would be typed, and run it.
run() {
    local word line='$'
    for word; do
        [[ $word == *\"* ]] && word="'$word'"
        line+=" $word"
    done
    echo "$line"
    "$@" 2>&1
}

refused() {
    if run "$@"; then
        echo "That should have been refused." >&2
        exit 1
    fi
}

tell "The manifest names the plugins, which are loaded at run time."
run cat keepsake.json

tell "examples/demo/demo.c counts its launches in the save of the cartridge moon/."
run demo keepsake.json moon

tell "The tool changes the same save. Both changes are there when the game opens it again."
run keepsake -D cartridge=moon set progress /demo.player '"Ada"'
run demo keepsake.json moon
run cat moon.sav

tell "Now the save is cut short, as a bad copy might leave it. Nothing will write over it."
cp moon.sav backup.sav
head -c 60 backup.sav | tee moon.sav >damaged.sav
refused demo keepsake.json moon
refused keepsake -D cartridge=moon set progress /demo.launches 0
run cmp moon.sav damaged.sav
echo "The damaged save is untouched."

tell "Replacing it takes a deliberate step, and even that keeps the damaged bytes."
run keepsake -D cartridge=moon import progress backup.sav
run keepsake -D cartridge=moon history progress
run keepsake -D cartridge=moon get progress
