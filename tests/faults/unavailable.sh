# shellcheck shell=bash
echo "  SKIPPED: the fault sweeps need x86-64 Linux with glibc, and every plugin as a module"
echo "faults: 0 passed, 0 failed, 1 skipped"
exit 77
