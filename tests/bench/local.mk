if PLUGIN_POSIX
if PLUGIN_JSON
if PLUGIN_CARTRIDGE
benchmarks += tests/bench/speed tests/bench/growth tests/bench/background tests/bench/queue

tests_bench_speed_SOURCES = tests/bench/speed.c tests/bench/work.c tests/bench/work.h
tests_bench_speed_CPPFLAGS = $(TEST_CPPFLAGS) $(JANSSON_CFLAGS)
tests_bench_speed_LDADD = $(BENCH_LIBS) $(JANSSON_LIBS)

tests_bench_growth_SOURCES = tests/bench/growth.c tests/bench/work.c tests/bench/work.h
tests_bench_growth_CPPFLAGS = $(TEST_CPPFLAGS) $(JANSSON_CFLAGS)
tests_bench_growth_LDADD = $(BENCH_LIBS) $(JANSSON_LIBS)

tests_bench_background_SOURCES = tests/bench/background.c tests/bench/work.c tests/bench/work.h
tests_bench_background_CPPFLAGS = $(TEST_CPPFLAGS) $(JANSSON_CFLAGS)
tests_bench_background_LDADD = $(BENCH_LIBS) $(JANSSON_LIBS)
tests_bench_background_LDFLAGS = -export-dynamic

tests_bench_queue_SOURCES = tests/bench/queue.c
tests_bench_queue_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bench_queue_LDADD = $(BENCH_LIBS)
endif
endif
endif
