if PLUGIN_FXSV
if PLUGIN_FERRAVEX
if PLUGIN_BASE64
if PLUGIN_RAW
if PLUGIN_JSON
test_programs += tests/fxsv/test-vectors tests/fxsv/test-codec tests/fxsv/test-ferravex \
	tests/fxsv/test-slot tests/fxsv/test-base64
test_scripts += tests/fxsv/test-tool.sh
if PLATFORM_POSIX
test_scripts += tests/fxsv/test-examples.sh
endif
benchmarks += tests/bench/fxsv
endif
endif
endif
endif
endif

FXSV_TEST_SOURCES = tests/fxsv/saves.c tests/fxsv/saves.h
FXSV_TEST_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins

tests_fxsv_test_vectors_SOURCES = tests/fxsv/test-vectors.c $(FXSV_TEST_SOURCES)
tests_fxsv_test_vectors_CPPFLAGS = $(FXSV_TEST_CPPFLAGS)
tests_fxsv_test_vectors_LDADD = $(TEST_LIBS)

tests_fxsv_test_codec_SOURCES = tests/fxsv/test-codec.c $(FXSV_TEST_SOURCES)
tests_fxsv_test_codec_CPPFLAGS = $(FXSV_TEST_CPPFLAGS)
tests_fxsv_test_codec_LDADD = $(TEST_LIBS)

tests_fxsv_test_ferravex_SOURCES = tests/fxsv/test-ferravex.c $(FXSV_TEST_SOURCES)
tests_fxsv_test_ferravex_CPPFLAGS = $(FXSV_TEST_CPPFLAGS)
tests_fxsv_test_ferravex_LDADD = $(TEST_LIBS)

tests_fxsv_test_slot_SOURCES = tests/fxsv/test-slot.c $(FXSV_TEST_SOURCES)
tests_fxsv_test_slot_CPPFLAGS = $(FXSV_TEST_CPPFLAGS)
tests_fxsv_test_slot_LDADD = $(TEST_LIBS)

tests_fxsv_test_base64_SOURCES = tests/fxsv/test-base64.c $(FXSV_TEST_SOURCES)
tests_fxsv_test_base64_CPPFLAGS = $(FXSV_TEST_CPPFLAGS)
tests_fxsv_test_base64_LDADD = $(TEST_LIBS)

tests_bench_fxsv_SOURCES = tests/bench/fxsv.c
tests_bench_fxsv_CPPFLAGS = $(FXSV_TEST_CPPFLAGS)
tests_bench_fxsv_LDADD = $(BENCH_LIBS)
