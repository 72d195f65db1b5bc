if PLUGIN_RAW
if PLUGIN_MEMORY
test_scripts += tests/contract/test-built.sh

if PLATFORM_POSIX
if PLUGIN_JSON
if PLUGIN_FRAME
test_scripts += tests/contract/test-flawed.sh
check_LTLIBRARIES += tests/contract/flawed.la
tests_contract_flawed_la_SOURCES = \
	tests/contract/flawed/backend.c \
	tests/contract/flawed/codec.c \
	tests/contract/flawed/filter.c \
	tests/contract/flawed/flaw.c tests/contract/flawed/flaw.h \
	tests/contract/flawed/schema.c
# Without -rpath, libtool would make a static archive of a library that is not installed.
tests_contract_flawed_la_LDFLAGS = $(MODULE_FLAGS) -rpath /nowhere
tests_contract_flawed_la_LIBADD = $(MODULE_LIBS)
endif
endif
endif

endif
endif
