# Several machines and a sync client, with the helpers of tests/slot.
if PLUGIN_CARTRIDGE
if PLUGIN_BASE64
if PLUGIN_JSON
if PLUGIN_FRAME
if PLUGIN_RULES
if PLUGIN_FILE
check_LTLIBRARIES += tests/cloud/libcloud.la
tests_cloud_libcloud_la_SOURCES = tests/cloud/support.c tests/cloud/support.h \
	tests/filters/harm.c tests/filters/harm.h
tests_cloud_libcloud_la_CPPFLAGS = $(TEST_CPPFLAGS)
CLOUD_TEST_LIBS = tests/cloud/libcloud.la $(STORES_TEST_LIBS)

test_programs += tests/cloud/test-ancestry
tests_cloud_test_ancestry_SOURCES = tests/cloud/test-ancestry.c
tests_cloud_test_ancestry_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cloud_test_ancestry_LDADD = $(CLOUD_TEST_LIBS)

test_programs += tests/cloud/test-copies
tests_cloud_test_copies_SOURCES = tests/cloud/test-copies.c
tests_cloud_test_copies_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cloud_test_copies_LDADD = $(CLOUD_TEST_LIBS)

test_programs += tests/cloud/test-merge
tests_cloud_test_merge_SOURCES = tests/cloud/test-merge.c
tests_cloud_test_merge_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cloud_test_merge_LDADD = $(CLOUD_TEST_LIBS)

test_programs += tests/cloud/test-rollback
tests_cloud_test_rollback_SOURCES = tests/cloud/test-rollback.c
tests_cloud_test_rollback_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cloud_test_rollback_LDADD = $(CLOUD_TEST_LIBS)

test_programs += tests/cloud/test-simulation
tests_cloud_test_simulation_SOURCES = tests/cloud/test-simulation.c
tests_cloud_test_simulation_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cloud_test_simulation_LDADD = $(CLOUD_TEST_LIBS)

test_programs += tests/cloud/test-zeros
tests_cloud_test_zeros_SOURCES = tests/cloud/test-zeros.c
tests_cloud_test_zeros_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cloud_test_zeros_LDADD = $(CLOUD_TEST_LIBS)

if CAN_SWEEP_FAULTS
test_programs += tests/cloud/test-allocations
tests_cloud_test_allocations_SOURCES = tests/cloud/test-allocations.c \
	tests/faults/famine.c tests/faults/famine.h
tests_cloud_test_allocations_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cloud_test_allocations_LDADD = $(CLOUD_TEST_LIBS)
endif

if PLUGIN_POSIX
test_scripts += tests/cloud/tool.sh
endif
endif
endif
endif
endif
endif
endif
