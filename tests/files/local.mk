files_test_sources = tests/files/store.c tests/files/store.h
interrupted_sources = tests/files/interrupted.c tests/files/interrupted.h $(files_test_sources)

if PLUGIN_JSON
if PLUGIN_MEMORY
test_programs += tests/files/test-memory
tests_files_test_memory_SOURCES = tests/files/memory.c $(files_test_sources)
tests_files_test_memory_CPPFLAGS = $(TEST_CPPFLAGS)
tests_files_test_memory_LDADD = $(TEST_LIBS)
endif

if PLUGIN_FILE
if PLUGIN_RAW
test_scripts += tests/files/test-paths.sh
endif
test_programs += tests/files/test-layout tests/files/test-extensions tests/files/test-gaps \
	tests/files/test-read-only
threaded_tests += tests/files/test-gaps
tests_files_test_layout_SOURCES = tests/files/layout.c $(files_test_sources)
tests_files_test_layout_CPPFLAGS = $(TEST_CPPFLAGS)
tests_files_test_layout_LDADD = $(TEST_LIBS)
tests_files_test_extensions_SOURCES = tests/files/extensions.c $(files_test_sources) \
	$(files_backend_sources)
tests_files_test_extensions_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins
tests_files_test_extensions_LDADD = plugins/common/libdisk.la $(TEST_LIBS)
tests_files_test_gaps_SOURCES = tests/files/gaps.c $(files_test_sources)
tests_files_test_gaps_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins
tests_files_test_gaps_LDADD = plugins/common/libdisk.la $(TEST_LIBS)
tests_files_test_read_only_SOURCES = tests/files/read-only.c $(files_test_sources)
tests_files_test_read_only_CPPFLAGS = $(TEST_CPPFLAGS)
tests_files_test_read_only_LDADD = $(TEST_LIBS)

test_programs += tests/files/test-batches tests/files/test-journals tests/files/test-erasure
threaded_tests += tests/files/test-batches
tests_files_test_batches_SOURCES = tests/files/batches.c $(interrupted_sources)
tests_files_test_batches_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins
tests_files_test_batches_LDADD = plugins/common/libdisk.la $(TEST_LIBS)
tests_files_test_journals_SOURCES = tests/files/journals.c plugins/common/files/digest.c \
	$(interrupted_sources)
tests_files_test_journals_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins
tests_files_test_journals_LDADD = plugins/common/libdisk.la $(TEST_LIBS)
tests_files_test_erasure_SOURCES = tests/files/erasure.c $(interrupted_sources)
tests_files_test_erasure_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins
tests_files_test_erasure_LDADD = plugins/common/libdisk.la $(TEST_LIBS)
endif

if PLUGIN_POSIX
test_programs += tests/files/test-posix tests/files/test-locks tests/files/test-mounts \
	tests/files/test-lacking
threaded_tests += tests/files/test-locks
tests_files_test_posix_SOURCES = tests/files/posix.c $(files_test_sources)
tests_files_test_posix_CPPFLAGS = $(TEST_CPPFLAGS)
tests_files_test_posix_LDADD = $(TEST_LIBS)
tests_files_test_locks_SOURCES = tests/files/locks.c $(files_test_sources)
tests_files_test_locks_CPPFLAGS = $(TEST_CPPFLAGS)
tests_files_test_locks_LDADD = $(TEST_LIBS)
tests_files_test_mounts_SOURCES = tests/files/mounts.c $(files_test_sources)
tests_files_test_mounts_CPPFLAGS = $(TEST_CPPFLAGS)
tests_files_test_mounts_LDADD = $(TEST_LIBS)
tests_files_test_lacking_SOURCES = tests/files/lacking.c $(files_test_sources)
tests_files_test_lacking_CPPFLAGS = $(TEST_CPPFLAGS)
tests_files_test_lacking_LDADD = $(TEST_LIBS)
endif

if PLUGIN_WIN32
test_programs += tests/files/test-win32
tests_files_test_win32_SOURCES = tests/files/win32.c plugins/common/files/path.c $(files_test_sources)
tests_files_test_win32_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins
tests_files_test_win32_LDADD = $(TEST_LIBS)
endif
endif
