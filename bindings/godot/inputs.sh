# shellcheck shell=bash
# What the Godot add-on is built with. Sourced from the top of the tree.
# shellcheck disable=SC2034 # It sets variables for the script that sources it.
# shellcheck source=build-aux/sdk/inputs.sh
. build-aux/sdk/inputs.sh

godot_folder=$cache/godot
godot=$godot_folder/usr/bin/godot

# Fetch Godot once, and have it write its C header into $godot_folder.
need_godot() {
    [ ! -f "$godot_folder/gdextension_interface.h" ] || return 0
    echo "Fetching Godot 4 from Debian testing, into $godot_folder/"
    need patchelf &&
        "$top/bindings/godot/get-godot" "$godot_folder" &&
        (cd "$godot_folder" && quietly dump.out "$godot" --headless --dump-gdextension-interface)
}
