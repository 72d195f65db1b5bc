if PLUGIN_JSON
if PLUGIN_RAW
if PLUGIN_FILE
if PLUGIN_FRAME
test_programs += tests/filters/test-frame
tests_filters_test_frame_SOURCES = tests/filters/frame.c tests/filters/harm.c tests/filters/harm.h
tests_filters_test_frame_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins
tests_filters_test_frame_LDADD = $(TEST_LIBS)

benchmarks += tests/bench/listing
tests_bench_listing_SOURCES = tests/bench/listing.c
tests_bench_listing_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bench_listing_LDADD = $(BENCH_LIBS)
endif

if PLUGIN_SEAL
test_programs += tests/filters/test-seal
tests_filters_test_seal_SOURCES = tests/filters/seal.c tests/filters/harm.c tests/filters/harm.h
tests_filters_test_seal_CPPFLAGS = $(TEST_CPPFLAGS)
tests_filters_test_seal_LDADD = $(TEST_LIBS)
endif

if PLUGIN_ZSTD
test_programs += tests/filters/test-zstd
tests_filters_test_zstd_SOURCES = tests/filters/zstd.c tests/filters/harm.c tests/filters/harm.h
tests_filters_test_zstd_CPPFLAGS = $(TEST_CPPFLAGS) $(ZSTD_CFLAGS)
tests_filters_test_zstd_LDADD = $(TEST_LIBS) $(ZSTD_LIBS)
endif
endif
endif
endif
