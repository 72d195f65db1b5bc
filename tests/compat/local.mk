EXTRA_DIST += tests/compat/README.md tests/compat/1.0 tests/compat/1.1 tests/compat/released.sh
if PLATFORM_POSIX
test_scripts += tests/compat/releases.sh
endif
