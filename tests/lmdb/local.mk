if PLUGIN_LMDB
if PLUGIN_RAW
LMDB_TEST_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins $(LMDB_CFLAGS)
LMDB_TEST_LIBS = tests/lmdb/libworld.la $(TEST_LIBS) $(LMDB_LIBS)

if HAVE_CUNIT
check_LTLIBRARIES += tests/lmdb/libworld.la
endif
tests_lmdb_libworld_la_SOURCES = tests/lmdb/world.c tests/lmdb/world.h
tests_lmdb_libworld_la_CPPFLAGS = $(LMDB_TEST_CPPFLAGS)

test_programs += tests/lmdb/test-damage
tests_lmdb_test_damage_CPPFLAGS = $(LMDB_TEST_CPPFLAGS)
tests_lmdb_test_damage_LDADD = $(LMDB_TEST_LIBS)
tests_lmdb_test_damage_SOURCES = tests/lmdb/test-damage.c

# It stands in for one of LMDB's functions, which takes ELF's way of finding symbols.
if HAVE_VERSION_SCRIPT
test_programs += tests/lmdb/test-library
tests_lmdb_test_library_CPPFLAGS = $(LMDB_TEST_CPPFLAGS)
tests_lmdb_test_library_LDADD = $(LMDB_TEST_LIBS)
tests_lmdb_test_library_LDFLAGS = -export-dynamic
tests_lmdb_test_library_SOURCES = tests/lmdb/test-library.c
endif

test_programs += tests/lmdb/test-releases
tests_lmdb_test_releases_CPPFLAGS = $(LMDB_TEST_CPPFLAGS)
tests_lmdb_test_releases_LDADD = $(LMDB_TEST_LIBS)
tests_lmdb_test_releases_SOURCES = tests/lmdb/test-releases.c

test_programs += tests/lmdb/test-scrub
tests_lmdb_test_scrub_CPPFLAGS = $(LMDB_TEST_CPPFLAGS)
tests_lmdb_test_scrub_LDADD = $(LMDB_TEST_LIBS)
tests_lmdb_test_scrub_SOURCES = tests/lmdb/test-scrub.c

test_programs += tests/lmdb/test-sharing
threaded_tests += tests/lmdb/test-sharing
tests_lmdb_test_sharing_CPPFLAGS = $(LMDB_TEST_CPPFLAGS)
tests_lmdb_test_sharing_LDADD = $(LMDB_TEST_LIBS)
tests_lmdb_test_sharing_SOURCES = tests/lmdb/test-sharing.c

test_programs += tests/lmdb/test-sweep
tests_lmdb_test_sweep_CPPFLAGS = $(LMDB_TEST_CPPFLAGS)
tests_lmdb_test_sweep_LDADD = $(LMDB_TEST_LIBS)
tests_lmdb_test_sweep_SOURCES = tests/lmdb/test-sweep.c
endif
endif

if PLATFORM_POSIX
test_scripts += tests/lmdb/test-configure.sh
if PLUGIN_LMDB
test_scripts += tests/lmdb/test-rescue.sh
endif
endif
