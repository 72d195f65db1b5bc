if PLUGIN_LMDB
if PLUGIN_RAW
LMDB_TEST_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins $(LMDB_CFLAGS)
LMDB_TEST_LIBS = tests/lmdb/libworld.la $(TEST_LIBS) $(LMDB_LIBS)

if HAVE_CUNIT
check_LTLIBRARIES += tests/lmdb/libworld.la
endif
tests_lmdb_libworld_la_SOURCES = tests/lmdb/world.c tests/lmdb/world.h
tests_lmdb_libworld_la_CPPFLAGS = $(LMDB_TEST_CPPFLAGS)

test_programs += tests/lmdb/test-sweep
tests_lmdb_test_sweep_CPPFLAGS = $(LMDB_TEST_CPPFLAGS)
tests_lmdb_test_sweep_LDADD = $(LMDB_TEST_LIBS)
tests_lmdb_test_sweep_SOURCES = tests/lmdb/test-sweep.c
endif
endif
