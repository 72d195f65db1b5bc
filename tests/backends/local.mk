EXTRA_DIST += tests/backends/server.sh tests/backends/tls-relay.py

if PLUGIN_JSON
if PLUGIN_LMDB
dist_conf_DATA += conf/lmdb.json
test_programs += tests/backends/test-lmdb
threaded_tests += tests/backends/test-lmdb
tests_backends_test_lmdb_SOURCES = tests/backends/lmdb.c
tests_backends_test_lmdb_CPPFLAGS = $(TEST_CPPFLAGS) $(LMDB_CFLAGS)
tests_backends_test_lmdb_LDADD = $(TEST_LIBS) $(LMDB_LIBS)
if PLATFORM_POSIX
test_scripts += tests/backends/test-lmdb-tool.sh
endif
endif

if PLUGIN_POSTGRES
dist_conf_DATA += conf/postgres.json
test_scripts += tests/backends/test-postgres-tool.sh tests/backends/test-postgres.sh \
	tests/backends/test-postgres-standby.sh
threaded_tests += tests/backends/test-postgres.sh
test_helpers += tests/backends/postgres tests/backends/postgres-extensions \
	tests/backends/postgres-standby
database_sources = tests/backends/database.c tests/backends/database.h
tests_backends_postgres_SOURCES = tests/backends/postgres.c $(database_sources)
tests_backends_postgres_CPPFLAGS = $(TEST_CPPFLAGS) $(LIBPQ_CFLAGS)
tests_backends_postgres_LDADD = $(TEST_LIBS) $(LIBPQ_LIBS)
tests_backends_postgres_standby_SOURCES = tests/backends/postgres-standby.c $(database_sources)
tests_backends_postgres_standby_CPPFLAGS = $(TEST_CPPFLAGS) $(LIBPQ_CFLAGS)
tests_backends_postgres_standby_LDADD = $(TEST_LIBS) $(LIBPQ_LIBS)
tests_backends_postgres_extensions_SOURCES = tests/backends/postgres-extensions.c \
	$(database_sources) $(modules_backend_postgres_la_SOURCES)
tests_backends_postgres_extensions_CPPFLAGS = $(TEST_CPPFLAGS) $(modules_backend_postgres_la_CPPFLAGS)
tests_backends_postgres_extensions_LDADD = $(TEST_LIBS) $(LIBPQ_LIBS)
endif
endif

if PLUGIN_LMDB
if PLUGIN_RAW
if HAVE_SQLITE
benchmarks += tests/bench/lmdb
tests_bench_lmdb_SOURCES = tests/bench/lmdb.c
tests_bench_lmdb_CPPFLAGS = $(TEST_CPPFLAGS) $(LMDB_CFLAGS) $(SQLITE_CFLAGS)
tests_bench_lmdb_LDADD = $(BENCH_LIBS) $(LMDB_LIBS) $(SQLITE_LIBS)
endif
endif
endif
