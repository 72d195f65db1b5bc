if PLUGIN_FILE
test_programs += tests/inspect/test-rewrite
tests_inspect_test_rewrite_SOURCES = tests/inspect/rewrite.c
tests_inspect_test_rewrite_CPPFLAGS = $(TEST_CPPFLAGS)
tests_inspect_test_rewrite_LDADD = $(TEST_LIBS)

test_programs += tests/inspect/test-recognise
tests_inspect_test_recognise_SOURCES = tests/inspect/recognise.c
tests_inspect_test_recognise_CPPFLAGS = $(TEST_CPPFLAGS)
tests_inspect_test_recognise_LDADD = $(TEST_LIBS)
endif
