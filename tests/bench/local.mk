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

if PLUGIN_CBOR
if HAVE_CEREAL
benchmarks += tests/bench/structs
tests_bench_structs_SOURCES = tests/bench/structs.c tests/bench/world.h
tests_bench_structs_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bench_structs_LDADD = tests/bench/cereal.o $(BENCH_LIBS) -lstdc++
endif
endif
endif

# By hand, since a C++ source would make every build of Keepsake need a C++ compiler.
EXTRA_DIST += tests/bench/cereal.cpp
CLEANFILES += tests/bench/cereal.o
tests/bench/cereal.o: tests/bench/cereal.cpp tests/bench/world.h
	$(AM_V_GEN)$(MKDIR_P) tests/bench && $(CC) -x c++ -std=c++17 -I$(top_srcdir)/include \
		$(CPPFLAGS) $(CFLAGS) -c -o $@ $(top_srcdir)/tests/bench/cereal.cpp
