EXTRA_DIST += tests/bindings/engine.py tests/engines/support.sh tests/engines/travel.sh
if PLATFORM_POSIX
test_scripts += tests/bindings/languages.sh
endif

test_programs += tests/bindings/test-defaults
tests_bindings_test_defaults_SOURCES = tests/bindings/test-defaults.c
tests_bindings_test_defaults_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bindings_test_defaults_LDADD = $(TEST_LIBS)

if PLUGIN_FILE
if PLUGIN_JSON
test_programs += tests/bindings/test-packs
tests_bindings_test_packs_SOURCES = tests/bindings/test-packs.c
tests_bindings_test_packs_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bindings_test_packs_LDADD = $(TEST_LIBS)

if PLATFORM_POSIX
threaded_tests += tests/bindings/test-collector
test_programs += tests/bindings/test-collector
tests_bindings_test_collector_SOURCES = tests/bindings/test-collector.c
tests_bindings_test_collector_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bindings_test_collector_LDADD = $(TEST_LIBS)

threaded_tests += tests/bindings/test-scripts
test_programs += tests/bindings/test-scripts
tests_bindings_test_scripts_SOURCES = tests/bindings/test-scripts.c
tests_bindings_test_scripts_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bindings_test_scripts_LDADD = $(TEST_LIBS)
endif
endif
endif
