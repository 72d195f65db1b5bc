# shellcheck shell=bash
# What each binding's `run` shares. Sourced from the top of the tree.
top_srcdir=$PWD top_builddir=/nonexistent # The SDK's tool is used, and no build's.
# shellcheck source=tests/support/suite.sh
. tests/support/suite.sh

# on_small_disk COMMAND...: run it with a disk of 1 MB as its last argument. Only that command sees
# the disk, and it lacks root's power to write in a read-only folder.
on_small_disk() {
    local disk
    disk=$(mktemp -d -p "$PWD")
    unshare --map-root-user --mount mount -t tmpfs none "$disk" 2>/dev/null ||
        skip "this user may not mount a tmpfs, even in a namespace"
    # shellcheck disable=SC2016 # For the inner shell to expand.
    unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=1m none "$0" &&
        exec setpriv --bounding-set=-all --inh-caps=-all "$@" "$0"' "$disk" "$@"
}
