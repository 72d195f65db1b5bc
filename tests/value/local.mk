test_programs += tests/value/test-value
tests_value_test_value_SOURCES = tests/value/test-value.c
tests_value_test_value_CPPFLAGS = $(TEST_CPPFLAGS)
tests_value_test_value_LDADD = $(TEST_LIBS)

test_programs += tests/value/test-pointer
tests_value_test_pointer_SOURCES = tests/value/test-pointer.c
tests_value_test_pointer_CPPFLAGS = $(TEST_CPPFLAGS)
tests_value_test_pointer_LDADD = $(TEST_LIBS)

test_programs += tests/value/test-compare
tests_value_test_compare_SOURCES = tests/value/test-compare.c
tests_value_test_compare_CPPFLAGS = $(TEST_CPPFLAGS)
tests_value_test_compare_LDADD = $(TEST_LIBS)

test_programs += tests/value/test-packed
tests_value_test_packed_SOURCES = tests/value/test-packed.c
tests_value_test_packed_CPPFLAGS = $(TEST_CPPFLAGS)
tests_value_test_packed_LDADD = $(TEST_LIBS)

test_programs += tests/value/test-text
tests_value_test_text_SOURCES = tests/value/test-text.c
tests_value_test_text_CPPFLAGS = $(TEST_CPPFLAGS)
tests_value_test_text_LDADD = $(TEST_LIBS)

test_programs += tests/value/test-model
tests_value_test_model_SOURCES = tests/value/test-model.c
tests_value_test_model_CPPFLAGS = $(TEST_CPPFLAGS)
tests_value_test_model_LDADD = $(TEST_LIBS)

if PLATFORM_POSIX
test_programs += tests/value/test-threads
threaded_tests += tests/value/test-threads
tests_value_test_threads_SOURCES = tests/value/test-threads.c
tests_value_test_threads_CPPFLAGS = $(TEST_CPPFLAGS)
tests_value_test_threads_LDADD = $(TEST_LIBS)
endif

benchmarks += tests/bench/objects
tests_bench_objects_SOURCES = tests/bench/objects.c
tests_bench_objects_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bench_objects_LDADD = $(BENCH_LIBS)
