if PLUGIN_FILE
if PLUGIN_JSON
if PLUGIN_RULES
test_programs += tests/repair/test-salvage tests/repair/test-mend
tests_repair_test_salvage_SOURCES = tests/repair/salvage.c
tests_repair_test_salvage_CPPFLAGS = $(TEST_CPPFLAGS)
tests_repair_test_salvage_LDADD = $(TEST_LIBS)
tests_repair_test_mend_SOURCES = tests/repair/mend.c
tests_repair_test_mend_CPPFLAGS = $(TEST_CPPFLAGS)
tests_repair_test_mend_LDADD = $(TEST_LIBS)

if CAN_SWEEP_FAULTS
test_programs += tests/repair/test-allocations
tests_repair_test_allocations_SOURCES = tests/repair/allocations.c \
	tests/faults/famine.c tests/faults/famine.h
tests_repair_test_allocations_CPPFLAGS = $(TEST_CPPFLAGS)
tests_repair_test_allocations_LDADD = $(TEST_LIBS)
endif

if !STATIC
test_scripts += tests/repair/tool.sh
check_LTLIBRARIES += tests/repair/functions.la
tests_repair_functions_la_SOURCES = tests/repair/functions.c
# Without -rpath, libtool would make a static archive of a library that is not installed.
tests_repair_functions_la_LDFLAGS = $(MODULE_FLAGS) -rpath /nowhere
tests_repair_functions_la_LIBADD = $(MODULE_LIBS)
endif
endif
endif
endif
