# A suite is a program in $(test_programs), linked with $(TEST_LIBS), or a script in
# $(test_scripts). A benchmark is a program in $(benchmarks), linked with $(BENCH_LIBS).
# A suite that is also in $(threaded_tests) runs under TSan as well.
# A program in $(test_helpers) is built like a suite, and is run by a script.

TEST_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/tests $(CUNIT_CFLAGS) \
	-DTOP_SRCDIR='"$(abs_top_srcdir)"' -DTOP_BUILDDIR='"$(abs_top_builddir)"'
TEST_LIBS = tests/support/libsupport.la libkeepsake.la $(CUNIT_LIBS)
BENCH_LIBS = tests/bench/libharness.la $(TEST_LIBS)

AM_TESTS_ENVIRONMENT = export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
	host_os='$(host_os)' CC='$(CC)' CFLAGS='$(CFLAGS)';
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
dist_check_DATA = $(test_scripts)
EXTRA_DIST += tests/support/suite.sh tests/vectors tests/fuzz

if HAVE_CUNIT
check_PROGRAMS += $(test_programs) $(test_helpers)
TESTS = $(test_programs) $(test_scripts)
check_LTLIBRARIES += tests/support/libsupport.la tests/bench/libharness.la
else
check-local:
	@echo 'The tests need CUnit: install it, and run configure again.' >&2; exit 1
endif

tests_support_libsupport_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_support_libsupport_la_SOURCES = \
	tests/support/fixture.c tests/support/fixture.h \
	tests/support/host.h \
	tests/support/sample.c tests/support/sample.h \
	tests/support/scratch.c tests/support/scratch.h \
	tests/support/suite.c tests/support/suite.h
if PLATFORM_WINDOWS
tests_support_libsupport_la_SOURCES += tests/support/host-win32.c
else
tests_support_libsupport_la_SOURCES += tests/support/host-posix.c
endif

tests_bench_libharness_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bench_libharness_la_SOURCES = tests/bench/harness.c tests/bench/harness.h

EXTRA_PROGRAMS = $(benchmarks)
CLEANFILES += $(benchmarks)

.PHONY: bench benchmarks
benchmarks: $(benchmarks)
bench: all
	@$(MAKE) $(AM_MAKEFLAGS) benchmarks
	@for benchmark in $(benchmarks); do ./$$benchmark || exit; done

include tests/bench/local.mk
# The slowest suite starts first, so that the others run beside it.
include tests/faults/local.mk
include tests/value/local.mk
include tests/json/local.mk
include tests/slot/local.mk
include tests/menu/local.mk
include tests/cloud/local.mk
include tests/cartridge/local.mk
include tests/files/local.mk
include tests/cli/local.mk
include tests/fxsv/local.mk
include tests/adventure/local.mk
include tests/quiz/local.mk
include tests/rules/local.mk
include tests/structs/local.mk
include tests/cbor/local.mk
include tests/filters/local.mk
include tests/repair/local.mk
include tests/inspect/local.mk
include tests/backends/local.mk
include tests/lmdb/local.mk
include tests/contract/local.mk
include tests/fireflies/local.mk
include tests/web/local.mk
include tests/bindings/local.mk
include tests/compat/local.mk
include tests/frozen/local.mk
include tests/docs/local.mk
include tests/installed/local.mk
include tests/sdk/local.mk
