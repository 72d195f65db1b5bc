EXTRA_DIST += tests/rules/vocabulary.json
if PLUGIN_RULES
if PLUGIN_JSON
if HAVE_CUNIT
check_LTLIBRARIES += tests/rules/libsupport.la
endif
tests_rules_libsupport_la_SOURCES = tests/rules/support.c tests/rules/support.h
tests_rules_libsupport_la_CPPFLAGS = $(TEST_CPPFLAGS)
RULES_TEST_LIBS = tests/rules/libsupport.la $(TEST_LIBS)

test_programs += tests/rules/test-shape
tests_rules_test_shape_SOURCES = tests/rules/shape.c
tests_rules_test_shape_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rules_test_shape_LDADD = $(RULES_TEST_LIBS)

test_programs += tests/rules/test-branches
tests_rules_test_branches_SOURCES = tests/rules/branches.c
tests_rules_test_branches_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rules_test_branches_LDADD = $(RULES_TEST_LIBS)

test_programs += tests/rules/test-migrations
tests_rules_test_migrations_SOURCES = tests/rules/migrations.c
tests_rules_test_migrations_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rules_test_migrations_LDADD = $(RULES_TEST_LIBS)

test_programs += tests/rules/test-versions
tests_rules_test_versions_SOURCES = tests/rules/versions.c
tests_rules_test_versions_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rules_test_versions_LDADD = $(RULES_TEST_LIBS)

test_programs += tests/rules/test-references
tests_rules_test_references_SOURCES = tests/rules/references.c
tests_rules_test_references_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rules_test_references_LDADD = $(RULES_TEST_LIBS)

test_programs += tests/rules/test-sections
tests_rules_test_sections_SOURCES = tests/rules/sections.c
tests_rules_test_sections_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rules_test_sections_LDADD = $(RULES_TEST_LIBS)

test_programs += tests/rules/test-losses
tests_rules_test_losses_SOURCES = tests/rules/losses.c
tests_rules_test_losses_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rules_test_losses_LDADD = $(RULES_TEST_LIBS)

test_programs += tests/rules/test-mistakes
tests_rules_test_mistakes_SOURCES = tests/rules/mistakes.c
tests_rules_test_mistakes_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rules_test_mistakes_LDADD = $(RULES_TEST_LIBS)

if PLUGIN_FRAME
test_programs += tests/rules/test-framed
tests_rules_test_framed_SOURCES = tests/rules/framed.c
tests_rules_test_framed_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rules_test_framed_LDADD = $(RULES_TEST_LIBS)
endif

test_scripts += tests/rules/tool.sh
if PLATFORM_POSIX
test_scripts += tests/rules/editor.sh
endif

benchmarks += tests/bench/rules
tests_bench_rules_SOURCES = tests/bench/rules.c
tests_bench_rules_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bench_rules_LDADD = $(BENCH_LIBS)
endif
endif
