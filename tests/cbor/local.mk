if PLUGIN_CBOR
test_programs += tests/cbor/test-refusals
tests_cbor_test_refusals_SOURCES = tests/cbor/refusals.c tests/cbor/support.c tests/cbor/support.h
tests_cbor_test_refusals_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cbor_test_refusals_LDADD = $(TEST_LIBS)

test_programs += tests/cbor/test-rewrite
tests_cbor_test_rewrite_SOURCES = tests/cbor/rewrite.c tests/cbor/support.c tests/cbor/support.h
tests_cbor_test_rewrite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cbor_test_rewrite_LDADD = $(TEST_LIBS)

test_programs += tests/cbor/test-packed
tests_cbor_test_packed_SOURCES = tests/cbor/packed.c tests/cbor/support.c tests/cbor/support.h \
	$(game_sources)
tests_cbor_test_packed_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cbor_test_packed_LDADD = $(TEST_LIBS)

if PLUGIN_JSON
test_programs += tests/cbor/test-format
tests_cbor_test_format_SOURCES = tests/cbor/format.c tests/cbor/support.c tests/cbor/support.h
tests_cbor_test_format_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cbor_test_format_LDADD = $(TEST_LIBS)
tests_cbor_test_format_LDFLAGS = -export-dynamic

if PLUGIN_FRAME
if PLUGIN_POSIX
benchmarks += tests/bench/cbor
endif
endif
tests_bench_cbor_SOURCES = tests/bench/cbor.c tests/bench/work.c tests/bench/work.h
tests_bench_cbor_CPPFLAGS = $(TEST_CPPFLAGS) $(JANSSON_CFLAGS)
tests_bench_cbor_LDADD = $(BENCH_LIBS) $(JANSSON_LIBS)
endif
endif
