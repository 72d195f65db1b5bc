if PLUGIN_ADVENTURE
ADVENTURE_GAME = tests/adventure/game.c tests/adventure/game.h

test_programs += tests/adventure/test-vectors
tests_adventure_test_vectors_SOURCES = tests/adventure/test-vectors.c $(ADVENTURE_GAME)
tests_adventure_test_vectors_CPPFLAGS = $(TEST_CPPFLAGS)
tests_adventure_test_vectors_LDADD = $(TEST_LIBS)

test_programs += tests/adventure/test-codec
tests_adventure_test_codec_SOURCES = tests/adventure/test-codec.c $(ADVENTURE_GAME)
tests_adventure_test_codec_CPPFLAGS = $(TEST_CPPFLAGS)
tests_adventure_test_codec_LDADD = $(TEST_LIBS)

test_programs += tests/adventure/test-flows
tests_adventure_test_flows_SOURCES = tests/adventure/test-flows.c $(ADVENTURE_GAME)
tests_adventure_test_flows_CPPFLAGS = $(TEST_CPPFLAGS)
tests_adventure_test_flows_LDADD = $(TEST_LIBS)

test_scripts += tests/adventure/test-tool.sh
if PLUGIN_JSON
if PLATFORM_POSIX
test_scripts += tests/adventure/test-example.sh
endif
endif

benchmarks += tests/bench/adventure
tests_bench_adventure_SOURCES = tests/bench/adventure.c
tests_bench_adventure_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bench_adventure_LDADD = $(BENCH_LIBS)
endif

EXTRA_DIST += tests/adventure/releases
