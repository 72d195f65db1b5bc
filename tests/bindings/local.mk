EXTRA_DIST += tests/bindings/engine.py
if PLATFORM_POSIX
test_scripts += tests/bindings/languages.sh
endif
