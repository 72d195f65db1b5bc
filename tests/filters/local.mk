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
tests_filters_test_seal_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins
tests_filters_test_seal_LDADD = $(TEST_LIBS)

if PLUGIN_FRAME
if PLUGIN_RULES
test_programs += tests/filters/test-sealed-meta
tests_filters_test_sealed_meta_SOURCES = \
	tests/filters/sealed-meta.c tests/filters/harm.c tests/filters/harm.h
tests_filters_test_sealed_meta_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins $(SODIUM_CFLAGS)
tests_filters_test_sealed_meta_LDADD = $(TEST_LIBS) $(SODIUM_LIBS)
endif
endif

if PLUGIN_MEMORY
test_programs += tests/filters/test-no-entropy
tests_filters_test_no_entropy_SOURCES = tests/filters/no-entropy.c
tests_filters_test_no_entropy_CPPFLAGS = $(TEST_CPPFLAGS)
tests_filters_test_no_entropy_LDADD = $(TEST_LIBS)
endif
endif

# The filter is compiled in under another name, so that its descriptor can be asked directly.
if PLUGIN_BASE64
test_programs += tests/filters/test-base64
tests_filters_test_base64_SOURCES = tests/filters/base64.c plugins/filters/base64/base64.c
tests_filters_test_base64_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins \
	-Dkeepsake_filter_base64=base64_under_test
tests_filters_test_base64_LDADD = $(TEST_LIBS)
endif

if PLUGIN_DEFLATE
test_programs += tests/filters/test-deflate
tests_filters_test_deflate_SOURCES = tests/filters/deflate.c tests/filters/harm.c tests/filters/harm.h
tests_filters_test_deflate_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins
tests_filters_test_deflate_LDADD = $(TEST_LIBS)
test_scripts += tests/filters/deflate-tools.sh
endif

if PLUGIN_ZSTD
test_programs += tests/filters/test-zstd
tests_filters_test_zstd_SOURCES = tests/filters/zstd.c tests/filters/harm.c tests/filters/harm.h
tests_filters_test_zstd_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins $(ZSTD_CFLAGS)
tests_filters_test_zstd_LDADD = $(TEST_LIBS) $(ZSTD_LIBS)
endif
endif
endif
endif
