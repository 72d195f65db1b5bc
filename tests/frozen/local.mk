EXTRA_DIST += tests/frozen/README.md tests/frozen/1.0 tests/frozen/1.1

if PLUGIN_POSTGRES
test_scripts += tests/frozen/with-server.sh
test_helpers += tests/frozen/samples
else
test_programs += tests/frozen/samples
endif
tests_frozen_samples_SOURCES = tests/frozen/samples.c
tests_frozen_samples_CPPFLAGS = $(TEST_CPPFLAGS)
tests_frozen_samples_LDADD = $(TEST_LIBS)
