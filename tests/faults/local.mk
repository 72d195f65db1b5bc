if PLUGIN_POSIX
if PLUGIN_JSON
test_programs += tests/faults/test-kills
tests_faults_test_kills_SOURCES = tests/faults/test-kills.c
tests_faults_test_kills_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_test_kills_LDADD = $(TEST_LIBS)
endif
endif

if CAN_SWEEP_FAULTS
test_programs += tests/faults/test-system-calls
tests_faults_test_system_calls_SOURCES = tests/faults/test-system-calls.c \
	tests/faults/platter.c tests/faults/platter.h \
	tests/faults/story.c tests/faults/story.h \
	tests/faults/tracer.c tests/faults/tracer.h
tests_faults_test_system_calls_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_test_system_calls_LDADD = $(TEST_LIBS)

test_programs += tests/faults/test-allocations
tests_faults_test_allocations_SOURCES = tests/faults/test-allocations.c \
	tests/faults/famine.c tests/faults/famine.h
tests_faults_test_allocations_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_test_allocations_LDADD = $(TEST_LIBS)

test_programs += tests/faults/test-batch-allocations
tests_faults_test_batch_allocations_SOURCES = tests/faults/test-batch-allocations.c \
	tests/faults/famine.c tests/faults/famine.h $(interrupted_sources)
tests_faults_test_batch_allocations_CPPFLAGS = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins
tests_faults_test_batch_allocations_LDADD = plugins/common/libdisk.la $(TEST_LIBS)

if PLUGIN_CBOR
if PLUGIN_RULES
test_programs += tests/faults/test-struct-allocations
tests_faults_test_struct_allocations_SOURCES = tests/faults/test-struct-allocations.c \
	tests/faults/famine.c tests/faults/famine.h $(game_sources)
tests_faults_test_struct_allocations_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_test_struct_allocations_LDADD = $(TEST_LIBS)
endif
endif
else
test_scripts += tests/faults/unavailable.sh
endif
