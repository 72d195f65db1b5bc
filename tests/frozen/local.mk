EXTRA_DIST += tests/frozen/README.md tests/frozen/1.0

test_programs += tests/frozen/test-samples
tests_frozen_test_samples_SOURCES = tests/frozen/samples.c
tests_frozen_test_samples_CPPFLAGS = $(TEST_CPPFLAGS)
tests_frozen_test_samples_LDADD = $(TEST_LIBS)
