EXTRA_DIST += tests/docs/follow.py
if PLATFORM_POSIX
if PLUGIN_CBOR
test_scripts += tests/docs/manual.sh
endif
endif
