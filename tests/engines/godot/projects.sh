# shellcheck shell=bash
# Godot projects outside the tree, for `run` and `bench`. Sourced from the top of the tree.
# shellcheck source=bindings/godot/inputs.sh
. bindings/godot/inputs.sh

need unzip
if ! need_godot; then
    echo "SKIPPED godot: Godot 4 could not be fetched from Debian testing, or does not run here"
    echo "godot: 0 passed, 0 failed, 1 skipped"
    exit 0
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Run Godot or an exported game, with user:// and the editor's settings in $work.
# A script error does not end the engine, so there is a time limit.
engine() { "${in_work[@]}" "$@"; }
in_work=(env XDG_DATA_HOME="$work/data" XDG_CONFIG_HOME="$work/config" XDG_CACHE_HOME="$work/cache"
    timeout 300)

# cleanly COMMAND...: the same, but it fails if Godot logs an error, and prints only then.
cleanly() {
    if ! engine "$@" >"$work/log" 2>&1 || grep -q 'ERROR' "$work/log"; then
        cat "$work/log"
        return 1
    fi
}

# install_addon PROJECT
install_addon() {
    unzip -q "$top/build-sdk/keepsake-$version-godot.zip" -d "$1"
    # Godot 4.6 aborts at the end of a headless import in which it first meets an extension.
    mkdir "$1/.godot"
    echo res://addons/keepsake/keepsake.gdextension >"$1/.godot/extension_list.cfg"
}

# export_game PROJECT [EXCLUDED]: make PROJECT.out/game, with the release template.
export_game() {
    cat >"$1/export_presets.cfg" <<END
[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter="${2:-}"

[preset.0.options]
custom_template/release="$godot_folder/usr/bin/godot-template-release"
binary_format/architecture="x86_64"
END
    mkdir -p "$1.out"
    cleanly "$godot" --headless --path "$1" --export-release Linux "$1.out/game"
}
